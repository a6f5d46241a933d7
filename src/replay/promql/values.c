/* Operators on one row's value at a time. */
#include "frontend/promql/promql.h"
#include "replay/promql/promql.h"

#include <math.h>
#include <time.h>

double scalar_of(const Ir *ir, TermId term, const Rows *const *inputs) {
    const Term *operand = term_of(ir, term);
    if (operand->kind == TERM_STRING) return operand->symbol.index;
    if (operand->kind != TERM_INPUT) return operand->number;
    return inputs[operand->input]->count == 1 ? inputs[operand->input]->items[0].value : NAN;
}

bool require_distinct_labels(Machine *machine, const Rows *rows) {
    KeyNumbers *seen = &store_of(machine)->numbers[0];
    key_numbers_clear(seen);
    for (uint32_t i = 0; i < rows->count; i++)
        if (key_number(seen, rows->items[i].key) != i)
            return machine_fail(machine, "a vector has two series with the same labels");
    return true;
}

/* The operands of one row. */
static uint32_t read_operands(const Ir *ir, TermId terms, const Rows *const *inputs, const Row *row,
                              double operands[static MAX_INPUTS]) {
    uint32_t count = MIN(term_count(ir, terms), MAX_INPUTS);
    for (uint32_t i = 0; i < count; i++) {
        TermId term = term_child(ir, terms, i);
        bool is_own = term_of(ir, term)->kind == TERM_INPUT && term_of(ir, term)->input == 0;
        operands[i] = is_own ? row->value : scalar_of(ir, term, inputs);
    }
    return count;
}

bool passes_comparison(const Ir *ir, const Step *step, const Rows *const *inputs, const Row *row) {
    TermId comparison = term_child(ir, step->operation.predicate, 0);
    double operands[MAX_INPUTS] = {0};
    read_operands(ir, comparison, inputs, row, operands);
    return promql_compute(term_of(ir, comparison)->function, operands[0], operands[1]) != 0;
}

bool run_comparison(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                    Rows *out) {
    (void)moment;
    for (uint32_t i = 0; i < inputs[0]->count; i++)
        if (passes_comparison(&machine->replay->ir, step, inputs, &inputs[0]->items[i]))
            VECTOR_PUSH(out, inputs[0]->items[i]);
    return true;
}

static double calendar_part(Function function, double seconds) {
    time_t whole = fabs(seconds) < 0x1p53 ? (time_t)seconds : 0;
    struct tm parts;
    if (!(fabs(seconds) < 0x1p53) || !gmtime_r(&whole, &parts)) return NAN;
    switch (function) {
    case FUNCTION_MINUTE: return parts.tm_min;
    case FUNCTION_HOUR: return parts.tm_hour;
    case FUNCTION_DAY_OF_WEEK: return parts.tm_wday;
    case FUNCTION_DAY_OF_MONTH: return parts.tm_mday;
    case FUNCTION_DAY_OF_YEAR: return parts.tm_yday + 1;
    case FUNCTION_MONTH: return parts.tm_mon + 1;
    case FUNCTION_YEAR: return parts.tm_year + 1900.0;
    default: /* day 0 of the next month is the last of this one */
        parts = (struct tm){.tm_year = parts.tm_year, .tm_mon = parts.tm_mon + 1};
        timegm(&parts);
        return parts.tm_mday;
    }
}

/* Go's, which pass a NaN on unless the other is the infinity that decides. */
static double greater_of(double a, double b) {
    return a == INFINITY || b == INFINITY ? INFINITY : isnan(a) || isnan(b) ? NAN : fmax(a, b);
}

static double lesser_of(double a, double b) { return -greater_of(-a, -b); }

static double (*const library_functions[FUNCTION_LIMIT])(double) = {
    [FUNCTION_ABS] = fabs,    [FUNCTION_CEIL] = ceil,   [FUNCTION_FLOOR] = floor,
    [FUNCTION_SQRT] = sqrt,   [FUNCTION_EXP] = exp,     [FUNCTION_LN] = log,
    [FUNCTION_LOG2] = log2,   [FUNCTION_LOG10] = log10, [FUNCTION_SIN] = sin,
    [FUNCTION_COS] = cos,     [FUNCTION_TAN] = tan,     [FUNCTION_ASIN] = asin,
    [FUNCTION_ACOS] = acos,   [FUNCTION_ATAN] = atan,   [FUNCTION_SINH] = sinh,
    [FUNCTION_COSH] = cosh,   [FUNCTION_TANH] = tanh,   [FUNCTION_ASINH] = asinh,
    [FUNCTION_ACOSH] = acosh, [FUNCTION_ATANH] = atanh,
};

/* False if the row is dropped, as every float is by the functions of native histograms. */
static bool compute(Function function, const double *operands, uint32_t count, double *result) {
    double x = operands[0];
    if (library_functions[function])
        *result = library_functions[function](x);
    else if (function >= FUNCTION_MINUTE && function <= FUNCTION_YEAR)
        *result = calendar_part(function, x);
    else if (function_is_comparison(function) ||
             (function >= FUNCTION_ADD && function <= FUNCTION_ATAN2))
        *result = promql_compute(function, x, operands[1]);
    else
        switch (function) {
        case FUNCTION_NONE: *result = x; break;
        case FUNCTION_NEGATE: *result = -x; break;
        case FUNCTION_SGN: *result = x > 0 ? 1 : x < 0 ? -1 : x; break;
        case FUNCTION_DEG: *result = x * 180 / M_PI; break;
        case FUNCTION_RAD: *result = x * M_PI / 180; break;
        case FUNCTION_CLAMP_MIN: *result = greater_of(operands[1], x); break;
        case FUNCTION_CLAMP_MAX: *result = lesser_of(operands[1], x); break;
        case FUNCTION_CLAMP:
            *result = greater_of(operands[1], lesser_of(operands[2], x));
            return !(operands[2] < operands[1]);
        case FUNCTION_ROUND: {
            double per_unit = count > 1 ? 1 / operands[1] : 1;
            *result = floor(x * per_unit + 0.5) / per_unit;
            break;
        }
        default: return false;
        }
    return true;
}

bool run_project(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                 Rows *out) {
    (void)moment;
    uint32_t count = step->input_count ? inputs[0]->count : 1;
    for (uint32_t i = 0; i < count; i++) {
        Row row = step->input_count ? inputs[0]->items[i] : (Row){0};
        double operands[MAX_INPUTS] = {0};
        uint32_t operand_count =
            read_operands(&machine->replay->ir, step->operation.arguments, inputs, &row, operands);
        row.key = key_without_name(store_of(machine), row.key);
        if (compute(step->operation.function, operands, operand_count, &row.value))
            VECTOR_PUSH(out, row);
    }
    return require_distinct_labels(machine, out);
}

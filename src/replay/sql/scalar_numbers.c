/* Arithmetic, which times and intervals take part in, and functions of numbers. */
#include "frontend/sql/names.h"
#include "replay/sql/calendar.h"
#include "replay/sql/scalar.h"

#include <math.h>

#define DIVISION_BY_ZERO datum_error("division by zero")

static Datum of_integers(Function function, int64_t a, int64_t b) {
    int64_t result;
    bool overflows;
    if (function == FUNCTION_ADD) {
        overflows = __builtin_add_overflow(a, b, &result);
    } else if (function == FUNCTION_SUBTRACT) {
        overflows = __builtin_sub_overflow(a, b, &result);
    } else if (function == FUNCTION_MULTIPLY) {
        overflows = __builtin_mul_overflow(a, b, &result);
    } else {
        if (!b) return DIVISION_BY_ZERO;
        if (a == INT64_MIN) return OUT_OF_RANGE;
        return datum_integer(function == FUNCTION_DIVIDE ? a / b : a % b);
    }
    return overflows ? OUT_OF_RANGE : datum_integer(result);
}

static Datum of_numbers(const ScalarCall *call, Function function, double a, double b) {
    if (function >= FUNCTION_DIVIDE && b == 0 && !call->is_clickhouse) return DIVISION_BY_ZERO;
    switch (function) {
    case FUNCTION_ADD: return datum_number(a + b);
    case FUNCTION_SUBTRACT: return datum_number(a - b);
    case FUNCTION_MULTIPLY: return datum_number(a * b);
    case FUNCTION_DIVIDE: return datum_number(a / b);
    default: return datum_number(fmod(a, b));
    }
}

static Datum scaled(Datum interval, double factor) {
    return calendar_interval(interval.months * factor, (double)interval.integer * factor);
}

static Datum of_interval(Function function, Datum a, Datum b) {
    double sign = function == FUNCTION_ADD ? 1 : -1, factor = datum_as_number(b);
    if (b.kind == DATUM_INTERVAL && function <= FUNCTION_SUBTRACT)
        return calendar_interval(a.months + sign * b.months, (double)a.integer + sign * factor);
    if (!datum_is_numeric(b)) return WRONG_TYPE;
    if (function == FUNCTION_MULTIPLY) return scaled(a, factor);
    if (function != FUNCTION_DIVIDE) return WRONG_TYPE;
    return factor == 0 ? DIVISION_BY_ZERO : scaled(a, 1 / factor);
}

/* A number counts a date's days, and in ClickHouse a time's seconds. */
static Datum of_time(const ScalarCall *call, Function function, Datum a, Datum b) {
    double sign = function == FUNCTION_ADD ? 1 : -1, unit = a.kind == DATUM_DATE ? DAY_MS : 1000;
    bool counts = a.kind == DATUM_DATE || call->is_clickhouse;
    if (b.kind == DATUM_TEXT) b = datum_cast(call->pool, b, DATUM_INTERVAL);
    if (function > FUNCTION_SUBTRACT) return WRONG_TYPE;
    if (b.kind == DATUM_INTERVAL) return calendar_add(a, scaled(b, sign));
    if (datum_is_numeric(b) && counts)
        return datum_rounded(a.kind, (double)a.integer + sign * unit * datum_as_number(b));
    if (!datum_is_time(b) || function == FUNCTION_ADD) return WRONG_TYPE;
    double difference = (double)(a.integer - b.integer);
    return counts && a.kind == b.kind ? datum_rounded(DATUM_INTEGER, difference / unit)
                                      : calendar_interval(0, difference);
}

Datum scalar_arithmetic(const ScalarCall *call, Function function, Datum a, Datum b) {
    bool commutes = function == FUNCTION_ADD || function == FUNCTION_MULTIPLY;
    if (commutes && !datum_is_time(a) &&
        (datum_is_time(b) || (b.kind == DATUM_INTERVAL && a.kind != DATUM_INTERVAL)))
        return scalar_arithmetic(call, function, b, a);
    if (datum_is_time(a)) return of_time(call, function, a, b);
    if (a.kind == DATUM_INTERVAL) return of_interval(function, a, b);
    if (!datum_is_numeric(a) || !datum_is_numeric(b)) return WRONG_TYPE;
    if (a.kind == DATUM_NUMBER || b.kind == DATUM_NUMBER ||
        (function == FUNCTION_DIVIDE && call->is_clickhouse))
        return of_numbers(call, function, datum_as_number(a), datum_as_number(b));
    return of_integers(function, a.integer, b.integer);
}

static Datum arithmetic(const ScalarCall *call) {
    return scalar_arithmetic(call, (Function)call->scalar->variant, call->arguments[0],
                             call->arguments[1]);
}

static Datum integer_division(const ScalarCall *call) {
    return of_integers(FUNCTION_DIVIDE, call->arguments[0].integer, call->arguments[1].integer);
}

static Datum negated(const ScalarCall *call) {
    return scalar_arithmetic(call, FUNCTION_MULTIPLY, call->arguments[0], datum_integer(-1));
}

static Datum magnitude(const ScalarCall *call) {
    return datum_as_number(call->arguments[0]) < 0 ? negated(call) : call->arguments[0];
}

static Datum long_literal(const ScalarCall *call) {
    Datum integer = datum_cast(call->pool, call->arguments[0], DATUM_INTEGER);
    return integer.kind == DATUM_INTEGER ? integer
                                         : datum_cast(call->pool, call->arguments[0], DATUM_NUMBER);
}

enum { CEIL, FLOOR, ROUND, TRUNC, SIGN, SQRT, EXP, LN, LOG2, LOG10 };

static double sign_of(double number) { return COMPARE(number, 0); }

/* The second argument, of those that take one, is a number of decimal places. */
static Datum mathematical(const ScalarCall *call) {
    static double (*const functions[])(double) = {ceil, floor, round, trunc, sign_of,
                                                  sqrt, exp,   log,   log2,  log10};
    double number = datum_as_number(call->arguments[0]);
    double unit = call->count > 1 ? pow(10, (double)call->arguments[1].integer) : 1;
    double result = functions[call->scalar->variant](number * unit) / unit;
    if (isfinite(number) && !isfinite(result) && !call->is_clickhouse) return OUT_OF_RANGE;
    return datum_number(result);
}

static Datum logarithm(const ScalarCall *call) {
    ScalarCall own = *call;
    own.scalar = scalar_named(call->is_clickhouse ? "ln" : "log10", 1);
    return mathematical(&own);
}

static Datum power(const ScalarCall *call) {
    double result = pow(datum_as_number(call->arguments[0]), datum_as_number(call->arguments[1]));
    return isfinite(result) || call->is_clickhouse ? datum_number(result) : OUT_OF_RANGE;
}

const Scalar number_scalars[] = {
    {"+", arithmetic, "aa", FUNCTION_ADD, NULL},
    {"-", arithmetic, "aa", FUNCTION_SUBTRACT, NULL},
    {"*", arithmetic, "aa", FUNCTION_MULTIPLY, NULL},
    {"/", arithmetic, "aa", FUNCTION_DIVIDE, NULL},
    {"%", arithmetic, "nn", FUNCTION_MODULO, NULL},
    {"mod", arithmetic, "nn", FUNCTION_MODULO, NULL},
    {"intDiv", integer_division, "ii", 0, NULL},
    {"-", negated, "a", 0, NULL},
    {"abs", magnitude, "n", 0, NULL},
    {SQL_NUMBER, long_literal, "t", 0, NULL},
    {"ceil", mathematical, "n", CEIL, NULL},
    {"ceiling", mathematical, "n", CEIL, NULL},
    {"floor", mathematical, "n", FLOOR, NULL},
    {"round", mathematical, "n|i", ROUND, NULL},
    {"trunc", mathematical, "n|i", TRUNC, NULL},
    {"sign", mathematical, "n", SIGN, NULL},
    {"sqrt", mathematical, "n", SQRT, NULL},
    {"exp", mathematical, "n", EXP, NULL},
    {"ln", mathematical, "n", LN, NULL},
    {"log2", mathematical, "n", LOG2, NULL},
    {"log10", mathematical, "n", LOG10, NULL},
    {"log", logarithm, "n", 0, NULL},
    {"^", power, "nn", 0, NULL},
    {"pow", power, "nn", 0, NULL},
    {"power", power, "nn", 0, NULL},
    {0},
};

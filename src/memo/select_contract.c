/* How a SELECT's items follow its input's errors. Any computed column may be off by the input's
 * whole error, so an item's factor is that of its path from those columns. */
#include "memo/carry.h"

#include "frontend/sql/names.h"
#include "memo/value_bound.h"

#include <math.h>

typedef struct {
    const Memo *memo;
    GroupId input;
    Properties properties;
    Metric metric;
    double error; /* of the input, or ANY_SMALL_ERROR */
} Columns;

static bool is_float_cast(const Ir *ir, TermId id) {
    if (!term_is_named(ir, id, SQL_CAST) || term_count(ir, id) != 2) return false;
    const char *type = term_text(ir, term_child(ir, id, 1));
    return strcmp(type, "float8") == 0 || strcmp(type, "double") == 0 ||
           strcmp(type, "numeric") == 0;
}

/* Whether all the columns in it are integers by their schema, and no literal is a decimal. */
static bool is_declared_integer(const Columns *columns, TermId id) {
    const Memo *memo = columns->memo;
    const Term *term = term_of(&memo->ir, id);
    if (term->kind == TERM_COLUMN)
        return declared_type(memo, columns->input, id, TYPE_NUMBER) == TYPE_INTEGER;
    uint32_t count = term->function == FUNCTION_ONLY_IF ? 1 : term->child_count;
    for (uint32_t i = 0; i < count; i++)
        if (!is_declared_integer(columns, term_child(&memo->ir, id, i))) return false;
    return term->function != FUNCTION_DECIMAL && !is_float_cast(&memo->ir, id);
}

/* DataFusion gives the quantile of a column in that column's own type. */
static bool measure_is_fractional(const Columns *columns, Function function, TermId value) {
    if (function != FUNCTION_QUANTILE) return function == FUNCTION_AVG;
    return !is_declared_integer(columns, value);
}

/* A division of integers truncates, which keeps no error in proportion. */
static bool is_fractional(const Columns *columns, TermId id) {
    const Ir *ir = &columns->memo->ir;
    const Term *term = term_of(ir, id);
    if (term->kind == TERM_INPUT) {
        const Operation *measure = group_operation(columns->memo, columns->input);
        return measure_is_fractional(columns, measure->function, measure->value);
    }
    if (term->function >= FUNCTION_NEGATE && term->function <= FUNCTION_DIVIDE)
        for (uint32_t i = 0; i < term->child_count; i++)
            if (is_fractional(columns, term_child(ir, id, i))) return true;
    return term->function == FUNCTION_DECIMAL || is_float_cast(ir, id) ||
           (term->child_count &&
            measure_is_fractional(columns, term->function, term_child(ir, id, 0)));
}

static bool is_clickhouse(const Memo *memo, GroupId group) {
    while (memo->candidates.input_count[memo->groups.first_candidate[group.index].index])
        group = group_input(memo, group, 0);
    return group_operation(memo, group)->flags & FLAG_CLICKHOUSE;
}

/* ClickHouse's `/` never does. */
static bool may_truncate(const Columns *columns, TermId division) {
    return !is_fractional(columns, division) && !is_clickhouse(columns->memo, columns->input);
}

static double error_of(const Columns *columns, Contract term) {
    return columns->error < 0 ? ANY_SMALL_ERROR : term.factor[0] * columns->error;
}

/* `outer` is in terms of the operands' errors, and the result in terms of the input's. */
static Contract compose(Contract outer, const Contract *operands, uint32_t count) {
    Contract result = {.carries = {true}, .largest_error = {INFINITY}};
    for (uint32_t i = 0; i < count; i++) {
        Contract inner = operands[i];
        if (!inner.carries[0] || (inner.factor[0] > 0 && !outer.carries[i])) return (Contract){0};
        if (inner.factor[0] == 0) continue;
        double factor = outer.factor[i] * inner.factor[0];
        result.factor[0] =
            outer.takes_largest ? fmax(result.factor[0], factor) : result.factor[0] + factor;
        result.largest_error[0] =
            fmin(result.largest_error[0],
                 fmin(inner.largest_error[0], outer.largest_error[i] / inner.factor[0]));
    }
    return result;
}

static Contract term_contract(const Columns *columns, TermId id) {
    const Ir *ir = &columns->memo->ir;
    const Term *term = term_of(ir, id);
    if (!term_is_computed(ir, &columns->properties, id))
        return (Contract){.carries = {true}, .largest_error = {INFINITY}};
    if (term->kind == TERM_INPUT || set_contains(ir, columns->properties.computed_labels, id))
        return (Contract){.carries = {true}, .factor = {1}, .largest_error = {INFINITY}};

    Function function = term->function;
    TermId left = term_child(ir, id, 0), right = term_child(ir, id, term->child_count - 1);
    if (is_float_cast(ir, id)) return term_contract(columns, left);
    if (function == FUNCTION_NEGATE || function == FUNCTION_ABS)
        return compose(carrying(columns->metric != METRIC_RANK, 1, columns->metric),
                       (Contract[]){term_contract(columns, left)}, 1);
    if (function < FUNCTION_ADD || function > FUNCTION_DIVIDE ||
        (function == FUNCTION_DIVIDE && may_truncate(columns, id)))
        return (Contract){0};
    Contract operands[2] = {term_contract(columns, left), term_contract(columns, right)};
    for (uint32_t i = 0; i < 2; i++) {
        const Term *other = term_of(ir, i ? left : right);
        if (other->kind == TERM_NUMBER)
            return compose(literal_contract(function, other->number, i == 0, SIGN_UNKNOWN,
                                            columns->metric, error_of(columns, operands[i])),
                           &operands[i], 1);
    }
    return compose(binary_contract(function, SIGN_UNKNOWN, SIGN_UNKNOWN, columns->metric,
                                   error_of(columns, operands[1])),
                   operands, 2);
}

Contract select_contract(const Memo *memo, const Operation *select, GroupId input, Metric metric,
                         double error) {
    Columns columns = {memo, input, group_properties(memo, input), metric, error};
    Contract all = {.carries = {true}, .largest_error = {INFINITY}};
    for (uint32_t i = 0; i < term_count(&memo->ir, select->arguments); i++) {
        Contract item = term_contract(&columns, term_child(&memo->ir, select->arguments, i));
        if (!item.carries[0]) return item;
        all.factor[0] = fmax(all.factor[0], item.factor[0]);
        all.largest_error[0] = fmin(all.largest_error[0], item.largest_error[0]);
    }
    /* Estimates that are not shown may still have chosen the rows, or their order. */
    if (columns.properties.traits & TRAIT_RANKED || all.factor[0] == 0)
        all.factor[0] = fmax(all.factor[0], 1);
    return all;
}

/* Rows of SQL's relations. Without statistics on keys, a join is taken to follow a foreign key. */
#include "cost/estimates.h"

#include "memo/value_bound.h"

#include <math.h>

#define ASSUMED_ROWS_PER_GROUP 10.0
#define ASSUMED_FUNCTION_ROWS 1000.0

double relation_groups(Costs *costs, GroupId input, TermId keys) {
    const Memo *memo = costs->memo;
    double bound = relation_group_bound(memo, input, keys);
    if (isfinite(bound)) return bound;
    SourceId source = memo->groups.source[input.index];
    if (HAS_ID(source)) {
        assume(costs, "%s: grouping by terms without stated counts gives %g groups",
               source_name(memo, source), costs->sources[source.index].series);
        return costs->sources[source.index].series;
    }
    assume(costs, "grouping a join gives a group for every %g rows", ASSUMED_ROWS_PER_GROUP);
    return fmax(costs->rows[input.index] / ASSUMED_ROWS_PER_GROUP, 1);
}

/* `FROM a, b, c WHERE ...` can pair a with b unconditionally, but an engine would join them in an
 * order that has a condition at each step. */
bool *find_reordered_joins(const Memo *memo) {
    bool *reordered = ALLOCATE(bool, memo->groups.count);
    for (uint32_t index = memo->groups.count; index-- > 0;) {
        const Operation *join = group_operation(memo, (GroupId){index});
        if (join->function != FUNCTION_INNER_JOIN ||
            (SAME_ID(join->predicate, EMPTY_LIST) && !reordered[index]))
            continue;
        FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[index])
            reordered[memo->inputs.group[input.index].index] = true;
    }
    return reordered;
}

static double rows_of_join(Costs *costs, GroupId group, double left, double right) {
    const Operation *join = group_operation(costs->memo, group);
    if (join->function == FUNCTION_SEMI_JOIN || join->function == FUNCTION_ANTI_JOIN)
        return left / 2;
    if (join->function == FUNCTION_MARK_JOIN || join->function == FUNCTION_SINGLE_JOIN) return left;
    if (SAME_ID(join->predicate, EMPTY_LIST) && !costs->reordered[group.index])
        return fmin(left * right, MOST_ROWS);
    assume(costs, "a join on a condition has as many rows as its larger input");
    return fmax(left, right);
}

static double rows_of(Costs *costs, GroupId group, Expression expression) {
    const Operation *operation = group_operation(costs->memo, group);
    const Ir *ir = &costs->memo->ir;
    if (operation->kind == OPERATOR_VALUES)
        return term_of(ir, operation->arguments)->kind == TERM_LIST
                   ? term_count(ir, operation->arguments)
                   : ASSUMED_FUNCTION_ROWS;
    double rows = costs->rows[expression.inputs[0].index], literal;
    if (operation->kind == OPERATOR_LIMIT) {
        if (operation_literal(ir, operation, 1, &literal)) rows = fmax(rows - fmax(literal, 0), 0);
        return operation_literal(ir, operation, 0, &literal) ? fmin(rows, fmax(literal, 0)) : rows;
    }
    if (!costs->model.counts_both_join_inputs) return rows;
    if (operation->kind == OPERATOR_TABLE_JOIN)
        return rows_of_join(costs, group, rows, costs->rows[expression.inputs[1].index]);
    bool unites = operation->function == FUNCTION_UNION_ALL ||
                  operation->function == FUNCTION_UNION ||
                  function_is_recursive(operation->function);
    return unites ? fmin(rows + costs->rows[expression.inputs[1].index], MOST_ROWS) : rows;
}

bool estimate_relation(Costs *costs, GroupId group, Expression expression) {
    const Operation *operation = operation_of(&costs->memo->ir, expression.operation);
    if (operation->flags & FLAG_CORRELATED)
        assume(costs, "a correlated subquery is run once for all the outer rows");
    if (function_is_recursive(operation->function))
        assume(costs, "a recursive query takes one round, over %g rows", ASSUMED_FUNCTION_ROWS);
    if (operation->kind < OPERATOR_SELECT || operation->kind > OPERATOR_VALUES ||
        operation->kind == OPERATOR_MEASURES)
        return false;
    costs->series[group.index] = costs->rows[group.index] = rows_of(costs, group, expression);
    return true;
}

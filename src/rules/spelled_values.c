#include "rules/spelled_values.h"

static bool depends_on_order(Function function) {
    switch (function) {
    case FUNCTION_SUM:
    case FUNCTION_AVG:
    case FUNCTION_STDDEV:
    case FUNCTION_STDVAR:
    case FUNCTION_RATE:
    case FUNCTION_INCREASE:
    case FUNCTION_DELTA:
    case FUNCTION_DERIV:
    case FUNCTION_PREDICT_LINEAR: return true;
    default: return false;
    }
}

/* Below these, the last bits matter no more than they do at any threshold. */
static bool hides_last_bits(const Operation *operation) {
    Function function = operation->function;
    return operation->flags & FLAG_BOOL || function == FUNCTION_ROUND ||
           function == FUNCTION_CEIL || function == FUNCTION_FLOOR || function == FUNCTION_SGN ||
           function == FUNCTION_COUNT;
}

void pin_spelled_values(Memo *memo) {
    bool *reaches = ALLOCATE(bool, memo->groups.count);
    /* A group's defining inputs are older than it is. */
    for (GroupId group = {memo->groups.count}; group.index-- > 0;) {
        const Operation *operation = group_operation(memo, group);
        if (operation->function != FUNCTION_COUNT_VALUES &&
            (!reaches[group.index] || hides_last_bits(operation)))
            continue;
        if (operation->kind == OPERATOR_AGGREGATE && depends_on_order(operation->function))
            pin_group(memo, group);
        FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index])
            reaches[memo->inputs.group[input.index].index] = true;
    }
    free(reaches);
}

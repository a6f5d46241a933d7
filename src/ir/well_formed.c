#include "ir/well_formed.h"

#include "base/duration.h"
#include "base/error.h"

static bool has_two_operands(Function function) {
    return function_is_label_test(function) ||
           (function >= FUNCTION_ADD && function <= FUNCTION_GREATER_OR_EQUAL) ||
           function == FUNCTION_IN || function == FUNCTION_NOT_IN || function == FUNCTION_ONLY_IF;
}

static uint32_t least_operands(Function function) {
    if (has_two_operands(function) || function_is_set_operator(function)) return 2;
    return function <= FUNCTION_NEGATE || function == FUNCTION_IS_NULL ||
           function == FUNCTION_IS_NOT_NULL;
}

bool term_is_well_formed(const Ir *ir, TermId id) {
    const Term *term = term_of(ir, id);
    return term->kind != TERM_CALL || term->child_count >= least_operands(term->function);
}

static Typing gives_if(bool sound, Typing typing) { return sound ? typing : GIVES_NOTHING; }

static bool all_are(const Typing *inputs, uint32_t first, uint32_t count, Typing typing) {
    for (uint32_t i = first; i < count; i++) TRY(inputs[i] == typing);
    return true;
}

static Typing typing_of_relation(const Operation *operation, const Typing *inputs, uint32_t count) {
    if (inputs[0] == GIVES_TABLE_ROWS)
        return operation->kind == OPERATOR_TIME_SHIFT
                   ? gives_if(count == 1, GIVES_TABLE_ROWS)
                   : gives_if(count == 1 && operation->kind == OPERATOR_TIME_RANGE, GIVES_RELATION);
    if (!all_are(inputs, 0, count, GIVES_RELATION)) return GIVES_NOTHING;
    switch (operation->kind) {
    case OPERATOR_AGGREGATE:
    case OPERATOR_MEASURES:
        return gives_if(count == 1 && operation->grouping == GROUPING_BY, GIVES_RELATION);
    case OPERATOR_FILTER:
    case OPERATOR_SELECT:
    case OPERATOR_SORT:
    case OPERATOR_LIMIT:
    case OPERATOR_WINDOW: return gives_if(count == 1, GIVES_RELATION);
    case OPERATOR_TABLE_JOIN:
    case OPERATOR_SET: return gives_if(count == 2, GIVES_RELATION);
    default: return gives_if(operation->kind == OPERATOR_ZIP, GIVES_RELATION);
    }
}

/* Only rules make the kinds that are left out. */
static Typing typing_of_series(const Operation *operation, const Typing *inputs, uint32_t count) {
    Typing first = count ? inputs[0] : GIVES_SCALAR;
    if (operation->kind == OPERATOR_JOIN)
        return gives_if(count == 2 && all_are(inputs, 0, count, GIVES_VECTOR), GIVES_VECTOR);
    if (!all_are(inputs, 1, count, GIVES_SCALAR)) return GIVES_NOTHING;
    Function function = operation->function;
    switch (operation->kind) {
    case OPERATOR_TIME_SHIFT: return gives_if(count == 1 && first == GIVES_SAMPLES, GIVES_SAMPLES);
    case OPERATOR_TIME_RANGE:
        return gives_if(count == 1 && first == GIVES_SAMPLES,
                        operation->flags & FLAG_LATEST ? GIVES_VECTOR : GIVES_RANGE);
    case OPERATOR_SUBQUERY: return gives_if(count == 1 && first == GIVES_VECTOR, GIVES_RANGE);
    case OPERATOR_FILTER: return gives_if(first == GIVES_VECTOR, GIVES_VECTOR);
    case OPERATOR_PROJECT: return gives_if(first == GIVES_VECTOR || first == GIVES_SCALAR, first);
    case OPERATOR_AGGREGATE:
        return gives_if(first ==
                            (operation->grouping == GROUPING_SERIES ? GIVES_RANGE : GIVES_VECTOR),
                        GIVES_VECTOR);
    case OPERATOR_CALL:
        return gives_if(first != GIVES_SAMPLES,
                        function == FUNCTION_TIME || function == FUNCTION_SCALAR ? GIVES_SCALAR
                                                                                 : GIVES_VECTOR);
    default: return GIVES_NOTHING;
    }
}

static bool has_its_arguments(const Ir *ir, const Operation *operation, uint32_t input_count) {
    uint32_t count = term_count(ir, operation->arguments);
    for (uint32_t i = 0; i < count; i++) {
        const Term *argument = term_of(ir, term_child(ir, operation->arguments, i));
        if (argument->kind == TERM_INPUT && argument->input >= input_count) return false;
    }
    Function function = operation->function;
    if (function == FUNCTION_LABEL_REPLACE || function == FUNCTION_LABEL_JOIN) return count >= 3;
    if (function == FUNCTION_COUNT_VALUES) return count == 1;
    if (function == FUNCTION_TOPK || function == FUNCTION_BOTTOMK ||
        function == FUNCTION_QUANTILE) {
        double literal;
        return operation->kind == OPERATOR_AGGREGATE && count == 1 &&
               (input_count > 1 || operation_literal(ir, operation, 0, &literal));
    }
    if (operation->kind == OPERATOR_SELECT) return count == term_count(ir, operation->extra_keys);
    return operation->kind != OPERATOR_PROJECT || count >= least_operands(function);
}

static bool is_within(int64_t time, int64_t least, int64_t most) {
    return time >= least && time <= most;
}

static bool has_sound_times(const Operation *operation) {
    bool is_range = operation->kind == OPERATOR_TIME_RANGE || operation->kind == OPERATOR_SUBQUERY;
    return is_within(operation->range_ms, is_range, LONGEST_DURATION_MS) &&
           is_within(operation->step_ms, 0, LONGEST_DURATION_MS) &&
           is_within(operation->offset_ms, -LONGEST_DURATION_MS, LONGEST_DURATION_MS) &&
           is_within(operation->anchor_ms, INT64_MIN / 4, INT64_MAX / 4);
}

Typing operation_typing(const Ir *ir, const Operation *operation, const Typing *inputs,
                        uint32_t count) {
    if (operation->function >= FUNCTION_LIMIT || operation->grouping > GROUPING_SERIES ||
        operation->item_grouping > GROUPING_SERIES || operation->anchor > ANCHOR_END ||
        !has_sound_times(operation) || !has_its_arguments(ir, operation, count))
        return GIVES_NOTHING;
    if (operation->kind == OPERATOR_VALUES) return gives_if(count == 0, GIVES_RELATION);
    if (operation->kind == OPERATOR_SCAN)
        return gives_if(count == 0, !(operation->flags & FLAG_TABLE)   ? GIVES_SAMPLES
                                    : operation->flags & FLAG_ALL_ROWS ? GIVES_RELATION
                                                                       : GIVES_TABLE_ROWS);
    bool is_relational = count && (inputs[0] == GIVES_RELATION || inputs[0] == GIVES_TABLE_ROWS);
    return is_relational ? typing_of_relation(operation, inputs, count)
                         : typing_of_series(operation, inputs, count);
}

/* Signs are proofs: relative errors and Count-Min weights rest on them. */
#include "ir/properties.h"

/* Functions without written arguments apply to their inputs in order. */
static Sign operand_sign(const Ir *ir, const Operation *operation, const Properties *inputs,
                         uint32_t input_count, uint32_t position) {
    uint32_t input = position;
    if (operation->kind == OPERATOR_PROJECT || operation->kind == OPERATOR_CALL) {
        if (position >= term_count(ir, operation->arguments)) return SIGN_UNKNOWN;
        const Term *argument = term_of(ir, term_child(ir, operation->arguments, position));
        if (argument->kind == TERM_NUMBER) return sign_of_number(argument->number);
        if (argument->kind != TERM_INPUT) return SIGN_UNKNOWN;
        input = argument->input;
    }
    return input < input_count ? inputs[input].sign : SIGN_UNKNOWN;
}

static Sign sign_of_larger(Sign a, Sign b) {
    return ((a | b) & SIGN_NON_NEGATIVE) | (a & b & SIGN_NON_POSITIVE);
}

static Sign sign_of_smaller(Sign a, Sign b) {
    return sign_negated(sign_of_larger(sign_negated(a), sign_negated(b)));
}

/* A zero can be negative zero, and 1 / -0 is -Inf; infinities are outside every guarantee. */
static Sign sign_of_product(Sign a, Sign b) {
    if (a == SIGN_UNKNOWN || b == SIGN_UNKNOWN || a == SIGN_ZERO || b == SIGN_ZERO)
        return SIGN_UNKNOWN;
    return a == b ? SIGN_NON_NEGATIVE : SIGN_NON_POSITIVE;
}

static Sign special_sign(Function function, const Sign *operands) {
    switch (function) {
    case FUNCTION_NEGATE: return sign_negated(operands[0]);
    case FUNCTION_SUBTRACT: return operands[0] | sign_negated(operands[1]);
    case FUNCTION_CLAMP_MIN: return sign_of_larger(operands[0], operands[1]);
    case FUNCTION_CLAMP_MAX: return sign_of_smaller(operands[0], operands[1]);
    case FUNCTION_CLAMP:
        return sign_of_larger(sign_of_smaller(operands[0], operands[2]), operands[1]);
    default: return SIGN_UNKNOWN;
    }
}

static Sign sign_of_call(Function function, const Sign *operands, bool literal_second) {
    /* A non-positive divisor may be +0, which gives +Inf where all else is negative. */
    if (function == FUNCTION_DIVIDE && operands[1] == SIGN_NON_POSITIVE && !literal_second)
        return SIGN_UNKNOWN;
    switch (function_sign_rule(function)) {
    case SIGN_RULE_NON_NEGATIVE: return SIGN_NON_NEGATIVE;
    case SIGN_RULE_FIRST: return operands[0];
    case SIGN_RULE_FIRST_NON_NEGATIVE:
        return sign_is_non_negative(operands[0]) ? SIGN_NON_NEGATIVE : SIGN_UNKNOWN;
    case SIGN_RULE_EITHER: return operands[0] | operands[1];
    case SIGN_RULE_PRODUCT: return sign_of_product(operands[0], operands[1]);
    case SIGN_RULE_SPECIAL: return special_sign(function, operands);
    default: return SIGN_UNKNOWN;
    }
}

static Sign sign_of_operation(const Ir *ir, const Operation *operation, const Sign *operands) {
    /* A comparison without `bool` only picks rows. */
    bool picks = function_is_comparison(operation->function) && !(operation->flags & FLAG_BOOL);
    if (operation->function == FUNCTION_NONE || picks) return operands[0];
    double literal;
    if (operation->function == FUNCTION_QUANTILE)
        return operation_literal(ir, operation, 0, &literal) && literal >= 0 && literal <= 1
                   ? operands[0]
                   : SIGN_UNKNOWN;
    return sign_of_call(operation->function, operands,
                        operation_literal(ir, operation, 1, &literal));
}

Sign sign_derive(const Ir *ir, const Operation *operation, const Properties *inputs,
                 uint32_t input_count) {
    Sign operands[MAX_INPUTS];
    for (uint32_t i = 0; i < MAX_INPUTS; i++)
        operands[i] = operand_sign(ir, operation, inputs, input_count, i);
    return sign_of_operation(ir, operation, operands);
}

static Sign sign_of_term(const Ir *ir, TermId id, const Properties *input,
                         const SourceFacts *facts) {
    const Term *term = term_of(ir, id);
    if (term->kind == TERM_NUMBER) return sign_of_number(term->number);
    if (term->kind == TERM_INPUT) return input->sign;
    if (term_is_source_column(ir, input, id)) {
        ColumnFacts column = facts_of_column(facts, term_text(ir, id));
        return column.has_sign ? column.sign : SIGN_UNKNOWN;
    }
    if (term->kind != TERM_CALL) return SIGN_UNKNOWN;
    Sign operands[MAX_INPUTS] = {SIGN_UNKNOWN, SIGN_UNKNOWN, SIGN_UNKNOWN};
    for (uint32_t i = 0; i < MIN(term->child_count, MAX_INPUTS); i++)
        operands[i] = sign_of_term(ir, term_child(ir, id, i), input, facts);
    /* SQL's AND and OR are no set operators. */
    if (function_is_set_operator(term->function)) return SIGN_UNKNOWN;
    return sign_of_call(term->function, operands,
                        term->child_count > 1 &&
                            term_of(ir, term_child(ir, id, 1))->kind == TERM_NUMBER);
}

Sign sign_of_relation(const Ir *ir, const Operation *operation, const Properties *input,
                      const SourceFacts *facts) {
    Sign operands[MAX_INPUTS] = {SIGN_UNKNOWN, SIGN_UNKNOWN, SIGN_UNKNOWN};
    switch (operation->kind) {
    case OPERATOR_AGGREGATE:
    case OPERATOR_SUMMARY_BUILD:
    case OPERATOR_WINDOW_CHAIN:
        operands[0] = sign_of_term(ir, operation->value, input, facts);
        return sign_of_operation(ir, operation, operands);
    case OPERATOR_TIME_SHIFT:
    case OPERATOR_TIME_RANGE:
    case OPERATOR_WHOLE_WINDOWS:
    case OPERATOR_RANGE_END:
    case OPERATOR_FILTER:
    case OPERATOR_SORT:
    case OPERATOR_LIMIT: return input->sign;
    default: return SIGN_UNKNOWN;
    }
}

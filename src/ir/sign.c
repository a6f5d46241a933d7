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

static Sign special_sign(const Ir *ir, const Operation *operation, const Sign *operands) {
    double quantile;
    switch (operation->function) {
    case FUNCTION_NEGATE: return sign_negated(operands[0]);
    case FUNCTION_SUBTRACT: return operands[0] | sign_negated(operands[1]);
    case FUNCTION_CLAMP_MIN: return sign_of_larger(operands[0], operands[1]);
    case FUNCTION_CLAMP_MAX: return sign_of_smaller(operands[0], operands[1]);
    case FUNCTION_CLAMP:
        return sign_of_larger(sign_of_smaller(operands[0], operands[2]), operands[1]);
    case FUNCTION_QUANTILE:
        return operation_literal(ir, operation, 0, &quantile) && quantile >= 0 && quantile <= 1
                   ? operands[0]
                   : SIGN_UNKNOWN;
    default: return SIGN_UNKNOWN;
    }
}

Sign sign_derive(const Ir *ir, const Operation *operation, const Properties *inputs,
                 uint32_t input_count) {
    Sign operands[MAX_INPUTS];
    for (uint32_t i = 0; i < MAX_INPUTS; i++)
        operands[i] = operand_sign(ir, operation, inputs, input_count, i);
    /* A comparison without `bool` only picks rows. */
    bool picks = function_is_comparison(operation->function) && !(operation->flags & FLAG_BOOL);
    if (operation->function == FUNCTION_NONE || picks) return operands[0];
    /* A non-positive divisor may be +0, which gives +Inf where all else is negative. */
    double divisor;
    if (operation->function == FUNCTION_DIVIDE && operands[1] == SIGN_NON_POSITIVE &&
        !operation_literal(ir, operation, 1, &divisor))
        return SIGN_UNKNOWN;

    switch (function_sign_rule(operation->function)) {
    case SIGN_RULE_NON_NEGATIVE: return SIGN_NON_NEGATIVE;
    case SIGN_RULE_FIRST: return operands[0];
    case SIGN_RULE_FIRST_NON_NEGATIVE:
        return sign_is_non_negative(operands[0]) ? SIGN_NON_NEGATIVE : SIGN_UNKNOWN;
    case SIGN_RULE_EITHER: return operands[0] | operands[1];
    case SIGN_RULE_PRODUCT: return sign_of_product(operands[0], operands[1]);
    case SIGN_RULE_SPECIAL: return special_sign(ir, operation, operands);
    default: return SIGN_UNKNOWN;
    }
}

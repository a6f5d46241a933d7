#include "ir/properties.h"

/* These hold for a result when they hold for any input. */
enum {
    INHERITED_TRAITS = TRAIT_VARIES | TRAIT_UNKEEPABLE | TRAIT_RANKED |
                       TRAIT_READS_NATIVE_HISTOGRAM | TRAIT_WRITTEN_LATE
};

bool test_is_equality(const Ir *ir, TermId test) {
    Function function = term_of(ir, test)->function;
    if (function != FUNCTION_EQUAL) return function == FUNCTION_LABEL_EQUAL;
    TermKind other = term_of(ir, term_child(ir, test, 1))->kind;
    return term_of(ir, term_child(ir, test, 0))->kind == TERM_COLUMN &&
           (other == TERM_NUMBER || other == TERM_STRING);
}

bool labels_include(const Ir *ir, TermId labels, const char *label) {
    for (uint32_t i = 0; i < term_count(ir, labels); i++)
        if (strcmp(term_text(ir, term_child(ir, labels, i)), label) == 0) return true;
    return false;
}

static TermId labels_pinned_by(Ir *ir, TermId predicate) {
    VECTOR(TermId) labels = {0};
    for (uint32_t i = 0; i < term_count(ir, predicate); i++) {
        TermId test = term_child(ir, predicate, i);
        if (test_is_equality(ir, test)) VECTOR_PUSH(&labels, term_child(ir, test, 0));
    }
    TermId set = labels.count ? ir_set(ir, labels.items, labels.count) : EMPTY_LIST;
    VECTOR_FREE(&labels);
    return set;
}

Properties properties_of_scan(Ir *ir, OperationId scan, SourceId source,
                              const ResolvedSource *facts) {
    const Operation *operation = operation_of(ir, scan);
    Properties result = {.source = source,
                         .fixed_labels = labels_pinned_by(ir, operation->predicate),
                         .shape = SHAPE_STREAM,
                         .sign = facts->value_sign,
                         .traits = TRAIT_RAW_VALUES};
    if (operation->flags & FLAG_TABLE) {
        result.sign = SIGN_UNKNOWN;
        result.traits = TRAIT_RELATIONAL;
    } else if (facts->stated.type == SOURCE_NATIVE_HISTOGRAM) {
        result.traits |= TRAIT_READS_NATIVE_HISTOGRAM;
    }
    if (operation_term_traits(ir, operation) & TERM_HAS_VARIABLE)
        result.traits |= TRAIT_VARIES | TRAIT_UNKEEPABLE;
    if (operation->flags & FLAG_ALL_ROWS) {
        result.shape = SHAPE_RELATION;
        result.traits |= TRAIT_VARIES;
    }
    return result;
}

bool properties_label_varies(const Ir *ir, const Properties *properties, TermId label) {
    bool closed = properties->traits & TRAIT_CLOSED_LABELS;
    bool exists = properties->traits & TRAIT_RELATIONAL ||
                  set_contains(ir, properties->labels, label) == closed;
    return exists && !set_contains(ir, properties->fixed_labels, label);
}

static void keep_labels(Ir *ir, Properties *result, Grouping grouping, TermId keys) {
    bool closed = result->traits & TRAIT_CLOSED_LABELS;
    if (grouping == GROUPING_BY) {
        TermId others = set_difference(ir, keys, result->labels);
        result->labels = closed ? set_difference(ir, keys, others) : others;
        result->traits |= TRAIT_CLOSED_LABELS;
    } else if (grouping == GROUPING_WITHOUT) {
        result->labels =
            closed ? set_difference(ir, result->labels, keys) : set_union(ir, result->labels, keys);
    }
}

static void compute_labels(Ir *ir, Properties *result, TermId labels) {
    result->labels = result->traits & TRAIT_CLOSED_LABELS
                         ? set_union(ir, result->labels, labels)
                         : set_difference(ir, result->labels, labels);
    result->computed_labels = set_union(ir, result->computed_labels, labels);
    result->fixed_labels = set_difference(ir, result->fixed_labels, labels);
}

/* The label that a string argument names. */
static void compute_named_label(Ir *ir, Properties *result, TermId arguments, uint32_t position) {
    TermId label = ir_column(ir, term_of(ir, term_child(ir, arguments, position))->symbol);
    compute_labels(ir, result, ir_list(ir, &label, 1));
}

static Properties unknown_vector(void) {
    return (Properties){.source = NO_ID(SourceId), .shape = SHAPE_VECTOR};
}

static Properties unlabelled(Shape shape) {
    return (Properties){.source = NO_ID(SourceId), .shape = shape, .traits = TRAIT_CLOSED_LABELS};
}

static Properties derive_aggregate(Ir *ir, const Operation *operation, Properties result) {
    result.shape = operation->kind == OPERATOR_WINDOW_CHAIN ? SHAPE_STREAM : SHAPE_VECTOR;
    result.family = operation->family;
    if (operation->function == FUNCTION_TOPK || operation->function == FUNCTION_BOTTOMK) {
        result.traits |= TRAIT_RANKED;
        return result;
    }
    keep_labels(ir, &result, operation->grouping, operation->keys);
    if (operation->function == FUNCTION_COUNT_VALUES)
        compute_named_label(ir, &result, operation->arguments, 0);
    return result;
}

static Properties derive_join(Ir *ir, const Operation *operation, const Properties *inputs) {
    if (operation->function == FUNCTION_OR) return unknown_vector();
    Properties result = inputs[operation->flags & FLAG_GROUP_RIGHT ? 1 : 0];
    if (operation->flags & (FLAG_GROUP_LEFT | FLAG_GROUP_RIGHT))
        compute_labels(ir, &result, operation->extra_keys);
    else if (!function_is_set_operator(operation->function))
        keep_labels(ir, &result, operation->grouping, operation->keys);
    return result;
}

static Properties derive_call(Ir *ir, const Operation *operation, Properties result) {
    switch (operation->function) {
    case FUNCTION_TIME:
        result = unlabelled(SHAPE_SCALAR);
        result.traits |= TRAIT_VARIES;
        return result;
    case FUNCTION_TIMESTAMP: result.traits |= TRAIT_VARIES; return result;
    case FUNCTION_SCALAR: return unlabelled(SHAPE_SCALAR);
    case FUNCTION_VECTOR: return unlabelled(SHAPE_VECTOR);
    case FUNCTION_ABSENT:
    case FUNCTION_ABSENT_OVER_TIME: return unknown_vector();
    case FUNCTION_LABEL_REPLACE:
    case FUNCTION_LABEL_JOIN:
        compute_named_label(ir, &result, operation->arguments, 1);
        return result;
    default: return result;
    }
}

static Properties derive_schema(Ir *ir, const Operation *operation, const Properties *inputs,
                                uint32_t input_count) {
    Properties result = input_count ? inputs[0] : unlabelled(SHAPE_SCALAR);
    switch (operation->kind) {
    case OPERATOR_TIME_RANGE:
    case OPERATOR_WHOLE_WINDOWS:
    case OPERATOR_RANGE_END:
    case OPERATOR_SUBQUERY:
        result.shape = operation->flags & FLAG_LATEST ? SHAPE_VECTOR : SHAPE_RANGE;
        return result;
    case OPERATOR_STEPS: result.shape = SHAPE_STREAM; return result;
    case OPERATOR_AGGREGATE:
    case OPERATOR_SUMMARY_BUILD:
    case OPERATOR_WINDOW_CHAIN:
    case OPERATOR_SUMMARY_MERGE: return derive_aggregate(ir, operation, result);
    case OPERATOR_JOIN: return derive_join(ir, operation, inputs);
    case OPERATOR_CALL: return derive_call(ir, operation, result);
    default: return result;
    }
}

/* Streams are the same at all times; a range, a shift or a subquery ties one to the moment. */
static uint8_t derive_timing(const Operation *operation, const Properties *inputs, uint8_t traits) {
    if (operation->anchor || operation->offset_ms < 0) traits |= TRAIT_UNKEEPABLE;
    if (operation->anchor == ANCHOR_TIME || operation->kind == OPERATOR_STEPS)
        return traits & ~TRAIT_VARIES;
    bool over_anchor =
        operation->kind == OPERATOR_TIME_RANGE && inputs[0].traits & TRAIT_UNKEEPABLE;
    bool timed = operation->kind == OPERATOR_TIME_SHIFT || operation->kind == OPERATOR_SUBQUERY ||
                 (operator_takes_interval(operation->kind) && !over_anchor) ||
                 operation->function == FUNCTION_PREDICT_LINEAR;
    return timed ? traits | TRAIT_VARIES : traits;
}

Properties properties_derive(Ir *ir, OperationId id, const Properties *inputs, uint32_t input_count,
                             const SourceFacts *facts) {
    const Operation *operation = operation_of(ir, id);
    Properties result;
    if (operation->kind == OPERATOR_VALUES || inputs[0].traits & TRAIT_RELATIONAL) {
        result = relation_schema(ir, operation, inputs);
        result.sign = sign_of_relation(ir, operation, inputs, facts);
    } else {
        result = derive_schema(ir, operation, inputs, input_count);
        result.sign = sign_derive(ir, operation, inputs, input_count);
    }
    if (operation->kind == OPERATOR_FILTER)
        result.fixed_labels =
            set_union(ir, result.fixed_labels, labels_pinned_by(ir, operation->predicate));
    for (uint32_t i = 0; i < input_count; i++) result.traits |= inputs[i].traits & INHERITED_TRAITS;
    result.traits = derive_timing(operation, inputs, result.traits);
    uint8_t terms = operation_term_traits(ir, operation);
    if (terms & TERM_VARIES) result.traits |= TRAIT_VARIES;
    if (terms & (TERM_VOLATILE | TERM_HAS_VARIABLE) || operation->flags & FLAG_CORRELATED)
        result.traits |= TRAIT_UNKEEPABLE;
    if (operation->function != FUNCTION_NONE) result.traits &= ~TRAIT_RAW_VALUES;
    return result;
}

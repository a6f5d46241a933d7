/* The properties of SQL's relations. A relation's `computed_labels` are all the columns that are
 * not its source's own, so they take in every column that could hold an estimate. */
#include "ir/properties.h"

bool term_is_computed(const Ir *ir, const Properties *input, TermId term) {
    if (term_of(ir, term)->traits & TERM_READS_VALUE) return true;
    if (SAME_ID(input->computed_labels, EMPTY_LIST)) return false;
    if (set_contains(ir, input->computed_labels, term)) return true;
    for (uint32_t i = 0; i < term_count(ir, term); i++)
        if (term_is_computed(ir, input, term_child(ir, term, i))) return true;
    return false;
}

bool term_is_source_column(const Ir *ir, const Properties *input, TermId term) {
    return term_of(ir, term)->kind == TERM_COLUMN && HAS_ID(input->source) &&
           !term_is_computed(ir, input, term);
}

/* The items of `names` that do not just repeat a column of the input, as a set. */
static TermId new_columns(Ir *ir, const Properties *input, TermId names, TermId terms) {
    VECTOR(TermId) columns = {0};
    for (uint32_t i = 0; i < term_count(ir, names); i++) {
        TermId name = term_child(ir, names, i);
        bool copied =
            input && SAME_ID(name, term_child(ir, terms, i)) && !term_is_computed(ir, input, name);
        if (!copied && !SAME_ID(name, EMPTY_LIST)) VECTOR_PUSH(&columns, name);
    }
    TermId set = ir_set(ir, columns.items, columns.count);
    VECTOR_FREE(&columns);
    return set;
}

static void add_columns(Ir *ir, Properties *result, TermId names) {
    result->computed_labels =
        set_union(ir, result->computed_labels, new_columns(ir, NULL, names, EMPTY_LIST));
}

static void group_by(Properties *result, const Operation *operation) {
    result->family = operation->family;
    if (operation->function == FUNCTION_TOPK) {
        result->traits |= TRAIT_RANKED;
        return;
    }
    result->labels = operation->keys;
    result->traits |= TRAIT_CLOSED_LABELS;
}

/* Nothing is known of its columns, and none is traced to a source. */
static void forget_columns(Properties *result) {
    result->labels = result->fixed_labels = EMPTY_LIST;
    result->source = NO_ID(SourceId);
    result->traits &= ~TRAIT_CLOSED_LABELS;
}

Properties relation_schema(Ir *ir, const Operation *operation, const Properties *inputs) {
    Properties result = inputs[0];
    bool stream =
        operation->kind == OPERATOR_TIME_SHIFT || operation->kind == OPERATOR_WINDOW_CHAIN;
    result.shape = stream ? SHAPE_STREAM : SHAPE_RELATION;
    result.traits |= TRAIT_RELATIONAL;
    switch (operation->kind) {
    case OPERATOR_AGGREGATE:
    case OPERATOR_SUMMARY_BUILD:
    case OPERATOR_WINDOW_CHAIN:
        group_by(&result, operation);
        result.traits &= ~TRAIT_RAW_VALUES;
        if (term_is_source_column(ir, inputs, operation->value)) result.traits |= TRAIT_RAW_VALUES;
        break;
    case OPERATOR_MEASURES:
        group_by(&result, operation);
        add_columns(ir, &result, operation->arguments);
        break;
    case OPERATOR_ZIP:
    case OPERATOR_WINDOW: add_columns(ir, &result, operation->arguments); break;
    case OPERATOR_SELECT:
        forget_columns(&result);
        result.source = inputs[0].source;
        result.computed_labels =
            new_columns(ir, inputs, operation->extra_keys, operation->arguments);
        break;
    case OPERATOR_SET:
    case OPERATOR_TABLE_JOIN:
        result.computed_labels =
            set_union(ir, inputs[0].computed_labels, inputs[1].computed_labels);
        forget_columns(&result);
        break;
    case OPERATOR_VALUES: forget_columns(&result); break;
    default: break;
    }
    return result;
}

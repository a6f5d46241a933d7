#include "memo/value_bound.h"

#include <math.h>

/* Label sets are tried in every combination, for this many keys. Further keys count singly. */
enum { MOST_COMBINED_KEYS = 8 };

static const SourceFacts *facts_of_label(const Memo *memo, GroupId group, TermId label) {
    Properties properties = group_properties(memo, group);
    return term_is_source_column(&memo->ir, &properties, label)
               ? &group_source(memo, group)->facts.stated
               : NULL;
}

static double series_bound(const SourceFacts *facts) {
    return facts->series_count > 0 && !facts->series_count_is_partial ? facts->series_count
                                                                      : INFINITY;
}

static bool has_label(const LabelFacts *set, const char *name) {
    for (uint32_t i = 0; i < set->label_count; i++)
        if (set->labels[i][0] == name[0] && strcmp(set->labels[i], name) == 0) return true;
    return false;
}

double label_value_bound(const Memo *memo, GroupId group, TermId label) {
    const SourceFacts *facts = facts_of_label(memo, group, label);
    double bound = INFINITY;
    for (uint32_t i = 0; facts && i < facts->label_set_count; i++)
        if (has_label(&facts->label_sets[i], term_text(&memo->ir, label)))
            bound = fmin(bound, facts->label_sets[i].distinct_values);
    return bound;
}

/* The smallest product of stated counts that covers the names: a set cover over their subsets. */
static double cheapest_cover(const SourceFacts *facts, const char *const *names, uint32_t count) {
    uint32_t all = (1U << count) - 1;
    double product[1U << MOST_COMBINED_KEYS];
    product[0] = 1;
    for (uint32_t subset = 1; subset <= all; subset++) product[subset] = INFINITY;
    for (uint32_t i = 0; i < facts->label_set_count; i++) {
        const LabelFacts *set = &facts->label_sets[i];
        uint32_t covered = 0;
        for (uint32_t name = 0; name < count; name++)
            if (has_label(set, names[name])) covered |= 1U << name;
        for (uint32_t subset = all; covered && subset > 0; subset--)
            product[subset] =
                MIN(product[subset], product[subset & ~covered] * set->distinct_values);
    }
    return product[all];
}

double key_combination_bound(const Memo *memo, GroupId input, TermId keys) {
    Properties properties = group_properties(memo, input);
    const SourceFacts *facts = NULL;
    const char *names[MOST_COMBINED_KEYS];
    uint32_t count = 0;
    double further = 1;
    for (uint32_t i = 0; i < term_count(&memo->ir, keys); i++) {
        TermId key = term_child(&memo->ir, keys, i);
        if (!properties_label_varies(&memo->ir, &properties, key)) continue;
        facts = facts_of_label(memo, input, key);
        if (!facts || !facts->label_set_count) return INFINITY;
        if (count < MOST_COMBINED_KEYS)
            names[count++] = term_text(&memo->ir, key);
        else
            further *= label_value_bound(memo, input, key);
    }
    return count ? further * cheapest_cover(facts, names, count) : 1;
}

const TableColumn *declared_column(const Memo *memo, GroupId group, TermId column) {
    const Table *schema =
        facts_of_label(memo, group, column) ? group_source(memo, group)->schema : NULL;
    for (uint32_t i = 0; schema && i < schema->column_count; i++)
        if (strcmp(schema->columns[i].name, term_text(&memo->ir, column)) == 0)
            return &schema->columns[i];
    return NULL;
}

ColumnKind declared_type(const Memo *memo, GroupId group, TermId column, ColumnKind otherwise) {
    const TableColumn *declared = declared_column(memo, group, column);
    return declared ? declared->type : otherwise;
}

/* Without a schema, the column that a scan's range is on is the only one known to hold times. */
static bool holds_times(const Memo *memo, GroupId input, TermId column) {
    GroupId scan = input;
    while (group_operation(memo, scan)->kind != OPERATOR_SCAN) scan = group_input(memo, scan, 0);
    bool ranged = SAME_ID(group_operation(memo, scan)->value, column);
    return declared_type(memo, input, column, ranged ? TYPE_TIMESTAMP : TYPE_OTHER) ==
           TYPE_TIMESTAMP;
}

double relation_group_bound(const Memo *memo, GroupId input, TermId keys) {
    double bound = key_combination_bound(memo, input, keys);
    for (uint32_t i = 0; i < term_count(&memo->ir, keys); i++) {
        TermId key = term_child(&memo->ir, keys, i);
        const SourceFacts *facts = facts_of_label(memo, input, key);
        if (!facts || isinf(series_bound(facts)) || holds_times(memo, input, key)) return bound;
        if (i + 1 == term_count(&memo->ir, keys)) bound = fmin(bound, facts->series_count);
    }
    return bound;
}

static double relation_bound(const Memo *memo, GroupId group, Expression expression) {
    const Operation *operation = operation_of(&memo->ir, expression.operation);
    if (!expression.input_count) return INFINITY;
    GroupId input = expression.inputs[0];
    double rows = memo->groups.value_bound[input.index], k;
    const Family *family = group_family(memo, group);
    switch (operation->kind) {
    case OPERATOR_AGGREGATE:
    case OPERATOR_MEASURES:
    case OPERATOR_SUMMARY_BUILD:
    case OPERATOR_WINDOW_CHAIN:
        if (family && family->heap_size)
            return operation->item_grouping
                       ? fmin(rows, relation_group_bound(memo, input, operation->extra_keys))
                       : rows;
        if (operation->function == FUNCTION_TOPK && operation_literal(&memo->ir, operation, 0, &k))
            return fmin(rows, fmax(k, 1) * relation_group_bound(memo, input, operation->keys));
        return fmin(rows, relation_group_bound(memo, input, operation->keys));
    case OPERATOR_SET:
        if (function_is_recursive(operation->function)) return INFINITY;
        return rows + memo->groups.value_bound[expression.inputs[1].index];
    case OPERATOR_TABLE_JOIN: return INFINITY;
    default: return rows;
    }
}

static double groups_of(const Memo *memo, const Operation *operation, GroupId input,
                        double series) {
    if (operation->grouping == GROUPING_BY)
        return fmin(series, key_combination_bound(memo, input, operation->keys));
    return series;
}

static double series_of_aggregate(const Memo *memo, const Operation *operation, GroupId input,
                                  double series) {
    if (operation->function == FUNCTION_COUNT_VALUES) return series;
    double groups = groups_of(memo, operation, input, series), k;
    if (operation->function != FUNCTION_TOPK && operation->function != FUNCTION_BOTTOMK)
        return groups;
    return operation_literal(&memo->ir, operation, 0, &k) ? fmin(series, groups * fmax(k, 1))
                                                          : series;
}

static double series_of_join(const Operation *operation, double left, double right) {
    if (operation->function == FUNCTION_OR) return left + right;
    if (function_is_set_operator(operation->function) || operation->flags & FLAG_GROUP_LEFT)
        return left;
    return operation->flags & FLAG_GROUP_RIGHT ? right : fmin(left, right);
}

double series_through(const Memo *memo, Expression expression, const double *series) {
    const Operation *operation = operation_of(&memo->ir, expression.operation);
    GroupId input = expression.inputs[0];
    if (!expression.input_count) return 1;
    switch (operation->kind) {
    case OPERATOR_AGGREGATE:
    case OPERATOR_SUMMARY_BUILD:
    case OPERATOR_WINDOW_CHAIN:
    case OPERATOR_SUMMARY_MERGE:
        return series_of_aggregate(memo, operation, input, series[input.index]);
    case OPERATOR_JOIN:
        return series_of_join(operation, series[input.index], series[expression.inputs[1].index]);
    default:
        if (operation->function == FUNCTION_SCALAR || operation->function == FUNCTION_ABSENT ||
            operation->function == FUNCTION_ABSENT_OVER_TIME)
            return 1;
        return series[input.index];
    }
}

/* Where values decide which series exist, each evaluation can bring others. */
double series_over_time(const Memo *memo, GroupId group) {
    bool unlabelled = memo->groups.traits[group.index] & TRAIT_CLOSED_LABELS &&
                      SAME_ID(memo->groups.labels[group.index], EMPTY_LIST);
    bool settled = !(memo->groups.traits[group.index] & TRAIT_RANKED) &&
                   HAS_ID(memo->groups.source[group.index]) &&
                   SAME_ID(memo->groups.computed_labels[group.index], EMPTY_LIST);
    return unlabelled || settled ? memo->groups.value_bound[group.index] : INFINITY;
}

double derive_value_bound(const Memo *memo, GroupId group) {
    Expression expression = candidate_expression(memo, memo->groups.first_candidate[group.index]);
    const Operation *operation = operation_of(&memo->ir, expression.operation);
    const double *bounds = memo->groups.value_bound;
    GroupId input = expression.inputs[0];
    if (group_is_relational(memo, group)) return relation_bound(memo, group, expression);
    if (operation->kind == OPERATOR_SCAN) {
        SourceId source = memo->groups.source[group.index];
        return series_bound(&memo->sources.items[source.index].facts.stated);
    }
    if (operator_has_steps(operation->kind)) return series_over_time(memo, input);
    /* A ranking is right only if the estimate of every item is. */
    const Family *family = group_family(memo, group);
    if (family && family->heap_size) return bounds[input.index];
    return series_through(memo, expression, bounds);
}

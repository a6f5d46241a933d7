#include "report/export/semantics.h"

#include <math.h>

bool surely_lacks_label(const Memo *memo, GroupId group, const char *label) {
    bool closed = memo->groups.traits[group.index] & TRAIT_CLOSED_LABELS;
    return strcmp(label, METRIC_NAME_LABEL) != 0 &&
           labels_include(&memo->ir, memo->groups.labels[group.index], label) != closed;
}

static bool lacks_all(const Memo *memo, GroupId group, TermId labels) {
    const Ir *ir = &memo->ir;
    for (uint32_t i = 0; i < term_count(ir, labels); i++)
        if (!surely_lacks_label(memo, group, term_text(ir, term_child(ir, labels, i))))
            return false;
    return true;
}

static bool mentions_name(const Ir *ir, const Operation *operation) {
    return has_metric_name(ir, operation->keys) || has_metric_name(ir, operation->extra_keys) ||
           has_metric_name(ir, operation->arguments);
}

bool may_keep_name(Function function) {
    return function == FUNCTION_ATAN2 || function == FUNCTION_TRIM_ABOVE ||
           function == FUNCTION_TRIM_BELOW;
}

static bool is_ranking(Function function) {
    return function == FUNCTION_TOPK || function == FUNCTION_BOTTOMK;
}

bool is_filtering_join(const Operation *join) {
    return function_is_comparison(join->function) && !(join->flags & FLAG_BOOL);
}

uint32_t labelling_side(const Operation *join) { return join->flags & FLAG_GROUP_RIGHT ? 1 : 0; }

/* Series of different names can then have the same labels, which is an error. */
static void drop_name(Behaviour *behaviour, Function function) {
    behaviour->can_fail |= behaviour->naming == NAMING_ANY;
    behaviour->naming = behaviour->naming && may_keep_name(function) ? NAMING_ANY : NAMING_NONE;
}

/* Whether no two of a side's series agree in the labels that the join matches. */
static bool matches_singly(const Memo *memo, const Operation *join, GroupId side) {
    if (join->grouping == GROUPING_WITHOUT) return lacks_all(memo, side, join->keys);
    return memo->groups.traits[side.index] & TRAIT_CLOSED_LABELS &&
           set_is_subset(&memo->ir, memo->groups.labels[side.index], join->keys);
}

static void follow_join(const Memo *memo, const Behaviour *all, Expression expression,
                        Behaviour *result) {
    const Operation *join = operation_of(&memo->ir, expression.operation);
    GroupId many = expression.inputs[labelling_side(join)];
    GroupId one = expression.inputs[1 - labelling_side(join)];
    const Behaviour *other = &all[one.index];
    result->naming = all[many.index].naming;
    result->name = all[many.index].name;
    if (function_is_set_operator(join->function)) {
        bool alike = result->naming == other->naming &&
                     (result->naming != NAMING_ONE || SAME_ID(result->name, other->name));
        if (join->function == FUNCTION_OR && !alike) result->naming = NAMING_ANY;
        return;
    }
    bool is_grouped = join->flags & (FLAG_GROUP_LEFT | FLAG_GROUP_RIGHT);
    result->can_fail |=
        result->naming == NAMING_ANY || other->naming == NAMING_ANY ||
        !matches_singly(memo, join, one) ||
        !(is_grouped ? lacks_all(memo, many, join->extra_keys) : matches_singly(memo, join, many));
    if (!is_grouped && join->grouping == GROUPING_BY)
        result->naming = NAMING_NONE;
    else if (!is_filtering_join(join))
        drop_name(result, join->function);
}

static void follow_aggregate(const Ir *ir, const Operation *aggregate, Behaviour *result) {
    double k;
    if (is_ranking(aggregate->function))
        result->can_fail |= !operation_literal(ir, aggregate, 0, &k) || !(fabs(k) < 0x1p62);
    else if (aggregate->grouping != GROUPING_SERIES)
        result->naming = NAMING_NONE;
    else if (aggregate->function != FUNCTION_LAST && aggregate->function != FUNCTION_FIRST)
        drop_name(result, aggregate->function);
}

static void follow_call(const Memo *memo, Expression expression, Behaviour *result) {
    const Ir *ir = &memo->ir;
    const Operation *call = operation_of(ir, expression.operation);
    switch (call->function) {
    case FUNCTION_SORT:
    case FUNCTION_SORT_DESC: break;
    case FUNCTION_LABEL_REPLACE:
    case FUNCTION_LABEL_JOIN:
        result->can_fail |= !surely_lacks_label(memo, expression.inputs[0],
                                                term_text(ir, term_child(ir, call->arguments, 1)));
        break;
    case FUNCTION_SCALAR:
    case FUNCTION_ABSENT:
    case FUNCTION_ABSENT_OVER_TIME: result->naming = NAMING_NONE; break;
    default: drop_name(result, call->function);
    }
}

static Behaviour behaviour_of_scan(const Ir *ir, const Operation *scan, const RuleSet *rules) {
    const char *name = symbol_text(&ir->symbols, scan->source);
    /* label_replace, which puts a name back, would expand a dollar sign. */
    return (Behaviour){.naming = *name && !strchr(name, '$') ? NAMING_ONE : NAMING_ANY,
                       .name = scan->source,
                       .reads_series = true,
                       .reads_rules =
                           !*name || is_alert_metric(name) || rule_set_writers(rules, name)};
}

/* Whether its series can end while those of its inputs go on. */
static bool picks_series(const Ir *ir, const Operation *operation) {
    Function function = operation->function;
    if (operation->kind == OPERATOR_FILTER) return !is_label_filter(ir, operation);
    return (operation->kind == OPERATOR_JOIN && is_filtering_join(operation)) ||
           (function == FUNCTION_OR &&
            (operation->grouping == GROUPING_BY || term_count(ir, operation->keys))) ||
           function == FUNCTION_UNLESS || !aggregate_has_one_value(function) ||
           is_absence(function);
}

static bool subtracts(Function function) {
    return function == FUNCTION_SUBTRACT || function == FUNCTION_NEGATE ||
           function == FUNCTION_DELTA || function == FUNCTION_IDELTA;
}

static bool takes_stand_ins(const Memo *memo, GroupId group, const Behaviour *behaviour) {
    const Operation *operation = group_operation(memo, group);
    Shape shape = memo->groups.shape[group.index];
    Function function = operation->function;
    /* Storage refuses a native histogram with a negative count. */
    if (function_reads_histograms(function) && behaviour->subtracts) return false;
    return (shape == SHAPE_VECTOR || shape == SHAPE_SCALAR) &&
           operation->kind != OPERATOR_TIME_RANGE && operation->grouping != GROUPING_SERIES &&
           aggregate_has_one_value(function) && function != FUNCTION_TIMESTAMP &&
           !is_absence(function) && !mentions_name(&memo->ir, operation);
}

Behaviour *find_behaviours(const Memo *memo, const RuleSet *rules) {
    const Ir *ir = &memo->ir;
    Behaviour *all = ALLOCATE(Behaviour, memo->groups.count);
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        Expression expression =
            candidate_expression(memo, memo->groups.first_candidate[group.index]);
        const Operation *operation = operation_of(ir, expression.operation);
        Behaviour *result = &all[group.index];
        if (expression.input_count) *result = all[expression.inputs[0].index];
        for (uint32_t i = 1; i < expression.input_count; i++) {
            const Behaviour *input = &all[expression.inputs[i].index];
            result->can_fail |= input->can_fail;
            result->flickers |= input->flickers;
            result->subtracts |= input->subtracts;
            result->filters_labels |= input->filters_labels;
            result->reads_series |= input->reads_series;
            result->reads_rules |= input->reads_rules;
        }
        switch (operation->kind) {
        case OPERATOR_SCAN: *result = behaviour_of_scan(ir, operation, rules); break;
        case OPERATOR_PROJECT: drop_name(result, operation->function); break;
        case OPERATOR_AGGREGATE: follow_aggregate(ir, operation, result); break;
        case OPERATOR_JOIN: follow_join(memo, all, expression, result); break;
        case OPERATOR_CALL: follow_call(memo, expression, result); break;
        default: result->filters_labels |= is_label_filter(ir, operation);
        }
        result->flickers |= picks_series(ir, operation);
        result->subtracts |= subtracts(operation->function);
        result->takes_stand_ins = takes_stand_ins(memo, group, result);
        if (!mentions_name(ir, operation)) continue;
        result->naming = NAMING_ANY;
        result->can_fail = true;
    }
    return all;
}

bool is_label_filter(const Ir *ir, const Operation *operation) {
    return operation->kind == OPERATOR_FILTER &&
           function_is_label_test(term_of(ir, term_child(ir, operation->predicate, 0))->function);
}

bool can_be_recorded(const Memo *memo, const Behaviour *behaviours, GroupId group) {
    const Behaviour *behaviour = &behaviours[group.index];
    const Operation *operation = group_operation(memo, group);
    return memo->groups.shape[group.index] == SHAPE_VECTOR && !behaviour->filters_labels &&
           operation->kind != OPERATOR_TIME_RANGE && behaviour->reads_series &&
           behaviour->naming != NAMING_ANY && !behaviour->can_fail && !behaviour->flickers;
}

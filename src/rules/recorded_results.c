/* recorded-results: what a recording rule stores is a kept result, in any deployment.
 *   before: sum by (job) (rate(m[5m])), at each step of a panel and in a rule that runs each minute
 *   after:  the rule's result, kept, and read by every query whose times are among the rule's
 * It adds no candidate. Stage 2 lets the marked group be kept, and Stage 3 keeps it on the rule's
 * grid alone. */
#include "rules/rule.h"

/* Of a rule with another phase, or that writes late, a reader would get an older answer. */
static bool runs_on_its_grid(const Schedule *schedule) {
    Schedule on_grid = {
        .kind = SCHEDULE_INTERVAL, .interval_ms = schedule->interval_ms, .has_phase = true};
    return schedule->has_phase && hash_equal(schedule_hash(schedule), schedule_hash(&on_grid));
}

/* Whether rows can come out with the metric name that they went in with. */
static bool keeps_name(const Ir *ir, const Operation *operation) {
    Function function = operation->function;
    /* Versions of Prometheus differ on these. */
    if (function >= FUNCTION_ATAN2 && function <= FUNCTION_TRIM_BELOW) return true;
    switch (operation->kind) {
    case OPERATOR_PROJECT: return false;
    case OPERATOR_AGGREGATE:
        return function == FUNCTION_TOPK || function == FUNCTION_BOTTOMK ||
               function == FUNCTION_FIRST || function == FUNCTION_LAST ||
               (operation->grouping == GROUPING_BY && has_metric_name(ir, operation->keys));
    case OPERATOR_JOIN:
        return function_is_set_operator(function) || function_is_comparison(function);
    default: return function != FUNCTION_HISTOGRAM_QUANTILE;
    }
}

/* The rule's name takes the place of any that the result had. */
static bool may_have_name(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    if (operation->kind == OPERATOR_SCAN || has_metric_name(&memo->ir, operation->extra_keys) ||
        has_metric_name(&memo->ir, memo->groups.computed_labels[group.index]))
        return true;
    if (!keeps_name(&memo->ir, operation)) return false;
    FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index])
        if (may_have_name(memo, memo->inputs.group[input.index])) return true;
    return false;
}

/* Alerts write ALERTS and ALERTS_FOR_STATE, and a selector without a name may match what any rule
 * writes. A later reader can find samples there that the rule did not. */
static bool reads_what_rules_may_write(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    if (operation->kind == OPERATOR_SCAN) {
        const char *name = symbol_text(&memo->ir.symbols, operation->source);
        return !*name || is_alert_metric(name);
    }
    FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index])
        if (reads_what_rules_may_write(memo, memo->inputs.group[input.index])) return true;
    return false;
}

static bool reads_only(const Memo *memo, GroupId group, SourceId *source) {
    CandidateId definition = memo->groups.first_candidate[group.index];
    FOR_EACH_INPUT (input, memo, definition)
        if (!reads_only(memo, memo->inputs.group[input.index], source)) return false;
    if (memo->candidates.input_count[definition.index]) return true;
    if (!HAS_ID(*source)) *source = memo->groups.source[group.index];
    return HAS_ID(*source) && SAME_ID(*source, memo->groups.source[group.index]);
}

/* A large workload is cut below the operators that join sources, whose inputs must then be read.
 * It gets the same plan where it is planned whole. */
static bool may_be_cut(const Memo *memo, GroupId result) {
    bool large = memo->surroundings || memo->workload->queries.count >= SPLIT_FEWEST_QUERIES;
    return large && !reads_only(memo, result, &NO_ID(SourceId));
}

static bool can_stand_in(const Memo *memo, const Query *rule, GroupId result) {
    return rule->is_recorded_as_is && rule->target.error == 0 &&
           runs_on_its_grid(&rule->schedule) && memo->groups.shape[result.index] == SHAPE_VECTOR &&
           may_be_rewritten(memo, result) && !may_have_name(memo, result) &&
           !reads_what_rules_may_write(memo, result) && !may_be_cut(memo, result);
}

/* Series are stored in no order. */
static GroupId without_order(const Memo *memo, GroupId result) {
    Function function = group_operation(memo, result)->function;
    bool sorts = function == FUNCTION_SORT || function == FUNCTION_SORT_DESC;
    return sorts ? without_order(memo, group_input(memo, result, 0)) : result;
}

typedef struct {
    int64_t interval_ms;
    uint32_t query;
} Recorder;

static int compare_recorders(const void *left, const void *right) {
    const Recorder *one = left, *other = right;
    int order = COMPARE(one->interval_ms, other->interval_ms);
    return order ? order : COMPARE(one->query, other->query);
}

void add_recorded_results(const RuleRun *run) {
    Memo *memo = run->memo;
    const Deployment *deployment = &memo->workload->deployment;
    /* The one can keep any result already, and the other keeps no series. */
    if (stated_or(deployment->query_time_results_retained, false) ||
        !stated_or(deployment->raw_data_retained, true))
        return;
    VECTOR(Recorder) recorders = {0};
    for (uint32_t query = 0; query < memo->roots.count; query++) {
        const Query *rule = &memo->workload->queries.items[query];
        if (HAS_ID(memo->roots.items[query]) && can_stand_in(memo, rule, memo->roots.items[query]))
            VECTOR_PUSH(&recorders, (Recorder){rule->schedule.interval_ms, query});
    }
    /* Of the rules with one result, the most frequent is read. */
    VECTOR_SORT(&recorders, compare_recorders);
    for (uint32_t i = 0; i < recorders.count; i++) {
        uint32_t query = recorders.items[i].query;
        GroupId stored = without_order(memo, memo->roots.items[query]);
        map_intern(&memo->recorder_by_group, map_key(stored.index, 0, 0, 0), query);
    }
    VECTOR_FREE(&recorders);
}

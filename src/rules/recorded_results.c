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

/* The rule's name takes the place of any that the result had. */
static bool may_have_name(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    Function function = operation->function;
    if (operation->kind == OPERATOR_SCAN || has_metric_name(&memo->ir, operation->extra_keys) ||
        has_metric_name(&memo->ir, memo->groups.computed_labels[group.index]))
        return true;
    bool passes_rows = function == FUNCTION_TOPK || function == FUNCTION_BOTTOMK ||
                       function == FUNCTION_FIRST || function == FUNCTION_LAST;
    if (operation->kind == OPERATOR_AGGREGATE && !passes_rows)
        return operation->grouping == GROUPING_BY && has_metric_name(&memo->ir, operation->keys);
    if (function >= FUNCTION_ADD && function <= FUNCTION_POWER) return false;
    FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index])
        if (may_have_name(memo, memo->inputs.group[input.index])) return true;
    return false;
}

/* A large workload is cut below the operators that join sources, whose inputs must be read. */
static bool reads_only(const Memo *memo, GroupId group, SourceId *source) {
    CandidateId definition = memo->groups.first_candidate[group.index];
    FOR_EACH_INPUT (input, memo, definition)
        if (!reads_only(memo, memo->inputs.group[input.index], source)) return false;
    if (memo->candidates.input_count[definition.index]) return true;
    if (!HAS_ID(*source)) *source = memo->groups.source[group.index];
    return HAS_ID(*source) && SAME_ID(*source, memo->groups.source[group.index]);
}

void add_recorded_results(const RuleRun *run) {
    Memo *memo = run->memo;
    const Deployment *deployment = &memo->workload->deployment;
    /* The one can keep any result already, and the other keeps no series. */
    if (stated_or(deployment->query_time_results_retained, false) ||
        !stated_or(deployment->raw_data_retained, true))
        return;
    for (uint32_t number = 0; number < memo->roots.count; number++) {
        const Query *rule = &memo->workload->queries.items[number];
        GroupId result = memo->roots.items[number];
        if (HAS_ID(result) && rule->is_recorded_as_is && rule->target.error == 0 &&
            runs_on_its_grid(&rule->schedule) && memo->groups.shape[result.index] == SHAPE_VECTOR &&
            may_be_rewritten(memo, result) && !may_have_name(memo, result) &&
            reads_only(memo, result, &NO_ID(SourceId)))
            map_intern(&memo->recorder_by_group, map_key(result.index, 0, 0, 0), number);
    }
}

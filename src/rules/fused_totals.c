/* fused-totals: a total across series of totals over time is one total over the samples.
 *   before: sum by (k) (count_over_time(m[r])), and sum of sums, min of minima, max of maxima
 *   after:  SummaryEstimate[count](SummaryAgg by (k)(m[r]))
 * That takes a state for each group, or one grid for them all, in place of one for each series. */
#include "rules/rule.h"

static bool composes(Function across, Function over_time) {
    if (across == FUNCTION_SUM) return over_time == FUNCTION_SUM || over_time == FUNCTION_COUNT;
    return across == over_time && (across == FUNCTION_MIN || across == FUNCTION_MAX);
}

void add_fused_totals(const RuleRun *run) {
    Memo *memo = run->memo;
    FOR_EACH_ID (GroupId, group, run->group_count) {
        const Operation *across = group_operation(memo, group);
        if (across->kind != OPERATOR_AGGREGATE || across->grouping == GROUPING_SERIES) continue;
        GroupId per_series = group_input(memo, group, 0);
        const Operation *over_time = group_operation(memo, per_series);
        if (over_time->grouping != GROUPING_SERIES ||
            !composes(across->function, over_time->function))
            continue;
        /* The inner function drops the metric name: it must be no key, nor tell series apart. */
        GroupId samples = group_input(memo, per_series, 0);
        SourceId source = memo->groups.source[samples.index];
        if (group_operation(memo, samples)->kind != OPERATOR_TIME_RANGE ||
            !memo->sources.items[source.index].name.index ||
            has_metric_name(&memo->ir, across->keys))
            continue;
        Operation fused = *across;
        fused.function = over_time->function;
        add_states_for(run, group, &fused, samples,
                       EXACT_STATES | (run->approximate[group.index] ? SHARED_SKETCHES : 0));
    }
}

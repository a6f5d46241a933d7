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
        GroupId samples = samples_under_both(memo, group);
        if (!HAS_ID(samples)) continue;
        Operation fused = *group_operation(memo, group);
        Function over_time = group_operation(memo, group_input(memo, group, 0))->function;
        if (!composes(fused.function, over_time)) continue;
        fused.function = over_time;
        add_states_for(run, group, &fused, samples,
                       EXACT_STATES | (run->approximate[group.index] ? SHARED_SKETCHES : 0));
    }
}

/* range-states: exact states for the functions of a series' range that exact-states leaves out.
 *   before: Aggregate[f] per series (m[r])
 *   after:  SummaryEstimate[f](SummaryAgg[family] per series (m[r]))
 * The window rules then apply to them, and quantiles of one range share its sorting. */
#include "rules/rule.h"

void add_range_states(const RuleRun *run) {
    Memo *memo = run->memo;
    bool keeps_raw_data = stated_or(memo->workload->deployment.raw_data_retained, true);
    FOR_EACH_ID (GroupId, group, run->group_count) {
        if (group_operation(memo, group)->grouping != GROUPING_SERIES ||
            !is_summarisable(memo, group))
            continue;
        Operation aggregate = *group_operation(memo, group);
        /* A state of every value is raw data under another name. */
        if (aggregate.function != FUNCTION_QUANTILE || keeps_raw_data)
            add_states_for(run, group, &aggregate, group_input(memo, group, 0), RANGE_STATES);
    }
}

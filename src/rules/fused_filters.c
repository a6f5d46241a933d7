/* fused-filters: an aggregate's value is compared before it is given labels and a row.
 *   before: Filter[> 5](Aggregate[rate] per series (m[r]))
 *   after:  FusedFilter[rate, > 5] per series (m[r])
 * Likewise for an aggregate across series, and for the two as fused-aggregates joins them. */
#include "rules/rule.h"

static bool compares_with_number(const Memo *memo, GroupId group) {
    const Operation *filter = group_operation(memo, group);
    return filter->kind == OPERATOR_FILTER && !group_is_relational(memo, group) &&
           term_of(&memo->ir, filter->predicate)->traits & TERM_READS_VALUE &&
           memo->candidates.input_count[memo->groups.first_candidate[group.index].index] == 1;
}

/* A function over time drops the metric name, and series that then clash fail the query even if
 * they would not pass. */
static bool gives_one_value_per_group(const Memo *memo, GroupId group) {
    const Operation *aggregate = group_operation(memo, group);
    if (aggregate->kind != OPERATOR_AGGREGATE || !may_be_rewritten(memo, group) ||
        memo->candidates.input_count[memo->groups.first_candidate[group.index].index] != 1)
        return false;
    if (aggregate->grouping == GROUPING_SERIES)
        return is_range_of_one_metric(memo, group_input(memo, group, 0));
    return aggregate_has_one_value(aggregate->function);
}

void add_fused_filters(const RuleRun *run) {
    Memo *memo = run->memo;
    FOR_EACH_ID (GroupId, group, run->group_count) {
        if (!compares_with_number(memo, group) ||
            !gives_one_value_per_group(memo, group_input(memo, group, 0)))
            continue;
        FOR_EACH_CANDIDATE (candidate, memo, group_input(memo, group, 0)) {
            Operation fused = *candidate_operation(memo, candidate);
            if (fused.kind != OPERATOR_AGGREGATE && fused.kind != OPERATOR_FUSED_AGGREGATE)
                continue;
            fused.kind = OPERATOR_FUSED_FILTER;
            fused.predicate = group_operation(memo, group)->predicate;
            memo_add_candidate(memo, group,
                               expression_over(memo, fused, candidate_input(memo, candidate, 0)),
                               (SummaryId){0}, run->rule);
        }
    }
}

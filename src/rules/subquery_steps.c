/* subquery-steps: a subquery's steps lie on the epoch, so they are one stream for every reader.
 *   before: Subquery[r:s] offset o (x)
 *   after:  TimeRange[r](TimeShift[o](Steps[s](x)))
 * Subqueries of different ranges then share steps. The window rules apply to the stream as they do
 * to a scan, so that a step is evaluated when its time comes, and folded into a chain. */
#include "rules/rule.h"

void add_subquery_steps(const RuleRun *run) {
    Memo *memo = run->memo;
    FOR_EACH_ID (GroupId, group, run->group_count) {
        const Operation *subquery = group_operation(memo, group);
        if (subquery->kind != OPERATOR_SUBQUERY || !may_be_rewritten(memo, group) ||
            memo->groups.traits[group.index] & TRAIT_UNKEEPABLE)
            continue;
        Operation steps = {.kind = OPERATOR_STEPS, .step_ms = subquery->step_ms},
                  shift = {.kind = OPERATOR_TIME_SHIFT, .offset_ms = subquery->offset_ms},
                  range = {.kind = OPERATOR_TIME_RANGE, .range_ms = subquery->range_ms};
        GroupId stream = memo_add_group(
            memo, expression_over(memo, steps, group_input(memo, group, 0)), NULL, run->rule);
        if (shift.offset_ms)
            stream = memo_add_group(memo, expression_over(memo, shift, stream), NULL, run->rule);
        memo_add_candidate(memo, group, expression_over(memo, range, stream), (SummaryId){0},
                           run->rule);
    }
}

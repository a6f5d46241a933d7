/* fused-aggregates: each series' result goes straight into its group, and never becomes a row.
 *   before: Aggregate[sum] by (k) (Aggregate[rate] per series (m[r]))
 *   after:  FusedAggregate[sum, rate] by (k) (m[r]) */
#include "rules/rule.h"

/* These take one value at a time. */
static bool accumulates(Function across) {
    return across == FUNCTION_SUM || across == FUNCTION_COUNT || across == FUNCTION_MIN ||
           across == FUNCTION_MAX || across == FUNCTION_AVG;
}

void add_fused_aggregates(const RuleRun *run) {
    Memo *memo = run->memo;
    FOR_EACH_ID (GroupId, group, run->group_count) {
        GroupId samples = samples_under_both(memo, group);
        if (!HAS_ID(samples)) continue;
        Operation fused = *group_operation(memo, group);
        const Operation *over_time = group_operation(memo, group_input(memo, group, 0));
        if (!accumulates(fused.function) || !SAME_ID(over_time->arguments, EMPTY_LIST)) continue;
        fused.kind = OPERATOR_FUSED_AGGREGATE;
        fused.value = ir_call(&memo->ir, over_time->function, &fused.arguments, 0);
        memo_add_candidate(memo, group, expression_over(memo, fused, samples), (SummaryId){0},
                           run->rule);
    }
}

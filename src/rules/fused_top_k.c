/* fused-top-k: rank sums or counts in one heap sketch, with no state for each item.
 *   before: Aggregate[topk](Aggregate[sum or count, by item](x))
 *   after:  SummaryEstimate[topk](SummaryAgg[heap sketch, keyed by item](x))
 * The ranking's own keys must be found in x with the values that they have in the sums. */
#include "rules/rule.h"

static bool can_fuse(Memo *memo, const Operation *ranking, const Operation *totals) {
    if (totals->kind != OPERATOR_AGGREGATE ||
        (totals->function != FUNCTION_SUM && totals->function != FUNCTION_COUNT) ||
        ranking->grouping != GROUPING_BY)
        return false;
    Ir *ir = &memo->ir;
    if (totals->grouping == GROUPING_BY) return set_is_subset(ir, ranking->keys, totals->keys);
    return SAME_ID(set_difference(ir, ranking->keys, totals->keys), ranking->keys) &&
           !has_metric_name(ir, ranking->keys);
}

void add_fused_top_k(const RuleRun *run) {
    Memo *memo = run->memo;
    FOR_EACH_ID (GroupId, group, run->group_count) {
        const Operation *ranking = group_operation(memo, group);
        if (ranking->function != FUNCTION_TOPK || !run->approximate[group.index] ||
            !is_summarisable(memo, group))
            continue;
        GroupId ranked = group_input(memo, group, 0);
        const Operation *totals = group_operation(memo, ranked);
        if (!can_fuse(memo, ranking, totals) || !may_be_rewritten(memo, ranked)) continue;

        Operation top = *ranking, build = operation_grouped_like(ranking, OPERATOR_SUMMARY_BUILD);
        build.function = totals->function == FUNCTION_COUNT ? FUNCTION_COUNT : FUNCTION_NONE;
        build.item_grouping = totals->grouping;
        build.extra_keys = totals->keys;
        build.value = totals->value;
        for (build.family = 1; family_of(build.family); build.family++) {
            if (!family_answer(family_of(build.family), FUNCTION_TOPK)) continue;
            GroupId state = add_state(run, build, group_input(memo, ranked, 0));
            add_readout(run, group, &top, &state, 1);
        }
    }
}

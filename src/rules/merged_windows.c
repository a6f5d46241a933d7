/* merged-windows: a chain takes in the windows of a narrower one as they close, and reads no row.
 *   before: SummaryTumblingWindowChain[1h](scan)
 *   after:  SummaryTumblingWindowChain[1h](SummaryTumblingWindowChain[1m](scan))
 * It relates the chains that the other window rules chose. */
#include "rules/ranges.h"

static void merge_from(const RuleRun *run, GroupId wide, GroupId narrow) {
    Memo *memo = run->memo;
    Expression merged = candidate_expression(memo, memo->groups.first_candidate[wide.index]);
    GroupId rows = merged.inputs[0];
    merged.inputs[0] = narrow;
    FOR_EACH_CANDIDATE (candidate, memo, wide) {
        if (!SAME_ID(candidate_input(memo, candidate, 0), rows)) break;
        memo_add_candidate(memo, wide, merged, memo->candidates.summary[candidate.index],
                           run->rule);
    }
}

static void merge_cluster(const RuleRun *run, const Member *members, uint32_t count) {
    for (const Member *wide = members; wide < members + count; wide++)
        for (const Member *narrow = members; narrow < members + count; narrow++)
            if (wide != narrow && group_operation(run->memo, wide->group)->step_ms %
                                          group_operation(run->memo, narrow->group)->step_ms ==
                                      0)
                merge_from(run, wide->group, narrow->group);
}

void add_merged_windows(const RuleRun *run) {
    Memo *memo = run->memo;
    Clusters clusters = {0};
    for (GroupId group = {run->group_count}; group.index < memo->groups.count; group.index++) {
        Operation chain = *group_operation(memo, group);
        if (chain.kind != OPERATOR_WINDOW_CHAIN || chain_is_running(&chain) ||
            !windows_are_final(memo, group))
            continue;
        chain.step_ms = 0;
        clusters_add(
            &clusters,
            map_key(ir_operation(&memo->ir, chain).index, group_input(memo, group, 0).index, 0, 0),
            group, EMPTY_LIST);
    }
    clusters_apply(&clusters, run, merge_cluster);
}

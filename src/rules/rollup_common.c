/* common-groups: aggregates of different selections read one finer group, over a selection that
 * covers them all.
 *   before: sum(rate(m{code=~"5.."}[5m])), beside sum by (job) (rate(m{code!="200"}[5m]))
 *   after:  each from a filter of sum by (code, job) (rate(m[5m])), which no query asked for */
#include "rules/rollup.h"

#include "memo/value_bound.h"

#include <math.h>

static bool combines_by_keys(Memo *memo, GroupId group, Kinship *kinship) {
    if (group_operation(memo, group)->grouping != GROUPING_BY || !combines(memo, group) ||
        !may_be_rewritten(memo, group))
        return false;
    *kinship = aggregate_kinship(memo, group);
    return true;
}

/* Without counts for its keys, a group is taken to have a row for each series. That can still be
 * fewer than a range or a table holds. */
static bool may_shrink(const Memo *memo, GroupId rows, TermId keys) {
    return memo->groups.shape[rows.index] != SHAPE_VECTOR ||
           isfinite(key_combination_bound(memo, rows, keys));
}

static void fuse_like(const RuleRun *run, GroupId common, GroupId model) {
    Memo *memo = run->memo;
    FOR_EACH_CANDIDATE (candidate, memo, model) {
        Operation fused = *candidate_operation(memo, candidate);
        if (fused.kind != OPERATOR_FUSED_AGGREGATE) continue;
        fused.keys = group_operation(memo, common)->keys;
        GroupId samples = samples_under_both(memo, common);
        if (HAS_ID(samples))
            add_new_candidates(run, common, expression_over(memo, fused, samples), NULL);
        return;
    }
}

static void read_common_group(const RuleRun *run, const Member *members, uint32_t count) {
    Memo *memo = run->memo;
    Member common = {.selection = selection_of_all(&memo->ir, members, count)};
    Operation finest = *group_operation(memo, members[0].group);
    finest.keys = keys_of_all(memo, members, count, common.selection);
    GroupId rows = group_input(memo, members[0].group, 0);
    if (!may_shrink(memo, rows, finest.keys)) return;
    rows = add_reselected(run, rows, members[0].selection, common.selection);
    SummaryList sizes = listed_summaries(memo, finest.family);
    common.group = memo_add_group(memo, expression_over(memo, finest, rows), &sizes, run->rule);
    fuse_like(run, common.group, members[0].group);
    for (const Member *member = members; member < members + count; member++)
        if (can_roll_up(memo, *member, common) && has_room(run, member->group))
            add_rollup(run, *member, common, &sizes);
    VECTOR_FREE(&sizes);
}

static void find_common_groups(const RuleRun *run, const Member *members, uint32_t count) {
    apply_to_overlapping(run, members, count, read_common_group);
}

void add_common_groups(const RuleRun *run) {
    apply_to_contemporaries(run, combines_by_keys, find_common_groups);
}

/* top-k-reuse: a smaller ranking reads the largest one over the same input and keys.
 *   before: topk(5, x), beside topk(10, x)
 *   after:  topk(5, topk(10, x)) */
#include "rules/rule.h"

#include <math.h>

static double rows_kept(const Memo *memo, GroupId ranking) {
    double k;
    CHECK(operation_literal(&memo->ir, group_operation(memo, ranking), 0, &k));
    return floor(k);
}

static void read_the_largest(const RuleRun *run, const Member *members, uint32_t count) {
    Memo *memo = run->memo;
    GroupId largest = members[0].group;
    for (uint32_t i = 1; i < count; i++)
        if (rows_kept(memo, members[i].group) > rows_kept(memo, largest))
            largest = members[i].group;
    for (uint32_t i = 0; i < count; i++) {
        GroupId group = members[i].group;
        if (rows_kept(memo, group) < rows_kept(memo, largest))
            memo_add_candidates(memo, group,
                                expression_over(memo, *group_operation(memo, group), largest), NULL,
                                run->rule);
    }
}

void add_top_k_reuse(const RuleRun *run) {
    const Memo *memo = run->memo;
    Clusters clusters = {0};
    FOR_EACH_ID (GroupId, group, run->group_count) {
        const Operation *ranking = group_operation(memo, group);
        if ((ranking->function == FUNCTION_TOPK || ranking->function == FUNCTION_BOTTOMK) &&
            is_summarisable(memo, group))
            clusters_add(&clusters,
                         map_key(ranking->function, ranking->grouping, ranking->keys.index,
                                 group_input(memo, group, 0).index),
                         group, EMPTY_LIST);
    }
    clusters_apply(&clusters, run, read_the_largest);
}

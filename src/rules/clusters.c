#include "rules/rule.h"

void clusters_add(Clusters *clusters, Hash key, GroupId group, TermId selection) {
    uint32_t cluster = map_intern(&clusters->cluster_by_key, key, clusters->cluster_by_key.count);
    VECTOR_PUSH(&clusters->members, (Member){group, cluster, selection});
}

static void apply_to_sizes(Clusters *clusters, const RuleRun *run, ClusterRule rule,
                           uint32_t fewest, uint32_t most) {
    uint32_t cluster_count = clusters->cluster_by_key.count, count = clusters->members.count;
    map_free(&clusters->cluster_by_key);
    if (!count) return;

    /* A counting sort, after which end[c] is where cluster c ends. */
    uint32_t *end = ALLOCATE(uint32_t, cluster_count + 1);
    for (uint32_t i = 0; i < count; i++) end[clusters->members.items[i].cluster + 1]++;
    for (uint32_t cluster = 0; cluster < cluster_count; cluster++) end[cluster + 1] += end[cluster];
    Member *sorted = ALLOCATE(Member, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[end[clusters->members.items[i].cluster]++] = clusters->members.items[i];
    VECTOR_FREE(&clusters->members);

    for (uint32_t cluster = 0, start = 0; cluster < cluster_count; start = end[cluster++]) {
        uint32_t size = end[cluster] - start;
        if (size >= fewest && size <= most) rule(run, sorted + start, size);
    }
    free(sorted);
    free(end);
}

void clusters_apply(Clusters *clusters, const RuleRun *run, ClusterRule rule) {
    apply_to_sizes(clusters, run, rule, 1, UINT32_MAX);
}

void clusters_apply_to_several(Clusters *clusters, const RuleRun *run, ClusterRule rule,
                               uint32_t most) {
    apply_to_sizes(clusters, run, rule, 2, most);
}

/* Exact-only groups, for showing the memo. Stage 3 enforces the same for each path on its own,
 * through the accuracy that it attaches to every execution. */
#include "rules/demands.h"

#include "memo/contract.h"

#include <math.h>

typedef struct {
    GroupId group;
    MetricSet metrics; /* that every path so far carries */
    bool reduced;      /* some path leads through a reduction */
} Reached;

typedef struct {
    VECTOR(Reached) reached;
    Map by_group;
    IndexVector pending;
} Reach;

static void reach_group(Reach *reach, Reached arrival) {
    uint32_t at =
        map_intern(&reach->by_group, map_key(arrival.group.index, 0, 0, 0), reach->reached.count);
    if (at == reach->reached.count) {
        VECTOR_PUSH(&reach->reached, arrival);
    } else {
        Reached *known = &reach->reached.items[at];
        if (!(known->metrics & ~arrival.metrics) && known->reduced >= arrival.reduced) return;
        known->metrics &= arrival.metrics;
        known->reduced |= arrival.reduced;
    }
    VECTOR_PUSH(&reach->pending, at);
}

/* Whether the query cannot say how often a value of this group may fail, and every sketch that
 * others keep alive in it can. */
static bool lacks_a_count(const Memo *memo, const Target *target, GroupId root, Reached at) {
    bool covered = !at.reduced &&
                   isfinite(target_values_covered(target, memo->groups.value_bound[root.index]));
    if (target->any_failure_probability || covered) return false;
    bool has_readout = false;
    FOR_EACH_CANDIDATE (candidate, memo, at.group) {
        if (!candidate_is_alive(memo, candidate) || !candidate_reads_sketch(memo, candidate))
            continue;
        GroupId state = candidate_input(memo, candidate, 0);
        if (candidate_answer(memo, candidate)->certain ||
            isfinite(memo->groups.value_bound[state.index]))
            return false;
        has_readout = true;
    }
    return has_readout;
}

static void reach_inputs(const Memo *memo, Reach *reach, Reached at, CandidateId candidate) {
    for (uint32_t i = 0; i < memo->candidates.input_count[candidate.index]; i++) {
        Reached below = {candidate_input(memo, candidate, i), 0, at.reduced};
        for (Metric metric = 1; metric < METRIC_COUNT; metric++) {
            if (!(at.metrics & METRIC_BIT(metric))) continue;
            Contract contract = contract_of(memo, candidate, metric);
            below.reduced |= contract.reduces;
            /* Merging sketches keeps their guarantee. */
            const Family *family = group_family(memo, below.group);
            if (contract.carries[i] || (family && family_is_sketch(family)))
                below.metrics |= METRIC_BIT(metric);
        }
        reach_group(reach, below);
    }
}

void find_exact_only_groups(const Memo *memo, uint32_t query, IntegerVector *groups) {
    groups->count = 0;
    GroupId root = memo->roots.items[query];
    if (!HAS_ID(root) || !memo->enforces_targets) return;
    const Target *target = &memo->workload->queries.items[query].target;
    Reach reach = {0};
    reach_group(&reach, (Reached){root, target->error > 0 ? target_metrics(target) : 0, false});
    while (reach.pending.count) {
        Reached *at = &reach.reached.items[VECTOR_POP(&reach.pending)];
        if (lacks_a_count(memo, target, root, *at)) at->metrics = 0;
        Reached from = *at;
        FOR_EACH_CANDIDATE (candidate, memo, from.group)
            if (candidate_is_alive(memo, candidate)) reach_inputs(memo, &reach, from, candidate);
    }
    for (uint32_t i = 0; i < reach.reached.count; i++)
        if (!reach.reached.items[i].metrics)
            VECTOR_PUSH(groups, reach.reached.items[i].group.index);
    integers_make_set(groups);
    VECTOR_FREE(&reach.reached);
    VECTOR_FREE(&reach.pending);
    map_free(&reach.by_group);
}

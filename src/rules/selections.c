#include "rules/selections.h"

#include "memo/value_bound.h"

#include <math.h>

/* ---- Groups that are wanted at the same moments ---- */

/* Where results can be kept, all schedules on known grids may read the same ones. */
static Hash moments_of(const Memo *memo, const Schedule *schedule) {
    bool meet = schedule_grid_ms(schedule) > 0 &&
                stated_or(memo->workload->deployment.query_time_results_retained, false);
    return meet ? (Hash){0} : schedule_hash(schedule);
}

/* Each query's number in the low half, below that of its moments; sorted. */
static IntegerVector queries_by_moments(const Memo *memo) {
    IntegerVector queries = {0};
    Map numbers = {0};
    for (uint32_t query = 0; query < memo->roots.count; query++) {
        if (!HAS_ID(memo->roots.items[query])) continue;
        Hash moments = moments_of(memo, &memo->workload->queries.items[query].schedule);
        int64_t number = 1 + map_intern(&numbers, moments, numbers.count);
        VECTOR_PUSH(&queries, number << 32 | query);
    }
    map_free(&numbers);
    integers_make_set(&queries);
    return queries;
}

void apply_to_contemporaries(const RuleRun *run, bool (*kinship_of)(Memo *, GroupId, Kinship *),
                             ClusterRule rule) {
    Memo *memo = run->memo;
    IntegerVector queries = queries_by_moments(memo);
    uint32_t *last_met_at = ALLOCATE(uint32_t, memo->groups.count);
    uint32_t *kinship_at = ALLOCATE(uint32_t, memo->groups.count);
    VECTOR(Kinship) kinships = {0};
    Clusters clusters = {0};
    GroupList pending = {0};
    for (uint32_t i = 0; i < queries.count; i++) {
        uint32_t moments = (uint32_t)(queries.items[i] >> 32);
        VECTOR_PUSH(&pending, memo->roots.items[(uint32_t)queries.items[i]]);
        while (pending.count) {
            GroupId group = VECTOR_POP(&pending);
            uint32_t before = last_met_at[group.index];
            if (before == moments) continue;
            last_met_at[group.index] = moments;
            FOR_EACH_CANDIDATE (candidate, memo, group)
                FOR_EACH_INPUT (input, memo, candidate)
                    if (last_met_at[memo->inputs.group[input.index].index] != moments)
                        VECTOR_PUSH(&pending, memo->inputs.group[input.index]);
            Kinship kinship = {0};
            if (!before) {
                bool related = kinship_of(memo, group, &kinship);
                kinship_at[group.index] = related ? kinships.count : NO_INDEX;
                if (related) VECTOR_PUSH(&kinships, kinship);
            }
            if (kinship_at[group.index] == NO_INDEX) continue;
            kinship = kinships.items[kinship_at[group.index]];
            if (kinship.at_any_moment && before) continue;
            Hash key = kinship.coverage.definition;
            key.low ^= kinship.at_any_moment ? 0 : moments * UINT64_C(0x9E3779B97F4A7C15);
            clusters_add(&clusters, key, group, kinship.coverage.selection);
        }
    }
    VECTOR_FREE(&pending);
    VECTOR_FREE(&kinships);
    free(kinship_at);
    free(last_met_at);
    VECTOR_FREE(&queries);
    clusters_apply_to_several(&clusters, run, rule, UINT32_MAX);
}

/* ---- Selections that overlap ---- */

static Hash hash_of_equalities(const Ir *ir, TermId selection) {
    Hash hash = {0};
    for (uint32_t i = 0; i < term_count(ir, selection); i++)
        if (test_is_equality(ir, term_child(ir, selection, i)))
            hash = hash_combine(hash, term_of(ir, term_child(ir, selection, i))->hash);
    return hash;
}

static TermId widest_covering(SelectionIndex *index, const Member *members, TermId selection) {
    const IndexVector *found = selection_index_find(index, selection);
    for (uint32_t i = 0; i < found->count; i++)
        if (selection_implies(index->ir, selection, members[found->items[i]].selection))
            selection = members[found->items[i]].selection;
    return selection;
}

TermId selection_of_all(Ir *ir, const Member *members, uint32_t count) {
    TermId all = members[0].selection;
    for (uint32_t i = 1; i < count; i++) all = selection_covering(ir, all, members[i].selection);
    return all;
}

/* Twenty values of a label that is assumed to have ten would seem to overlap. So equalities are
 * given up only on labels whose values have been counted. */
static bool widens_only_counted_labels(Memo *memo, const Member *members, uint32_t count) {
    Ir *ir = &memo->ir;
    TermId all = selection_of_all(ir, members, count);
    for (const Member *member = members; member < members + count; member++) {
        for (uint32_t i = 0; i < term_count(ir, member->selection); i++) {
            TermId test = term_child(ir, member->selection, i);
            if (test_is_equality(ir, test) && !set_contains(ir, all, test) &&
                isinf(label_value_bound(memo, member->group, test_label(ir, test))))
                return false;
        }
    }
    return true;
}

void apply_to_overlapping(const RuleRun *run, const Member *members, uint32_t count,
                          ClusterRule rule) {
    const Ir *ir = &run->memo->ir;
    uint32_t most_members = count;
    if (widens_only_counted_labels(run->memo, members, count)) {
        rule(run, members, count);
        if (--most_members < 2) return;
    }
    Clusters parts = {0};
    SelectionIndex index = selection_index_new(ir, members, count, MOST_COMPARED);
    for (const Member *member = members; member < members + count; member++) {
        TermId widest = widest_covering(&index, members, member->selection);
        clusters_add(&parts, term_of(ir, widest)->hash, member->group, member->selection);
        clusters_add(&parts, HASH_WORDS(HASH_PARTS(hash_of_equalities(ir, member->selection)), 1),
                     member->group, member->selection);
    }
    selection_index_free(&index);
    clusters_apply_to_several(&parts, run, rule, most_members);
}

/* ---- Adding to the memo ---- */

/* Only a candidate that works on its own selection carries over: no filter of a wider one. */
static bool can_be_reselected(const Memo *memo, CandidateId candidate) {
    return candidate_operation(memo, candidate)->kind != OPERATOR_FILTER;
}

GroupId add_reselected(const RuleRun *run, GroupId group, TermId from, TermId to) {
    if (SAME_ID(from, to)) return group;
    Memo *memo = run->memo;
    Ir *ir = &memo->ir;
    if (group_operation(memo, group)->kind == OPERATOR_SCAN) {
        Operation scan = *group_operation(memo, group);
        scan.predicate = set_union(ir, set_difference(ir, scan.predicate, from), to);
        return memo_add_group(memo, (Expression){.operation = ir_operation(ir, scan)}, NULL,
                              run->rule);
    }
    GroupId copy = NO_ID(GroupId);
    FOR_EACH_CANDIDATE (candidate, memo, group) {
        if (!can_be_reselected(memo, candidate)) continue;
        Expression expression = candidate_expression(memo, candidate);
        for (uint32_t i = 0; i < expression.input_count; i++)
            expression.inputs[i] = add_reselected(run, expression.inputs[i], from, to);
        SummaryId summary = memo->candidates.summary[candidate.index];
        if (HAS_ID(copy)) {
            CandidateId added = memo_add_candidate(memo, copy, expression, summary, run->rule);
            memo->candidates.level[added.index] = memo->candidates.level[candidate.index];
            continue;
        }
        uint32_t known = memo->groups.count;
        copy = memo_add_group(memo, expression, &(SummaryList){.items = &summary, .count = 1},
                              run->rule);
        if (copy.index < known) break;
    }
    return copy;
}

bool has_room(const RuleRun *run, GroupId group) {
    const Memo *memo = run->memo;
    SummaryId one_size = memo->candidates.summary[memo->groups.first_candidate[group.index].index];
    uint32_t added = 0;
    FOR_EACH_CANDIDATE (candidate, memo, group)
        added += memo->candidates.rule[candidate.index] == run->rule &&
                 SAME_ID(memo->candidates.summary[candidate.index], one_size);
    return added < MOST_WIDER_READS;
}

void add_new_candidates(const RuleRun *run, GroupId group, Expression expression,
                        const SummaryList *sizes) {
    Memo *memo = run->memo;
    FOR_EACH_CANDIDATE (candidate, memo, group)
        if (SAME_ID(memo->candidates.operation[candidate.index], expression.operation) &&
            SAME_ID(candidate_input(memo, candidate, 0), expression.inputs[0]))
            return;
    memo_add_candidates(memo, group, expression, sizes, run->rule);
}

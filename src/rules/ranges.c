#include "rules/ranges.h"

#include "base/duration.h"
#include "memo/late_rows.h"
#include "rules/grids.h"

static bool find_range(const Memo *memo, GroupId group, RangedState *state) {
    const Operation *build = group_operation(memo, group);
    if (build->kind != OPERATOR_SUMMARY_BUILD ||
        operation_term_traits(&memo->ir, build) & TERM_VARIES)
        return false;
    GroupId range = group_input(memo, group, 0);
    const Operation *taken = group_operation(memo, range);
    int64_t between_ms = taken->kind == OPERATOR_FILTER ? taken->range_ms : 0;
    if (between_ms) {
        range = group_input(memo, range, 0);
        taken = group_operation(memo, range);
    }
    /* A subquery is a range once subquery-steps has made it one. */
    CandidateId taking = taken->kind == OPERATOR_SUBQUERY
                             ? memo->groups.last_candidate[range.index]
                             : memo->groups.first_candidate[range.index];
    taken = candidate_operation(memo, taking);
    if (taken->kind != OPERATOR_TIME_RANGE || taken->flags & FLAG_LATEST) return false;
    *state = (RangedState){.group = group, .build = *build, .range = *taken};
    state->holds_both_ends = between_ms > 0;
    if (between_ms) state->range.range_ms = between_ms;
    state->rows = state->shifted_rows = candidate_input(memo, taking, 0);
    if (group_operation(memo, state->rows)->kind != OPERATOR_TIME_SHIFT) return true;
    state->shift = *group_operation(memo, state->rows);
    state->rows = group_input(memo, state->rows, 0);
    return state->shift.anchor != ANCHOR_START && state->shift.anchor != ANCHOR_END &&
           state->shift.offset_ms >= 0;
}

static SummaryList surviving_sizes(const Memo *memo, const Member *members, uint32_t count) {
    IntegerVector ids = {0};
    for (uint32_t i = 0; i < count; i++)
        FOR_EACH_CANDIDATE (candidate, memo, members[i].group)
            if (candidate_is_alive(memo, candidate) &&
                memo->candidates.summary[candidate.index].index)
                VECTOR_PUSH(&ids, memo->candidates.summary[candidate.index].index);
    integers_make_set(&ids);
    SummaryList sizes = {0};
    for (uint32_t i = 0; i < ids.count; i++)
        VECTOR_PUSH(&sizes, (SummaryId){(uint32_t)ids.items[i]});
    VECTOR_FREE(&ids);
    return sizes;
}

typedef struct {
    RuleRun run; /* first, so that a cluster's callback can find the rule */
    RangeRule rule;
} RangeRun;

static void apply_to_cluster(const RuleRun *run, const Member *members, uint32_t count) {
    SummaryList sizes = surviving_sizes(run->memo, members, count);
    RangedState *states = ALLOCATE(RangedState, count);
    for (uint32_t i = 0; i < count; i++) {
        CHECK(find_range(run->memo, members[i].group, &states[i]));
        states[i].sizes = &sizes;
    }
    ((const RangeRun *)run)->rule(run, states, count);
    free(states);
    VECTOR_FREE(&sizes);
}

void apply_to_ranged_states(const RuleRun *run, RangeRule rule) {
    const Memo *memo = run->memo;
    Clusters clusters = {0};
    FOR_EACH_ID (GroupId, group, run->group_count) {
        RangedState state;
        if (!find_range(memo, group, &state) || !group_is_alive(memo, group)) continue;
        OperationId build =
            memo->candidates.operation[memo->groups.first_candidate[group.index].index];
        clusters_add(&clusters, map_key(build.index, state.rows.index, state.range.flags, 0), group,
                     EMPTY_LIST);
    }
    RangeRun ranged = {*run, rule};
    clusters_apply(&clusters, &ranged.run, apply_to_cluster);
}

int64_t widest_tile(const RangedState *state) {
    if (state->holds_both_ends) return 0;
    return greatest_common_divisor(state->range.range_ms,
                                   state->shift.offset_ms + state->shift.anchor_ms);
}

static GroupId add_over(const RuleRun *run, Operation operation, GroupId input,
                        const SummaryList *sizes) {
    return memo_add_group(run->memo, expression_over(run->memo, operation, input), sizes,
                          run->rule);
}

bool windows_are_final(const Memo *memo, GroupId states) {
    return facts_are_ingesting(&memo->workload->facts) && !rows_can_be_late(memo, states);
}

GroupId add_chain(const RuleRun *run, const RangedState *state, int64_t width_ms) {
    Operation chain = state->build;
    chain.kind = OPERATOR_WINDOW_CHAIN;
    chain.step_ms = width_ms;
    chain.flags = state->range.flags & FLAG_CLOSED_START;
    return add_over(run, chain, state->rows, state->sizes);
}

GroupId add_taken(const RuleRun *run, const RangedState *state, Operation taken, GroupId chain) {
    Operation shift = state->shift;
    shift.flags |= taken.flags & FLAG_ANY_PHASE;
    if (shift.kind == OPERATOR_TIME_SHIFT) chain = add_over(run, shift, chain, state->sizes);
    return add_over(run, taken, chain, state->sizes);
}

GroupId add_windows(const RuleRun *run, const RangedState *state, Operation taken,
                    int64_t width_ms) {
    return add_taken(run, state, taken, add_chain(run, state, width_ms));
}

Operation range_end(const RangedState *state, int64_t width_ms, bool oldest) {
    return (Operation){.kind = OPERATOR_RANGE_END,
                       .range_ms = oldest ? state->range.range_ms : 0,
                       .step_ms = width_ms,
                       .flags = (state->range.flags & FLAG_CLOSED_START) |
                                (oldest ? FLAG_OLDEST_END : 0)};
}

GroupId add_end_state(const RuleRun *run, const RangedState *state, int64_t width_ms, bool oldest) {
    Operation end = range_end(state, width_ms, oldest);
    if (oldest && state->holds_both_ends) end.flags |= FLAG_CLOSED_BOTH;
    GroupId rows = add_over(run, end, state->shifted_rows, NULL);
    return add_over(run, state->build, rows, state->sizes);
}

void add_merge(const RuleRun *run, const RangedState *state, GroupId group, const GroupId *parts,
               uint32_t count) {
    Memo *memo = run->memo;
    Expression merge = {ir_operation(&memo->ir, merge_into(&state->build)), count, {{0}}};
    memcpy(merge.inputs, parts, count * sizeof *parts);
    memo_add_candidates(memo, group, merge, state->sizes, run->rule);
    for (uint32_t i = 0; i < count; i++) pass_grids_on(memo, group, parts[i]);
}

/* chains: a state over a range merges the states of the tumbling windows that tile it.
 *   before: SummaryAgg(TimeRange[r](TimeShift[o](scan)))
 *   after:  SummaryMerge(TimeRange[r](TimeShift[o](SummaryTumblingWindowChain[w](scan))))
 * A chain knows no range, so one serves every range and offset that its width divides. The widths
 * are gcd(grid, r, o) for each reader with a known grid, and the common divisors of those.
 *
 * An instant selector must see stale markers, which no state records. A fixed `@` time reads the
 * chains that others call for, and start() and end() read none. Windows are closed on the same
 * side as the range. */
#include "rules/rule.h"

#include "base/duration.h"
#include "rules/grids.h"

typedef struct {
    Operation range, shift; /* the shift is zeroed where there is none */
    GroupId rows;
} Window;

static bool find_window(const Memo *memo, GroupId state, Window *window) {
    const Operation *build = group_operation(memo, state);
    if (build->kind != OPERATOR_SUMMARY_BUILD ||
        operation_term_traits(&memo->ir, build) & TERM_VARIES)
        return false;
    GroupId range = group_input(memo, state, 0);
    *window = (Window){.range = *group_operation(memo, range)};
    if (window->range.kind != OPERATOR_TIME_RANGE || window->range.flags & FLAG_LATEST)
        return false;
    window->rows = group_input(memo, range, 0);
    if (group_operation(memo, window->rows)->kind != OPERATOR_TIME_SHIFT) return true;
    window->shift = *group_operation(memo, window->rows);
    window->rows = group_input(memo, window->rows, 0);
    return window->shift.anchor != ANCHOR_START && window->shift.anchor != ANCHOR_END &&
           window->shift.offset_ms >= 0;
}

/* The widest windows that tile this range, wherever it lies. */
static int64_t widest_tile(const Window *window) {
    return greatest_common_divisor(window->range.range_ms,
                                   window->shift.offset_ms + window->shift.anchor_ms);
}

/* Keeps `widths` closed under gcd. */
static void add_width(IntegerVector *widths, int64_t width) {
    uint32_t known = widths->count;
    for (uint32_t i = 0; i < known; i++)
        if (widths->items[i] == width) return;
    for (uint32_t i = 0; i < known; i++) {
        int64_t common = greatest_common_divisor(width, widths->items[i]);
        VECTOR_PUSH(widths, common);
    }
    VECTOR_PUSH(widths, width);
    integers_make_set(widths);
}

static IntegerVector find_widths(const Memo *memo, const Member *members, uint32_t count) {
    IntegerVector widths = {0};
    const GridTable *grids = &memo->grids;
    for (uint32_t i = 0; i < count; i++) {
        Window window;
        CHECK(find_window(memo, members[i].group, &window));
        for (uint32_t grid = memo->groups.first_grid[members[i].group.index]; grid != NO_INDEX;
             grid = grids->next[grid])
            if (grids->width_ms[grid] > 0)
                add_width(&widths,
                          greatest_common_divisor(grids->width_ms[grid], widest_tile(&window)));
    }
    return widths;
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

static void add_merge(const RuleRun *run, GroupId state, const Window *window, int64_t width,
                      const SummaryList *sizes) {
    Memo *memo = run->memo;
    Operation build = *group_operation(memo, state), chain = build;
    chain.kind = OPERATOR_WINDOW_CHAIN;
    chain.step_ms = width;
    chain.flags = window->range.flags & FLAG_CLOSED_START;
    GroupId windows =
        memo_add_group(memo, expression_over(memo, chain, window->rows), sizes, run->rule);
    if (window->shift.kind == OPERATOR_TIME_SHIFT)
        windows =
            memo_add_group(memo, expression_over(memo, window->shift, windows), sizes, run->rule);
    windows = memo_add_group(memo, expression_over(memo, window->range, windows), sizes, run->rule);
    memo_add_candidates(memo, state, expression_over(memo, merge_into(&build), windows), sizes,
                        run->rule);
    pass_grids_on(memo, state, windows);
}

static void chain_cluster(const RuleRun *run, const Member *members, uint32_t count) {
    IntegerVector widths = find_widths(run->memo, members, count);
    if (!widths.count) return;
    SummaryList sizes = surviving_sizes(run->memo, members, count);
    for (uint32_t i = 0; i < count; i++) {
        Window window;
        CHECK(find_window(run->memo, members[i].group, &window));
        for (uint32_t j = widths.count; j-- > 0;)
            if (widest_tile(&window) % widths.items[j] == 0)
                add_merge(run, members[i].group, &window, widths.items[j], &sizes);
    }
    VECTOR_FREE(&sizes);
    VECTOR_FREE(&widths);
}

void add_chains(const RuleRun *run) {
    const Memo *memo = run->memo;
    Clusters clusters = {0};
    FOR_EACH_ID (GroupId, state, run->group_count) {
        Window window;
        if (!find_window(memo, state, &window) || !group_is_alive(memo, state)) continue;
        OperationId build =
            memo->candidates.operation[memo->groups.first_candidate[state.index].index];
        clusters_add(&clusters, map_key(build.index, window.rows.index, window.range.flags, 0),
                     state, EMPTY_LIST);
    }
    clusters_apply(&clusters, run, chain_cluster);
}

/* chains: a state over a range merges the states of the tumbling windows that tile it.
 *   before: SummaryAgg(TimeRange[r](TimeShift[o](scan)))
 *   after:  SummaryMerge(TimeRange[r](TimeShift[o](SummaryTumblingWindowChain[w](scan))))
 * A chain knows no range, so one serves every range and offset that its width divides. The widths
 * are gcd(grid, r, o) for each reader with a known grid, and the common divisors of those.
 *
 * An instant selector must see stale markers, which no state records. A fixed `@` time reads the
 * chains that others call for, and start() and end() read none. Windows are closed on the same
 * side as the range. */
#include "rules/ranges.h"

#include "base/duration.h"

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

static IntegerVector find_widths(const Memo *memo, const RangedState *states, uint32_t count) {
    IntegerVector widths = {0};
    const GridTable *grids = &memo->grids;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t grid = memo->groups.first_grid[states[i].group.index]; grid != NO_INDEX;
             grid = grids->next[grid])
            if (grids->width_ms[grid] > 0 && widest_tile(&states[i]))
                add_width(&widths,
                          greatest_common_divisor(grids->width_ms[grid], widest_tile(&states[i])));
    return widths;
}

static void chain_cluster(const RuleRun *run, const RangedState *states, uint32_t count) {
    IntegerVector widths = find_widths(run->memo, states, count);
    for (const RangedState *state = states; state < states + count; state++) {
        for (uint32_t j = widths.count; j-- > 0;) {
            if (!widest_tile(state) || widest_tile(state) % widths.items[j]) continue;
            GroupId windows = add_windows(run, state, state->range, widths.items[j]);
            add_merge(run, state, state->group, &windows, 1);
        }
    }
    VECTOR_FREE(&widths);
}

void add_chains(const RuleRun *run) { apply_to_ranged_states(run, chain_cluster); }

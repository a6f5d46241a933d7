/* running-totals: an end that windows of W leave is one state, however many windows of w it holds.
 *   before: SummaryAgg(RangeEnd[W](scan))
 *   after:  SummaryMerge(RangeEnd[W](running[w, W](chain[w])), SummaryAgg(RangeEnd[w](scan)))
 *   or:     SummaryMerge(RangeEnd[W](running[w, W](chain[w]))), where windows of w tile the range
 * For the newest end, each window is merged into the total since the last multiple of W, and only
 * the latest total is kept. For the oldest, each window is replaced by the total from it to the
 * next multiple. These are the two stacks of a sliding window, turned over at fixed times, so that
 * every range can share them. Nothing is subtracted. */
#include "rules/ranges.h"

/* With fewer windows in an end, to merge them is no dearer. */
enum { FEWEST_WINDOWS_IN_TOTAL = 4 };

static bool fills(int64_t wide_ms, int64_t narrow_ms) {
    return wide_ms % narrow_ms == 0 && wide_ms / narrow_ms >= FEWEST_WINDOWS_IN_TOTAL &&
           wide_ms / narrow_ms <= MOST_WINDOWS_IN_TOTAL;
}

static void add_total(const RuleRun *run, const RangedState *state, int64_t wide_ms,
                      int64_t narrow_ms, bool oldest, bool tiles, Map *filled) {
    GroupId windows = add_chain(run, state, narrow_ms);
    Operation running = *group_operation(run->memo, windows);
    running.range_ms = wide_ms;
    if (oldest) running.flags |= FLAG_OLDEST_END;
    GroupId totals = memo_add_group(run->memo, expression_over(run->memo, running, windows),
                                    state->sizes, run->rule);

    Operation taken = range_end(state, wide_ms, oldest);
    if (!oldest) taken.range_ms = tiles ? narrow_ms : 2 * narrow_ms;
    if (!tiles) taken.flags |= FLAG_ANY_PHASE;
    GroupId end = add_end_state(run, state, wide_ms, oldest), parts[2];
    parts[0] = add_taken(run, state, taken, totals);
    uint32_t fresh = filled->count;
    if (map_intern(filled, map_key(end.index, parts[0].index, 0, 0), fresh) != fresh) return;
    if (!tiles) parts[1] = add_end_state(run, state, narrow_ms, false);
    add_merge(run, state, end, parts, tiles ? 1 : 2);
}

static void total_cluster(const RuleRun *run, const RangedState *states, uint32_t count) {
    if (!windows_are_final(run->memo, states->group)) return;
    Map filled = {0};
    for (const RangedState *state = states; state < states + count; state++) {
        Widths widths = widths_offered(run->memo, state->group);
        int64_t narrow = width_of_running_total(run->memo, state);
        for (uint32_t i = 0; i < widths.ragged.count; i++) {
            int64_t wide = widths.ragged.items[i];
            if (fills(wide, narrow)) add_total(run, state, wide, narrow, false, false, &filled);
            /* A total is as good from any windows that tile, and cheapest from the widest. */
            uint32_t j = widths.tiling.count;
            while (j && !fills(wide, widths.tiling.items[j - 1])) j--;
            for (int oldest = 0; j && oldest < 2; oldest++)
                add_total(run, state, wide, widths.tiling.items[j - 1], oldest, true, &filled);
        }
        VECTOR_FREE(&widths.ragged);
        VECTOR_FREE(&widths.tiling);
    }
    map_free(&filled);
}

void add_running_totals(const RuleRun *run) { apply_to_ranged_states(run, total_cluster); }

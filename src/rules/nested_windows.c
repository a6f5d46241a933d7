/* nested-windows: the ends that wide windows leave of a range are filled from narrower ones.
 *   before: SummaryAgg(RangeEnd[W](scan))
 *   after:  SummaryMerge(RangeEnd[W](chain[w]), SummaryAgg(RangeEnd[w](scan))), in time order
 *   or:     SummaryMerge(RangeEnd[W](chain[w])), where windows of w tile the range
 * The first applies again to the narrower end, so days are filled with hours, and those with
 * minutes. The second needs no raw data. The widths are those that the other window rules chose. */
#include "rules/ranges.h"

Widths widths_offered(const Memo *memo, GroupId state) {
    Widths widths = {0};
    FOR_EACH_CANDIDATE (candidate, memo, state) {
        if (candidate_operation(memo, candidate)->kind != OPERATOR_SUMMARY_MERGE) continue;
        FOR_EACH_INPUT (input, memo, candidate) {
            GroupId part = memo->inputs.group[input.index];
            OperatorKind kind = group_operation(memo, part)->kind;
            if (kind == OPERATOR_WHOLE_WINDOWS || kind == OPERATOR_TIME_RANGE)
                VECTOR_PUSH(kind == OPERATOR_TIME_RANGE ? &widths.tiling : &widths.ragged,
                            stream_operation(memo, part)->step_ms);
        }
    }
    integers_make_set(&widths.ragged);
    integers_make_set(&widths.tiling);
    return widths;
}

/* Ranges with one offset share their newest end, so `filled` notes what each end has had. */
static void fill_ends(const RuleRun *run, const RangedState *state, int64_t wide_ms,
                      int64_t narrow_ms, bool tiles, Map *filled) {
    for (int oldest = 0; oldest < 2; oldest++) {
        GroupId end = add_end_state(run, state, wide_ms, oldest);
        Operation taken = range_end(state, wide_ms, oldest);
        if (!tiles) taken.flags |= FLAG_ANY_PHASE;
        GroupId parts[2], windows = add_windows(run, state, taken, narrow_ms);
        uint32_t fresh = filled->count;
        if (map_intern(filled, map_key(end.index, windows.index, 0, 0), fresh) != fresh) continue;
        parts[0] = parts[1] = windows;
        if (!tiles) parts[!oldest] = add_end_state(run, state, narrow_ms, oldest);
        add_merge(run, state, end, parts, tiles ? 1 : 2);
    }
}

static void nest_cluster(const RuleRun *run, const RangedState *states, uint32_t count) {
    Map filled = {0};
    for (const RangedState *state = states; state < states + count; state++) {
        Widths widths = widths_offered(run->memo, state->group);
        for (uint32_t i = 0; i < widths.ragged.count; i++) {
            int64_t wide = widths.ragged.items[i];
            if (i) fill_ends(run, state, wide, widths.ragged.items[i - 1], false, &filled);
            /* A scheduled width must not part the two that would be neighbours without it. */
            if (i > 1 && widths.ragged.items[i - 1] == scheduled_width(run, state))
                fill_ends(run, state, wide, widths.ragged.items[i - 2], false, &filled);
            for (uint32_t j = 0; j < widths.tiling.count && widths.tiling.items[j] < wide; j++)
                if (wide % widths.tiling.items[j] == 0)
                    fill_ends(run, state, wide, widths.tiling.items[j], true, &filled);
        }
        VECTOR_FREE(&widths.ragged);
        VECTOR_FREE(&widths.tiling);
    }
    map_free(&filled);
}

void add_nested_windows(const RuleRun *run) { apply_to_ranged_states(run, nest_cluster); }

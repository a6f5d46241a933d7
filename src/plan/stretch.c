#include "plan/stretch.h"

/* The time `age_ms` before the evaluation, moved onto a multiple of the width: on from the start of
 * a range (negative: back from its end). A width of 0 leaves it where it is. */
typedef struct {
    int64_t age_ms, width_ms;
    bool is_included; /* a start that is, although the end is too */
} Moment;

typedef struct {
    Moment start, end;
} Stretch;

static bool same_moment(Moment a, Moment b) {
    return a.age_ms == b.age_ms && a.width_ms == b.width_ms && a.is_included == b.is_included;
}

/* False if the group is no interval, nor the states of one, or if its windows do not nest. */
static bool find_stretch(const Memo *memo, GroupId group, Stretch *stretch) {
    if (group_operation(memo, group)->kind == OPERATOR_SUMMARY_BUILD)
        group = group_input(memo, group, 0);
    const Operation *taken = group_operation(memo, group);
    if (taken->kind == OPERATOR_FILTER && taken->range_ms) {
        if (!find_stretch(memo, group_input(memo, group, 0), stretch)) return false;
        stretch->start = (Moment){stretch->end.age_ms + taken->range_ms, 0, true};
        return true;
    }
    if (taken->kind == OPERATOR_SUBQUERY) {
        *stretch =
            (Stretch){{taken->offset_ms + taken->range_ms, 0, false}, {taken->offset_ms, 0, false}};
        return true;
    }
    if (!operator_takes_interval(taken->kind)) return false;
    int64_t newest = group_operation(memo, group_input(memo, group, 0))->offset_ms,
            oldest = newest + taken->range_ms, outer = taken->step_ms;
    /* A chain that is not read at any phase is checked to tile what is read. */
    int64_t window = interval_window_ms(memo, group),
            inner = taken->flags & FLAG_ANY_PHASE ? window : 0;
    if (taken->kind != OPERATOR_RANGE_END)
        *stretch = (Stretch){{oldest, inner, false}, {newest, -inner, false}};
    else if (taken->flags & FLAG_OLDEST_END)
        *stretch =
            (Stretch){{oldest, inner, taken->flags & FLAG_CLOSED_BOTH}, {oldest, outer, false}};
    else
        *stretch = (Stretch){{newest, -outer, false}, {newest, -inner, false}};
    /* A total stands for its own end alone, and only it can be read so near the evaluation. */
    const Operation *stream = stream_operation(memo, group);
    bool is_newest = taken->kind == OPERATOR_RANGE_END && !(taken->flags & FLAG_OLDEST_END);
    if (chain_is_running(stream))
        return taken->kind == OPERATOR_RANGE_END && stream->range_ms == outer &&
               outer % stream->step_ms == 0 && is_newest == !(stream->flags & FLAG_OLDEST_END) &&
               (!is_newest || taken->range_ms >= window + inner);
    if (is_newest && taken->range_ms) return false;
    /* In a range shorter than a window, the two ends would overlap. */
    if (taken->kind == OPERATOR_WHOLE_WINDOWS) return outer == window && taken->range_ms >= window;
    return !window || outer % window == 0;
}

bool merge_covers_its_range(const Plan *plan, const PlanNode *merge) {
    const Memo *memo = plan->memo;
    uint32_t count = node_input_count(plan, merge);
    GroupId first = candidate_input(memo, merge->candidate, 0);
    if (count == 1 && !operator_takes_interval(group_operation(memo, first)->kind)) return true;
    Stretch whole, part;
    if (!find_stretch(memo, node_group(plan, merge), &whole)) return false;
    Moment reached = whole.start;
    for (uint32_t i = 0; i < count; i++) {
        if (!find_stretch(memo, candidate_input(memo, merge->candidate, i), &part) ||
            !same_moment(part.start, reached))
            return false;
        reached = part.end;
    }
    return same_moment(reached, whole.end);
}

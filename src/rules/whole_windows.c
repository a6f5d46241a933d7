/* whole-windows: a long range at any phase is its whole windows, and two ends from raw data.
 *   before: SummaryAgg(TimeRange[r](scan))
 *   after:  SummaryMerge(SummaryAgg(RangeEnd[oldest](scan)),
 *                        WholeWindows[r](SummaryTumblingWindowChain[w](scan)),
 *                        SummaryAgg(RangeEnd[newest](scan)))
 * An evaluation pays for r / w windows and w of raw data, so the best w is near the square root of
 * r. That width is offered, with coarser and finer ones where nested-windows could use them. */
#include "rules/ranges.h"

#include <math.h>

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* Each divides the next, so that any two nest, and there are few, so that readers share them. */
static const int64_t widths_ms[] = {SECOND,     5 * SECOND,  10 * SECOND, 30 * SECOND, MINUTE,
                                    5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR,        2 * HOUR,
                                    4 * HOUR,   12 * HOUR,   DAY,         4 * DAY,     16 * DAY};

/* Of what an exact window costs a reader that runs each minute; the rest is for merging it. */
#define SHARE_FOR_HOLDING 0.7

enum {
    /* Keeping and merging a window costs about as much as reading this many rows again. */
    ROWS_PER_EXACT_WINDOW = 6,
    ROWS_PER_SKETCH_WINDOW = 64,
    ROWS_PER_COMPUTED_STEP = 25,
    /* In those units: a shorter range does not pay for a chain, nor a narrower window for a finer.
     */
    SHORTEST_RANGE = 10,
    NARROWEST_SPLIT_WINDOW = 40,
    FEWEST_WINDOWS = 3,
    MOST_WINDOWS = 48, /* beyond which a coarser level is offered */
    COARSER_BY = 12,
};

/* A step that computes something is as dear as many rows, and it reads series that no state sees.
 */
static double step_spacing_ms(const Memo *memo, const RangedState *state) {
    const Operation *stepped = group_operation(memo, group_input(memo, state->rows, 0));
    double series_per_state =
        ASSUMED_SERIES / fmax(memo->groups.value_bound[state->group.index], 1);
    double rows = stepped->flags & FLAG_LATEST ? 1 : ROWS_PER_COMPUTED_STEP + series_per_state / 3;
    return priced_step_ms(group_operation(memo, state->rows)) / rows;
}

/* The time between two rows of one state. It only picks the widths on offer, so it can be rough. */
static double row_spacing_ms(const Memo *memo, const RangedState *state) {
    if (group_operation(memo, state->rows)->kind == OPERATOR_STEPS)
        return step_spacing_ms(memo, state);
    const DataFacts *facts = &memo->workload->facts;
    const SourceFacts *stated = &group_source(memo, state->rows)->facts.stated;
    double series = stated->series_count > 0 ? stated->series_count : ASSUMED_SERIES;
    double interval = stated->sample_interval_ms   ? (double)stated->sample_interval_ms
                      : facts->rows_per_second > 0 ? 1000 * series / facts->rows_per_second
                                                   : ASSUMED_SAMPLE_INTERVAL_MS;
    return interval * fmin(memo->groups.value_bound[state->group.index] / series, 1);
}

static int64_t nearest_width(double wanted_ms) {
    size_t i = 0;
    while (i + 1 < COUNT_OF(widths_ms) &&
           wanted_ms * wanted_ms > (double)widths_ms[i] * (double)widths_ms[i + 1])
        i++;
    return widths_ms[i];
}

/* Then `chains` needs no ends. */
static bool is_tiled_for_all(const Memo *memo, const RangedState *state, int64_t width_ms) {
    for (uint32_t grid = memo->groups.first_grid[state->group.index]; grid != NO_INDEX;
         grid = memo->grids.next[grid])
        if (!memo->grids.width_ms[grid] || memo->grids.width_ms[grid] % width_ms) return false;
    return widest_tile(state) && widest_tile(state) % width_ms == 0;
}

static bool add_split(const RuleRun *run, const RangedState *state, int64_t width_ms) {
    if (state->range.range_ms < FEWEST_WINDOWS * width_ms) return false;
    if (is_tiled_for_all(run->memo, state, width_ms)) return true;
    Operation whole = state->range;
    whole.kind = OPERATOR_WHOLE_WINDOWS;
    whole.step_ms = width_ms;
    whole.flags |= FLAG_ANY_PHASE;
    GroupId parts[3];
    parts[0] = add_end_state(run, state, width_ms, true);
    parts[1] = add_windows(run, state, whole, width_ms);
    parts[2] = add_end_state(run, state, width_ms, false);
    add_merge(run, state, state->group, parts, COUNT_OF(parts));
    return true;
}

/* The time in which a state takes in rows that cost as much as a window. */
static double unit_ms(const Memo *memo, const RangedState *state) {
    bool sketch = family_is_sketch(family_of(state->build.family));
    return row_spacing_ms(memo, state) * (sketch ? ROWS_PER_SKETCH_WINDOW : ROWS_PER_EXACT_WINDOW);
}

/* A window that is narrower than a step would mostly be empty. */
static int64_t width_for(const Memo *memo, const RangedState *state, double wanted_ms) {
    const Operation *stream = group_operation(memo, state->rows);
    return nearest_width(stream->kind == OPERATOR_STEPS ? fmax(wanted_ms, priced_step_ms(stream))
                                                        : wanted_ms);
}

int64_t width_of_running_total(const Memo *memo, const RangedState *state) {
    return width_for(memo, state, 2 * unit_ms(memo, state));
}

static void split_range(const RuleRun *run, const RangedState *state) {
    double range = (double)state->range.range_ms, unit = unit_ms(run->memo, state);
    int64_t best = width_for(run->memo, state, sqrt(range * unit));
    if (range < SHORTEST_RANGE * unit || !add_split(run, state, best)) return;
    for (int64_t width = best; range > MOST_WINDOWS * (double)width;) {
        int64_t coarser = nearest_width(fmin(COARSER_BY * (double)width, range / 6));
        if (coarser == width || !add_split(run, state, coarser)) break;
        width = coarser;
    }
    int64_t finer = width_for(run->memo, state, sqrt((double)best / 2 * unit));
    if ((double)best >= NARROWEST_SPLIT_WINDOW * unit && finer < best) add_split(run, state, finer);
}

/* The unit above is for a read a minute. A window is merged at each read, but held between them. A
 * sketch gets no further width, which would come in each of its sizes. */
int64_t scheduled_width(const RuleRun *run, const RangedState *state) {
    double reads_per_minute = 60 * run->reads_per_second[state->group.index];
    if (reads_per_minute == 0 || fabs(log2(reads_per_minute)) < 1.5 ||
        family_is_sketch(family_of(state->build.family)))
        return 0;
    double range = (double)state->range.range_ms,
           unit = unit_ms(run->memo, state) *
                  (1 - SHARE_FOR_HOLDING + SHARE_FOR_HOLDING / reads_per_minute);
    return range < SHORTEST_RANGE * unit ? 0 : width_for(run->memo, state, sqrt(range * unit));
}

static void split_for_schedule(const RuleRun *run, const RangedState *state) {
    int64_t width = scheduled_width(run, state);
    if (!width) return;
    Widths offered = widths_offered(run->memo, state->group);
    bool is_new = true;
    for (uint32_t i = 0; i < offered.ragged.count; i++) is_new &= offered.ragged.items[i] != width;
    if (is_new) add_split(run, state, width);
    VECTOR_FREE(&offered.ragged);
    VECTOR_FREE(&offered.tiling);
}

static void split_cluster(const RuleRun *run, const RangedState *states, uint32_t count) {
    for (const RangedState *state = states; state < states + count; state++) {
        if (run->memo->groups.traits[state->group.index] & TRAIT_UNKEEPABLE) continue;
        split_range(run, state);
        split_for_schedule(run, state);
    }
}

void add_whole_windows(const RuleRun *run) {
    const Workload *workload = run->memo->workload;
    /* Windows pay where they can be kept. */
    if (facts_are_ingesting(&workload->facts) ||
        stated_or(workload->deployment.query_time_results_retained, false))
        apply_to_ranged_states(run, split_cluster);
}

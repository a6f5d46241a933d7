/* Hydra: one grid for all of an aggregate's groups, in place of a state for each. A group hashes to
 * one cell in each row, so groups collide, and the error scales with the whole stream, however
 * small the group is.
 *
 * Each cell holds an inner sketch of `width` by `depth`. A group's total is exact within a cell,
 * so for totals an inner sketch of one counter is as good as any, and only that one is listed.
 *
 * A grid cannot list its groups. So their keys are kept once, in a directory, and each grid
 * records which of them it has seen. */
#include "base/check.h"
#include "summary/bounds.h"

#include <math.h>

enum { WIDTH, DEPTH, ROWS, COLUMNS };

static const double count_min_columns[] = {28,   55,   136,   272,    544,
                                           1360, 2719, 27183, 271829, 2718282};
static const double count_min_rows[] = {5, 7, 10, 14, 21, 28};
static const double count_sketch_columns[] = {1200, 7500, 30000, 120000, 750000, 3000000};
static const double count_sketch_rows[] = {5, 11, 25, 47};

static Parameters count_min_grid(uint32_t position) {
    uint32_t rows = COUNT_OF(count_min_rows);
    return (Parameters){
        {1, 1, count_min_rows[position % rows], count_min_columns[position / rows]}};
}

static Parameters count_sketch_grid(uint32_t position) {
    uint32_t rows = COUNT_OF(count_sketch_rows);
    return (Parameters){
        {1, 1, count_sketch_rows[position % rows], count_sketch_columns[position / rows]}};
}

/* The readout takes the least of the rows. With their median the bound would not hold. */
static Guarantee count_min_bound(const Parameters *parameters, double failure_probability) {
    return least_of_rows_bound(parameters->value[ROWS], parameters->value[COLUMNS],
                               failure_probability);
}

/* Each group adds with a sign of its own, as a key does in a Count-Sketch. */
static Guarantee count_sketch_bound(const Parameters *parameters, double failure_probability) {
    return median_of_rows_bound(parameters->value[ROWS], parameters->value[COLUMNS],
                                failure_probability);
}

static bool any_rows(uint32_t position, Need need, Outline *outline) {
    (void)need;
    *outline = matrix_outline((Parameters){{1, 1, position + 1}}, ROWS, COLUMNS);
    return true;
}

static bool odd_rows(uint32_t position, Need need, Outline *outline) {
    return any_rows(2 * position, need, outline);
}

static StateLayout layout(const Parameters *parameters, StateContents contents, CostPreset preset) {
    (void)preset;
    const double *value = parameters->value;
    /* A list of four-byte numbers or a bitmap, whichever is smaller. */
    double seen_bytes = fmin(4 * contents.distinct_items, contents.all_keys / 8);
    double cells = value[ROWS] * value[COLUMNS] * value[WIDTH] * value[DEPTH] + seen_bytes / 8;
    return (StateLayout){.bytes = 8 * cells,
                         .probes = value[ROWS] * value[DEPTH],
                         .cells = cells,
                         .entries = contents.distinct_items};
}

#define HYDRA(list, count)                                                                         \
    .parameter_names = {"width", "depth", "shared_rows", "shared_columns"},                        \
    .listed_count = (count), .listed = (list), .shared_by_groups = true, .layout = layout,         \
    .rates = {[COSTS_UNIT] = {UNIT_RATES, .readout_per_entry_probe = 1},                           \
              [COSTS_MEASURED] = {MATRIX_RATES, .update = 29, .update_per_probe = 19,              \
                                  .readout = 1000, .readout_per_entry_probe = 19}}

const Family hydra_count_min_family = {
    "HydraCms",
    ANSWERS({FUNCTION_COUNT, "Total", METRIC_STREAM_L1, .bound = count_min_bound,
             .outline = any_rows, .counts_rows = true}),
    .needs_non_negative_weights = true,
    HYDRA(count_min_grid, COUNT_OF(count_min_columns) * COUNT_OF(count_min_rows)),
};

const Family hydra_count_sketch_family = {
    "HydraCountSketch",
    ANSWERS({FUNCTION_COUNT, "Total", METRIC_STREAM_L2, .bound = count_sketch_bound,
             .outline = odd_rows, .counts_rows = true}),
    HYDRA(count_sketch_grid, COUNT_OF(count_sketch_columns) * COUNT_OF(count_sketch_rows)),
};

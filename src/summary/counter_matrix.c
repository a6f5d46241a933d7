/* Count-Min and Count-Sketch: rows of hashed counters, alone or with a heap of the heaviest keys.
 */
#include "base/check.h"
#include "summary/bounds.h"

#include <math.h>

enum { WIDTH, DEPTH, HEAP };
enum { WIDTHS = 7, DEPTHS = 4, SHAPES = WIDTHS * DEPTHS };

static const double heaps[] = {10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000};

static Parameters count_min_shape(uint32_t position) {
    static const double widths[WIDTHS] = {28, 55, 136, 272, 544, 1360, 2719};
    static const double depths[DEPTHS] = {5, 7, 10, 12};
    return (Parameters){{widths[position / DEPTHS], depths[position % DEPTHS]}};
}

static Parameters count_sketch_shape(uint32_t position) {
    static const double widths[WIDTHS] = {300, 1200, 7500, 30000, 120000, 750000, 3000000};
    static const double depths[DEPTHS] = {47, 81, 117, 155};
    return (Parameters){{widths[position / DEPTHS], depths[position % DEPTHS]}};
}

static Parameters with_heap(Parameters (*shape)(uint32_t), uint32_t position) {
    Parameters parameters = shape(position / COUNT_OF(heaps));
    parameters.value[HEAP] = heaps[position % COUNT_OF(heaps)];
    return parameters;
}

static Parameters count_min_with_heap(uint32_t position) {
    return with_heap(count_min_shape, position);
}

static Parameters count_sketch_with_heap(uint32_t position) {
    return with_heap(count_sketch_shape, position);
}

static double heap_size(const Parameters *parameters) { return parameters->value[HEAP]; }

static Guarantee count_min_bound(const Parameters *parameters, double failure_probability) {
    return least_of_rows_bound(parameters->value[DEPTH], parameters->value[WIDTH],
                               failure_probability);
}

/* A key that is in no window's heap weighs, in each window, at most 1 / heap of it plus the worst
 * error there. Errors of one window exceed t / width with chance t^-depth, so their (depth - 1)-th
 * moment is at most depth. By Minkowski's inequality so is that of their weighted mean over any
 * number of windows. Markov's inequality bounds that mean, and one more share of the failure
 * probability covers the merged matrix's own estimates. */
static Guarantee merged_heap_bound(const Parameters *parameters, double failure_probability) {
    const double *value = parameters->value;
    double excess = value[DEPTH] < 2
                        ? INFINITY
                        : pow((value[DEPTH] + 1) / failure_probability, 1 / (value[DEPTH] - 1));
    return (Guarantee){1 / value[HEAP] + excess / value[WIDTH], failure_probability};
}

/* A heap that will be merged takes half of the error. */
static bool heap_outline(uint32_t position, Need need, Outline *outline) {
    double heap = fmax(floor(need.ranked), need.terms.merged ? ceil(2 / need.error) : 1);
    *outline = matrix_outline((Parameters){{0, position + 1, heap}}, DEPTH, WIDTH);
    return heap <= 1e7;
}

static Guarantee tight_count_sketch_bound(const Parameters *parameters,
                                          double failure_probability) {
    return median_of_rows_bound(parameters->value[DEPTH], parameters->value[WIDTH],
                                failure_probability);
}

static bool count_sketch_outline(uint32_t position, Need need, Outline *outline) {
    (void)need;
    *outline = matrix_outline((Parameters){{0, 2 * position + 1}}, DEPTH, WIDTH);
    return true;
}

/* Chebyshev's inequality in each row, with the bias of a 32-bit hash, and the rows' median. */
static Guarantee count_sketch_bound(const Parameters *parameters, double failure_probability) {
    (void)failure_probability;
    double width = parameters->value[WIDTH], row_failure = (1 + width / 0x1p32) / 3;
    return (Guarantee){sqrt(3 / width),
                       median_failure_probability(parameters->value[DEPTH], row_failure)};
}

static StateLayout layout(const Parameters *parameters, StateContents contents, CostPreset preset) {
    (void)preset;
    double cells = parameters->value[WIDTH] * parameters->value[DEPTH];
    return (StateLayout){.bytes = 8 * cells + 200 * parameters->value[HEAP],
                         .probes = parameters->value[DEPTH],
                         .cells = cells,
                         .entries = fmin(parameters->value[HEAP], contents.distinct_items)};
}

#define PLAIN(list)                                                                                \
    .parameter_names = {"width", "depth"}, .listed_count = SHAPES, .listed = (list),               \
    .layout = layout,                                                                              \
    .rates = {                                                                                     \
        [COSTS_UNIT] = {UNIT_RATES},                                                               \
        [COSTS_MEASURED] = {MATRIX_RATES, .update = 29, .update_per_probe = 19, .readout = 1000}}

/* An update estimates its own key and each key in the heap. */
#define WITH_HEAP(list, per_key, per_probe)                                                        \
    .parameter_names = {"width", "depth", "heap_size"}, .listed_count = SHAPES * COUNT_OF(heaps),  \
    .listed = (list), .heap_size = heap_size, .layout = layout,                                    \
    .rates = {[COSTS_UNIT] = {UNIT_RATES, .update = 1},                                            \
              [COSTS_MEASURED] = {                                                                 \
                  MATRIX_RATES, .update = 29 + (per_key), .update_per_probe = (per_probe),         \
                  .update_per_entry = (per_key), .update_per_entry_probe = (per_probe),            \
                  .merge_per_entry_probe = 53, .readout = 4000, .readout_per_entry_probe = 55}}

const Family count_min_family = {
    "Cms",
    ANSWERS({FUNCTION_COUNT, "Total", METRIC_STREAM_L1, .bound = no_error, .certain = true,
             .counts_rows = true},
            {FUNCTION_FREQUENCY, "ItemFrequency", METRIC_STREAM_L1, .bound = count_min_bound}),
    .needs_non_negative_weights = true,
    PLAIN(count_min_shape),
};

/* Estimates only rise, so each key returned weighs at least the true k-th weight less the error.
 * A merge can lose a key that is just below every heap and yet first overall. It must keep
 * the keys of all its heaps, and estimate them again. */
const Family count_min_heap_family = {
    "CmsWithHeap",
    ANSWERS({FUNCTION_TOPK, "TopK", METRIC_STREAM_L1, .bound = count_min_bound,
             .merged_bound = merged_heap_bound, .outline = heap_outline, .lost_in_merge = true}),
    .needs_non_negative_weights = true,
    WITH_HEAP(count_min_with_heap, 150, 33),
};

const Family count_sketch_family = {
    "CountSketch",
    ANSWERS({FUNCTION_FREQUENCY, "ItemFrequency", METRIC_STREAM_L2, .bound = count_sketch_bound,
             .tight_bound = tight_count_sketch_bound, .outline = count_sketch_outline}),
    PLAIN(count_sketch_shape),
};

/* A bound would need every estimate on the way to be good, and no fact bounds how many there are.
 */
const Family count_sketch_heap_family = {
    "CountSketchWithHeap",
    ANSWERS({FUNCTION_TOPK, "TopK", METRIC_STREAM_L2,
             .unbounded_because =
                 "its estimates can fall, so a heavy key can leave the heap for good"}),
    WITH_HEAP(count_sketch_with_heap, 58, 36),
};

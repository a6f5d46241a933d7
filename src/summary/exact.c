/* Exact mergeable states: a few numbers per group. */
#include "summary/family.h"

static StateLayout accumulator(const Parameters *parameters, StateContents contents,
                               CostPreset preset) {
    (void)parameters, (void)contents, (void)preset;
    return (StateLayout){.bytes = 56, .probes = 1};
}

#define ACCUMULATOR(update_operations, merge_operations)                                           \
    .layout = accumulator,                                                                         \
    .rates = {[COSTS_UNIT] = {UNIT_RATES},                                                         \
              [COSTS_MEASURED] = {                                                                 \
                  .update = (update_operations), .merge = (merge_operations), .merged = 1100}}

const Family sum_family = {"Sum", ANSWERS({.function = FUNCTION_SUM}), ACCUMULATOR(29, 230)};
const Family count_family = {"Count", ANSWERS({.function = FUNCTION_COUNT}), ACCUMULATOR(29, 230)};
const Family min_family = {"Min", ANSWERS({.function = FUNCTION_MIN}), ACCUMULATOR(29, 125)};
const Family max_family = {"Max", ANSWERS({.function = FUNCTION_MAX}), ACCUMULATOR(29, 125)};

/* The count, the mean and the sum of squared deviations, which merge without loss. */
const Family variance_family = {
    "Variance",
    ANSWERS({.function = FUNCTION_STDVAR}, {.function = FUNCTION_STDDEV},
            {.function = FUNCTION_SAMPLE_STDVAR}, {.function = FUNCTION_SAMPLE_STDDEV}),
    ACCUMULATOR(33, 350),
};

/* The first and last samples, their count, and what resets took off. A merge adds a reset where a
 * window starts below the end of the one before. The readout extrapolates once, over the whole
 * range, as Prometheus does. */
const Family counter_family = {
    "Counter",
    ANSWERS({.function = FUNCTION_RATE}, {.function = FUNCTION_INCREASE}),
    .one_series_only = true,
    ACCUMULATOR(33, 350),
};

/* The last two samples. */
const Family irate_family = {
    "IRate",
    ANSWERS({.function = FUNCTION_IRATE}),
    .one_series_only = true,
    ACCUMULATOR(33, 350),
};

/* A sum and a count in one state. */
const Family mean_family = {
    "Mean",
    ANSWERS({.function = FUNCTION_AVG}),
    .is_range_state = true,
    ACCUMULATOR(33, 350),
};

/* The first and last samples, their count, and how often the value changed and fell. A merge also
 * compares the two samples that meet. */
const Family gauge_family = {
    "Gauge",
    ANSWERS({.function = FUNCTION_DELTA}, {.function = FUNCTION_CHANGES},
            {.function = FUNCTION_RESETS}, {.function = FUNCTION_LAST},
            {.function = FUNCTION_PRESENT}),
    .one_series_only = true,
    .is_range_state = true,
    ACCUMULATOR(33, 350),
};

/* The count, the means of times and values, and their sums of products of deviations. */
const Family trend_family = {
    "Trend",
    ANSWERS({.function = FUNCTION_DERIV}, {.function = FUNCTION_PREDICT_LINEAR}),
    .one_series_only = true,
    .is_range_state = true,
    ACCUMULATOR(33, 350),
};

static StateLayout every_value(const Parameters *parameters, StateContents contents,
                               CostPreset preset) {
    StateLayout layout = accumulator(parameters, contents, preset);
    layout.bytes += 8 * contents.rows;
    layout.cells = contents.rows;
    return layout;
}

/* Its comparisons are priced as those of an exact quantile, and moving a value as a matrix's cell.
 */
const Family sorted_family = {
    "Sorted",
    ANSWERS({.function = FUNCTION_QUANTILE}),
    .one_series_only = true,
    .is_range_state = true,
    .is_sorted = true,
    .layout = every_value,
    .rates =
        {[COSTS_UNIT] = {UNIT_RATES, .merge_per_cell = 1},
         [COSTS_MEASURED] = {.update = 29, .merge = 230, .merge_per_cell = 2.9, .merged = 1100}},
};

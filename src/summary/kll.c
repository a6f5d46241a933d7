/* KLL: quantiles with an error in rank. Readouts interpolate, and up to k rows it is exact. */
#include "base/check.h"
#include "summary/bounds.h"

#include <math.h>

static const double sizes[] = {26, 52, 132, 269, 547, 1404, 2863};

static Parameters listed(uint32_t position) { return (Parameters){{sizes[position]}}; }

static double two_sided_normal_tail(double deviations, double unused) {
    (void)unused;
    return erfc(deviations / M_SQRT2);
}

static double normal_deviations(double tail) {
    return bisect(two_sided_normal_tail, 0, tail, 40, 0);
}

/* Empirical: Apache DataSketches' fit at 99% confidence, and a normal tail beyond that. */
static Guarantee rank_bound(const Parameters *parameters, double failure_probability) {
    const double fitted_failure = 0.01;
    double error = 2.296 / pow(parameters->value[0], 0.9723);
    if (failure_probability >= fitted_failure) return (Guarantee){error, fitted_failure};
    error *= normal_deviations(failure_probability) / normal_deviations(fitted_failure);
    return (Guarantee){error, failure_probability};
}

/* The fit was made for k up to 65535. */
static bool outline_for(uint32_t position, Need need, Outline *outline) {
    (void)need;
    *outline = (Outline){.least = 16, .most = 65535};
    return position == 0;
}

static StateLayout layout(const Parameters *parameters, StateContents contents, CostPreset preset) {
    (void)preset;
    enum { LEVELS = 61, SMALLEST_LEVEL = 8 };
    double capacity = 0, level_size = parameters->value[0];
    int level = 0;
    for (; level_size > SMALLEST_LEVEL; level++) {
        capacity += ceil(level_size);
        level_size *= 2.0 / 3;
    }
    capacity += SMALLEST_LEVEL * (LEVELS - level);
    double allocated = 16;
    while (allocated < fmin(contents.rows, capacity)) allocated *= 2;
    double bytes = 744 + 8 * fmin(capacity, allocated);
    return (StateLayout){.bytes = bytes, .probes = 1, .cells = bytes};
}

const Family kll_family = {
    "Kll",
    ANSWERS(
        {FUNCTION_QUANTILE, "Quantile", METRIC_RANK, .bound = rank_bound, .outline = outline_for}),
    .parameter_names = {"k"},
    .listed_count = COUNT_OF(sizes),
    .listed = listed,
    .layout = layout,
    .rates = {[COSTS_UNIT] = {UNIT_RATES},
              [COSTS_MEASURED] = {.update = 84,
                                  .merge = 360,
                                  .merge_per_cell = 0.1,
                                  .merged = 20100,
                                  .merged_per_cell = 0.43,
                                  .readout_per_cell = 0.9}},
};

/* HyperLogLog: distinct counts. A set of up to an eighth as many items as registers must be
 * kept exactly, or one collision among a few items breaks any relative bound. */
#include "base/check.h"
#include "summary/family.h"

#include <math.h>

static const double precisions[] = {13, 15, 17, 18};

static Parameters listed(uint32_t position) { return (Parameters){{precisions[position]}}; }

enum { LEAST_PRECISION = 10, MOST_PRECISION = 26 };

/* The estimate is inverse to the mean of 2^-register. For large sets those terms, scaled to a mean
 * of 1, have a variance of 3 ln 2 - 1 and an exponential tail of scale 2 ln 2, and are negatively
 * associated, so Bernstein's inequality bounds their mean. The scaling wavers by 1e-5 with the
 * count. Empirical for sets of up to a few times the registers, where the error is measured to be
 * less. */
static Guarantee relative_bound(const Parameters *parameters, double failure_probability) {
    double rarity = log(2 / failure_probability) / exp2(parameters->value[0]);
    double deviation = sqrt(2 * 1.08 * rarity) + 1.39 * rarity + 1e-5;
    bool holds = parameters->value[0] >= LEAST_PRECISION && deviation < 0.5;
    return (Guarantee){holds ? deviation / (1 - deviation) : INFINITY, failure_probability};
}

static bool outline_for(uint32_t position, Need need, Outline *outline) {
    (void)need;
    *outline = (Outline){.least = LEAST_PRECISION, .most = MOST_PRECISION};
    return position == 0;
}

static StateLayout layout(const Parameters *parameters, StateContents contents, CostPreset preset) {
    (void)contents, (void)preset;
    double registers = exp2(fmin(parameters->value[0], 64)); /* a hash has no more bits */
    return (StateLayout){.bytes = registers, .probes = 1, .cells = registers};
}

const Family hll_family = {
    "Hll",
    ANSWERS({FUNCTION_DISTINCT, "Distinct", METRIC_RELATIVE, .tight_bound = relative_bound,
             .outline = outline_for}),
    .parameter_names = {"precision"},
    .listed_count = COUNT_OF(precisions),
    .listed = listed,
    .layout = layout,
    .rates = {[COSTS_UNIT] = {UNIT_RATES},
              [COSTS_MEASURED] = {.update = 47,
                                  .merge = 230,
                                  .merge_per_cell = 1,
                                  .merged = 1100,
                                  .readout = 1000}},
};

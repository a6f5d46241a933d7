/* K minimum values: distinct counts from the k smallest hashes. */
#include "base/check.h"
#include "summary/bounds.h"

#include <math.h>

static const double sizes[] = {1118, 4323, 26656, 106263};

static Parameters listed(uint32_t position) { return (Parameters){{sizes[position]}}; }

/* Chernoff bounds on counting too many and too few. */
static double chance_of_exceeding(double error, double k) {
    double exponent = error * error * (k - 1);
    return exp(-exponent / ((1 + error) * (2 + error))) + exp(-exponent / (2 * (1 - error)));
}

static Guarantee relative_bound(const Parameters *parameters, double failure_probability) {
    double error = bisect(chance_of_exceeding, parameters->value[0], failure_probability, 1, 0);
    return (Guarantee){error < 1 ? error : INFINITY, failure_probability};
}

static StateLayout layout(const Parameters *parameters, StateContents contents, CostPreset preset) {
    (void)preset;
    double hashes = fmin(parameters->value[0], contents.distinct_items);
    return (StateLayout){.bytes = 56 + 8 * hashes, .probes = 1, .entries = hashes};
}

const Family kmv_family = {
    "Kmv",
    ANSWERS({FUNCTION_DISTINCT, "Distinct", METRIC_RELATIVE, .bound = relative_bound}),
    .parameter_names = {"k"},
    .listed_count = COUNT_OF(sizes),
    .listed = listed,
    .layout = layout,
    .rates = {[COSTS_UNIT] = {UNIT_RATES},
              [COSTS_MEASURED] = {.update = 65,
                                  .update_per_entry = 0.5,
                                  .merge_per_entry_probe = 65,
                                  .merged = 1100,
                                  .readout = 1000}},
};

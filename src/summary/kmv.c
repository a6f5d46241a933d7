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

/* Bounds the tail of a Poisson count beyond `count`: the normal tail at the root of its deviance.
 */
static double poisson_tail(double mean, double count) {
    return erfc(sqrt(fmax(mean - count + count * log(count / mean), 0))) / 2;
}

/* The estimate is too high if k hashes fall where (k - 1) / (1 + error) are expected, and too low
 * if fewer fall where (k - 1) / (1 - error) are. More than one from its mean, a binomial count has
 * thinner tails than a Poisson one. */
static double tight_chance_of_exceeding(double error, double k) {
    if (error * (k - 1) <= 1) return 1;
    return poisson_tail((k - 1) / (1 + error), k - 1) + poisson_tail((k - 1) / (1 - error), k);
}

static Guarantee least_error(double (*chance)(double error, double k), double k,
                             double failure_probability) {
    double error = bisect(chance, k, failure_probability, 1, 0);
    return (Guarantee){error < 1 ? error : INFINITY, failure_probability};
}

static Guarantee relative_bound(const Parameters *parameters, double failure_probability) {
    return least_error(chance_of_exceeding, parameters->value[0], failure_probability);
}

static Guarantee tight_bound(const Parameters *parameters, double failure_probability) {
    return least_error(tight_chance_of_exceeding, parameters->value[0], failure_probability);
}

static bool outline_for(uint32_t position, Need need, Outline *outline) {
    (void)need;
    *outline = (Outline){.least = 16, .most = 1e8};
    return position == 0;
}

static StateLayout layout(const Parameters *parameters, StateContents contents, CostPreset preset) {
    (void)preset;
    double hashes = fmin(parameters->value[0], contents.distinct_items);
    return (StateLayout){.bytes = 56 + 8 * hashes, .probes = 1, .entries = hashes};
}

const Family kmv_family = {
    "Kmv",
    ANSWERS({FUNCTION_DISTINCT, "Distinct", METRIC_RELATIVE, .bound = relative_bound,
             .tight_bound = tight_bound, .outline = outline_for}),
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

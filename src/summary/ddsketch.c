/* DDSketch: quantiles with a relative error, from buckets whose bounds grow geometrically. */
#include "base/check.h"
#include "base/hash.h"
#include "summary/family.h"

#include <math.h>

static const double alphas[] = {0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001};

static Parameters listed(uint32_t position) { return (Parameters){{alphas[position]}}; }

static Guarantee relative_bound(const Parameters *parameters, double failure_probability) {
    (void)failure_probability;
    return (Guarantee){parameters->value[0], 0};
}

/* Three digits, rounded down. */
static bool outline_for(uint32_t position, Need need, Outline *outline) {
    double scale = pow(10, 2 - floor(log10(need.error)));
    double alpha = fmin(floor(need.error * (1 + 1e-10) * scale) / scale, 0.5);
    *outline = (Outline){.least = alpha, .most = alpha};
    return position == 0 && alpha >= 1e-5;
}

/* Its two logarithms were the dearest part of pricing, and a workload asks about few sizes. */
static double buckets_spanned(double alpha, double magnitude_ratio) {
    enum { SLOT_BITS = 6 };
    static _Thread_local struct { double alpha, magnitude_ratio, buckets; } known[1 << SLOT_BITS];
    size_t slot = (number_bits(alpha) * 0x9E3779B97F4A7C15U) >> (64 - SLOT_BITS);
    if (known[slot].alpha != alpha || known[slot].magnitude_ratio != magnitude_ratio) {
        known[slot].alpha = alpha;
        known[slot].magnitude_ratio = magnitude_ratio;
        known[slot].buckets = floor(log(magnitude_ratio) / log((1 + alpha) / (1 - alpha))) + 1;
    }
    return known[slot].buckets;
}

static StateLayout layout(const Parameters *parameters, StateContents contents, CostPreset preset) {
    /* The unit model's store keeps twice its span and some spare; the measured one is trimmed. */
    static const struct {
        double bucket_bytes, spare_buckets;
        bool trimmed;
    } stores[] = {[COSTS_UNIT] = {16, 126, false}, [COSTS_MEASURED] = {8, 1, true}};
    double alpha = fmax(parameters->value[0], 1e-15); /* a double has no more digits */
    double span = buckets_spanned(alpha, contents.magnitude_ratio);
    /* n values spread evenly over the decades cover (n - 1) / (n + 1) of them. */
    if (stores[preset].trimmed) span *= fmax(contents.rows - 1, 0) / (contents.rows + 1);
    double buckets = (span + stores[preset].spare_buckets) * (contents.both_signs ? 2 : 1);
    if (contents.rows <= 1) buckets = fmin(buckets, 64);
    return (StateLayout){.bytes = 144 + stores[preset].bucket_bytes * buckets, .probes = 1};
}

/* Quantiles interpolate between neighbours, and across zero that loses any relative bound. */
const Family ddsketch_family = {
    "DDSketch",
    ANSWERS({FUNCTION_QUANTILE, "Quantile", METRIC_RELATIVE, .bound = relative_bound,
             .outline = outline_for, .certain = true, .needs_one_sign = true}),
    .parameter_names = {"alpha"},
    .listed_count = COUNT_OF(alphas),
    .listed = listed,
    .grows_with_magnitudes = true,
    .shrinks_with_first_parameter = true,
    .layout = layout,
    .rates = {[COSTS_UNIT] = {UNIT_RATES},
              [COSTS_MEASURED] = {.update = 210, .merge = 2500, .merged = 1100, .readout = 1000}},
};

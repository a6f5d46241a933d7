/* UnivMon: layers of Count-Sketches over halving samples of the values, for frequency moments. */
#include "base/check.h"
#include "summary/bounds.h"

#include <math.h>

enum { HEAP, ROWS, COLUMNS, LAYERS };

static const double columns[] = {624, 2367, 14349, 56817, 226130, 1409067, 5630630};
static const double heaps[] = {13500, 54000, 337500, 1350000};

enum { WIDTHS = COUNT_OF(columns), HEAPS = COUNT_OF(heaps) };

/* Sized for the L2 norm alone, for distinct counts alone, for both, and one general shape. */
static Parameters listed(uint32_t position) {
    if (position < WIDTHS) return (Parameters){{1, 5, columns[position], 1}};
    position -= WIDTHS;
    if (position < HEAPS) return (Parameters){{heaps[position], 1, 1, 19}};
    position -= HEAPS;
    if (position < HEAPS * WIDTHS)
        return (Parameters){{heaps[position / WIDTHS], 5, columns[position % WIDTHS], 19}};
    return (Parameters){{256, 5, 1024, 16}};
}

/* Chebyshev's inequality on each row's sum of squares in the first layer, then their median. */
static Guarantee l2_bound(const Parameters *parameters, double failure_probability) {
    double width = parameters->value[COLUMNS];
    bool power_of_two = exp2(floor(log2(width))) == width;
    double collision = power_of_two ? 1 / width : 9 / (8 * width);
    double row_failure = affordable_row_failure(parameters->value[ROWS], failure_probability);
    double squared_error = sqrt(2 * collision / row_failure);
    return (Guarantee){squared_error < 1 ? 1 - sqrt(1 - squared_error) : INFINITY,
                       failure_probability};
}

static bool l2_outline(uint32_t position, Need need, Outline *outline) {
    (void)need;
    *outline = matrix_outline((Parameters){{1, 2 * position + 1, 0, 1}}, ROWS, COLUMNS);
    return true;
}

/* The readout scales up the first layer whose heap has dropped nothing. Take the first layer that
 * expects at most half a heap of items, and so over a quarter. Chernoff bounds say that it does not
 * overflow, and that it and those before it are all close to what they expect. No fact bounds the
 * items, so there must be such a layer for all 2^64 of them. */
static Guarantee distinct_bound(const Parameters *parameters, double failure_probability) {
    double heap = parameters->value[HEAP];
    double left = failure_probability - pow(M_E / 4, heap / 2);
    if (left <= 0 || log2(heap) + parameters->value[LAYERS] - 2 < 64)
        return (Guarantee){INFINITY, 1};
    double error = sqrt(12 * log1p(2 / left) / heap);
    return (Guarantee){error < 1 ? error : INFINITY, failure_probability};
}

static bool distinct_outline(uint32_t position, Need need, Outline *outline) {
    (void)need;
    *outline = (Outline){{{0, 1, 1, 56}}, HEAP, 1024, 1e7};
    return position == 0;
}

static StateLayout layout(const Parameters *parameters, StateContents contents, CostPreset preset) {
    (void)contents, (void)preset;
    const double *value = parameters->value;
    double cells = value[LAYERS] * value[ROWS] * value[COLUMNS];
    double layers_touched = 2 - exp2(1 - value[LAYERS]);
    return (StateLayout){.bytes = 8 * cells + 154 * value[LAYERS] * value[HEAP],
                         .probes = layers_touched * (value[ROWS] + 1),
                         .cells = cells};
}

const Family univmon_family = {
    "UnivMon",
    ANSWERS({FUNCTION_L2, "FrequencyL2", METRIC_RELATIVE, .bound = l2_bound, .outline = l2_outline},
            {FUNCTION_COUNT, "Total", METRIC_STREAM_L1, .bound = no_error, .certain = true},
            {FUNCTION_DISTINCT, "Distinct", METRIC_RELATIVE, .tight_bound = distinct_bound,
             .outline = distinct_outline},
            {FUNCTION_ENTROPY, "FrequencyEntropy", METRIC_RELATIVE,
             .unbounded_because = "an entropy can be so near 0 that any error in it is large"}),
    .parameter_names = {"heap_size", "rows", "columns", "layers"},
    .listed_count = WIDTHS + HEAPS + HEAPS * WIDTHS + 1,
    .listed = listed,
    .layout = layout,
    .rates =
        {[COSTS_UNIT] = {UNIT_RATES},
         [COSTS_MEASURED] = {.update = 29, .update_per_probe = 95, MATRIX_RATES, .readout = 1000}},
};

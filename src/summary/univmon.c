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
    ANSWERS({FUNCTION_L2, "FrequencyL2", METRIC_RELATIVE, .bound = l2_bound},
            {FUNCTION_COUNT, "Total", METRIC_STREAM_L1, .bound = no_error, .certain = true},
            {FUNCTION_DISTINCT, "Distinct", METRIC_RELATIVE, .bound = NULL},
            {FUNCTION_ENTROPY, "FrequencyEntropy", METRIC_RELATIVE, .bound = NULL}),
    .parameter_names = {"heap_size", "rows", "columns", "layers"},
    .listed_count = WIDTHS + HEAPS + HEAPS * WIDTHS + 1,
    .listed = listed,
    .layout = layout,
    .rates =
        {[COSTS_UNIT] = {UNIT_RATES},
         [COSTS_MEASURED] = {.update = 29, .update_per_probe = 95, MATRIX_RATES, .readout = 1000}},
};

/* HyperLogLog: distinct counts. Its standard error is known, but not how often that is exceeded. */
#include "base/check.h"
#include "summary/family.h"

#include <math.h>

static const double precisions[] = {13, 15, 17, 18};

static Parameters listed(uint32_t position) { return (Parameters){{precisions[position]}}; }

static StateLayout layout(const Parameters *parameters, StateContents contents, CostPreset preset) {
    (void)contents, (void)preset;
    double registers = exp2(fmin(parameters->value[0], 64)); /* a hash has no more bits */
    return (StateLayout){.bytes = registers, .probes = 1, .cells = registers};
}

const Family hll_family = {
    "Hll",
    ANSWERS({FUNCTION_DISTINCT, "Distinct", METRIC_RELATIVE, .bound = NULL}),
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

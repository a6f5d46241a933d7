#include "cost/model.h"

/* AWS Fargate in us-east-1: $0.000011244 a vCPU-second and $0.000001235 a GiB-second. */
#define FARGATE_PRICES                                                                             \
    .operation_price = 1.1244e-14, .scanned_byte_price = 1.1244e-15,                               \
    .memory_byte_second_price = 1.150183379650116e-15, .horizon_seconds = 3600

static const CostModel presets[COST_PRESET_COUNT] = {
    [COSTS_MEASURED] = {"measured",
                        COSTS_MEASURED,
                        FARGATE_PRICES,
                        .disk_byte_second_price = 2.8685e-17,
                        .has_selectivity = true,
                        .counts_both_join_inputs = true,
                        .counts_subquery_steps = true,
                        .streams_series = true,
                        .stored_sample_bytes = 2,
                        .state_row_bytes = 72,
                        .per_range_row = 11,
                        .per_first_key = 16,
                        .per_further_key = 28,
                        .per_measure = 4,
                        .per_quantile_doubling = 5.5,
                        .per_distinct_row = 59,
                        .per_distinct_doubling = 13,
                        .per_distinct_miss = 207,
                        .per_distinct_value = 356,
                        .per_group_batch = 170,
                        .per_output_group = 2500,
                        .per_ingested_chain_row = 14,
                        .per_queried_chain_row = 11,
                        .per_closed_sketch = 2500,
                        .per_closed_exact_state = 1500},
    [COSTS_UNIT] = {"unit", COSTS_UNIT, FARGATE_PRICES, .stored_sample_bytes = 32,
                    .per_range_row = 1, .per_first_key = 1, .per_further_key = 1, .per_measure = 1,
                    .per_ingested_chain_row = 1, .per_queried_chain_row = 1},
};

static void take(double *value, StatedNumber stated) { *value = stated_number_or(stated, *value); }

CostModel cost_model(CostPreset preset, const Deployment *deployment) {
    CostModel model = presets[preset];
    take(&model.operation_price, deployment->cpu_operation_price);
    take(&model.scanned_byte_price, deployment->scanned_byte_price);
    take(&model.memory_byte_second_price, deployment->memory_byte_second_price);
    take(&model.disk_byte_second_price, deployment->disk_byte_second_price);
    take(&model.horizon_seconds, deployment->horizon_seconds);
    return model;
}

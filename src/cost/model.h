/* A cost model is a table of constants. The formulas are in estimates.c and usage.c, and each
 * family's own rates are in its descriptor. */
#pragma once

#include "summary/family.h"
#include "workload/deployment.h"

typedef struct {
    const char *name;
    CostPreset preset;

    /* Dollars. One CPU operation is a nanosecond. */
    double operation_price, scanned_byte_price, memory_byte_second_price, disk_byte_second_price;
    double horizon_seconds;

    /* What the model takes into account. */
    bool has_selectivity, counts_both_join_inputs, counts_subquery_steps, streams_series;
    double stored_sample_bytes; /* of retained raw data */
    double state_row_bytes;     /* beside each state */

    /* CPU operations. */
    double per_range_row;
    double per_first_key, per_further_key, per_measure; /* for each row of an exact aggregate */
    double per_quantile_doubling;                       /* of the rows in a group */
    double per_distinct_row, per_distinct_doubling, per_distinct_miss, per_distinct_value;
    double per_group_batch; /* for each group, in each ten seconds of raw data */
    double per_output_group;
    double per_ingested_chain_row, per_queried_chain_row;
    double per_closed_sketch, per_closed_exact_state;
} CostModel;

/* The preset, with whatever prices the deployment states. */
CostModel cost_model(CostPreset preset, const Deployment *deployment);

/* What a run stores beside a workload, so that the workload can be planned the same way again. */
#pragma once

#include "workload/deployment.h"

typedef struct {
    const char *read_failure;      /* why the workload could not be read; else NULL */
    bool input_ignores_guarantees; /* as its manifest says */
    /* The command line's; see PlanOptions. The workload's own deployment stays as it was read. */
    Deployment deployment;
    uint32_t last_stage;
    bool unit_costs, original_rules, ignore_guarantees;
    uint32_t disabled_rules; /* also those that did not exist yet */
    uint32_t disabled_reductions;
    double gap, time_limit_seconds;
} RunOptions;

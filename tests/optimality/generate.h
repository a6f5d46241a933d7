/* Seeded random workload files. The queries of one workload resemble each other, so that they have
 * much to share. */
#pragma once

#include "pipeline/pipeline.h"

typedef enum {
    WORKLOAD_TINY,    /* few enough plans to list them all */
    WORKLOAD_MEDIUM,  /* small enough for a solver that has no reductions */
    WORKLOAD_EXTREME, /* its numbers lie at the ends of what is legal */
} WorkloadKind;

/* Adds one line of JSON, and returns the options to plan it with. */
PlanOptions generate_workload(uint64_t seed, WorkloadKind kind, Text *json);

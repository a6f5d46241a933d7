/* Small workloads whose plans, between them, hold every operator and every family, at several
 * sizes. */
#pragma once

#include "pipeline/pipeline.h"

typedef struct {
    const char *workload_file;
    PlanOptions options;
} Probe;

typedef VECTOR(Probe) Probes;

/* The texts go into the arena. */
Probes probes_list(Arena *arena);

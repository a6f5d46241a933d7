/* Prometheus staggers its rule groups, so they have no known phase and can read no window chain. */
#pragma once

#include "pipeline/pipeline.h"

/* Plans the workload again with each such group at phase 0. NaN if it has none. */
double cost_if_aligned(const Planning *planning);

/* Lends the workload with those phases known. False, with nothing to return, if none is unknown. */
bool workload_align(const Workload *workload, Workload *aligned);

/* The facts of recorded series, settled before any part is planned. */
#pragma once

#include "memo/memo.h"
#include "pipeline/split/census.h"

Surroundings surroundings_find(Workload *workload, const PlanOptions *options, const Census *census,
                               Team *team);
void surroundings_free(Surroundings *surroundings);

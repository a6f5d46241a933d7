/* The `data_workload` object: how data arrives, and facts about each source. */
#pragma once

#include "input/claims.h"
#include "workload/workload.h"

/* Adds to the facts of earlier files, which stay as they were on failure. */
bool data_workload_read(const Value *data, bool is_promql, Claims *claims, Workload *workload,
                        Error *error);

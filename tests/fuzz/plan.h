/* What every target does with what it has read. */
#pragma once

#include "workload/workload.h"

/* If the workload `was_read`, plans it and writes the plan in each format. Frees it either way.
 * False if the validator rejects the plan, a query is dropped without a reason, or the JSON plan
 * is not JSON. */
bool plan_and_free(Workload *workload, bool was_read, Error *fault);

/* Lets two queries in three accept an error, so that sketches are planned too. */
void accept_errors(Workload *workload);

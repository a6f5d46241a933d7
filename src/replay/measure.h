/* Measures the work of a plan, and of its queries as written, on one dataset of evenly spaced rows.
 */
#pragma once

#include "replay/data.h"
#include "replay/verify.h"

/* Sets direct_work and plan_work, over the queries that both can run. `samples` may be NULL. */
void measure_work(Verification *verification, const Dataset *samples, Span period, uint64_t seed);

/* What the cost model makes of a measured run. It is given the rows that the executor counted, and
 * not the planner's estimates, which are for the workload's facts and not for the executor's data.
 */
#pragma once

#include "cost/timings.h"
#include "replay/work.h"

/* One second of each step's work. The caller frees them. */
Activity *step_activities(const Replay *replay, const Program *plan, const StepWork *work,
                          const Calibration *calibration);

typedef struct {
    double cpu_seconds; /* in each second */
    double bytes;       /* what is kept across evaluations, and one result of each step */
} Footprint;

Footprint footprint_measured(const Program *plan, const StepWork *work);

/* By the calibration in the workload's deployment. The time is NaN if that lacks an operator. */
Footprint footprint_predicted(const Replay *replay, const Program *plan, const StepWork *work);

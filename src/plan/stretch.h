/* The stretch of time that states cover, for the validator. */
#pragma once

#include "plan/plan.h"

/* Whether, at every phase, the parts that a merge takes from a range follow one another without a
 * gap or an overlap, from the start of its own stretch to the end. A rollup has no parts. */
bool merge_covers_its_range(const Plan *plan, const PlanNode *merge);

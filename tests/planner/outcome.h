/* Planning for tests. */
#pragma once

#include "tests/planner/input.h"

/* Its strings last until the running test ends. */
typedef struct {
    /* What the planner writes, then its warnings; or "failed: " and why. A text memo's group
     * numbers are spelled out as <what the group computes>, and each candidate follows its group.
     */
    const char *text;
    PlanningSummary summary;
} Outcome;

Outcome plan_workload(Workload *workload, const PlanOptions *options, Format format);
Outcome plan_json(const char *workload_file, const PlanOptions *options, Format format);
Outcome plan_input(const Input *input);

/* What a planning holds, for this folder and for tests that look inside. */
#pragma once

#include "pipeline/pipeline.h"
#include "plan/plan.h"

struct Planning {
    Workload *workload;
    PlanOptions options;
    Memo memo;
    PhysicalTable physical;
    Costs costs;
    Model model;
    Search *search;
    Work clock; /* the deadline of the search */
    Plan plan;
    PlanningSummary summary; /* its times and the sizes of its MILPs */
};

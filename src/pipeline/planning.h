/* What a planning holds, for this folder and for tests that look inside. */
#pragma once

#include "pipeline/pipeline.h"
#include "plan/plan.h"

struct Planning {
    Workload *workload;
    PlanOptions options;
    bool has_yielded; /* so `options` has the original rules, though all were asked for */
    Memo memo;
    PhysicalTable physical;
    Costs costs;
    Model model;
    Search *search;
    Work clock; /* the deadline of the search */
    Plan plan;
    PlanningSummary summary; /* its times and the sizes of its MILPs */
};

/* planning_begin, with the caller's own way to fill the empty memo and its roots. */
typedef void StageZero(void *context, Memo *memo, Workload *workload);
Planning *planning_begin_with(Workload *workload, const PlanOptions *options, StageZero *fill,
                              void *context);

CostModel planning_cost_model(const Workload *workload, const PlanOptions *options);

/* For the summary of several parts. */
void planning_summary_add_sizes(PlanningSummary *sum, const PlanningSummary *part);
void planning_summary_count_queries(PlanningSummary *summary, const Workload *workload);

#include "pipeline/aligned.h"

#include "pipeline/planning.h"

#include <math.h>

/* A dashboard is a cohort too, but nobody decides when it is opened. */
static bool is_staggered(const Query *query) {
    const Schedule *schedule = &query->schedule;
    return query->status == QUERY_PLANNED && schedule->kind == SCHEDULE_INTERVAL &&
           schedule->cohort && !schedule->has_phase && schedule->idle_share == 0 &&
           schedule->span_ms == 0;
}

bool workload_align(const Workload *workload, Workload *aligned) {
    bool differs = false;
    for (uint32_t i = 0; i < workload->queries.count; i++)
        differs |= is_staggered(&workload->queries.items[i]);
    if (!differs) return false;
    *aligned = workload_borrow(workload);
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query query = workload->queries.items[i];
        query.schedule.has_phase |= is_staggered(&query);
        VECTOR_PUSH(&aligned->queries, query);
    }
    return true;
}

double cost_if_aligned(const Planning *planning) {
    Workload aligned;
    if (!workload_align(planning->workload, &aligned)) return NAN;
    PlanOptions options = planning->options;
    if (planning->has_yielded) options.original_rules = false;
    Planning *again = planning_begin(&aligned, &options);
    Error error;
    double cost = planning_finish(again, &error) ? again->plan.cost : NAN;
    planning_free(again);
    workload_return(&aligned);
    return cost;
}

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

double cost_if_aligned(const Planning *planning) {
    const Workload *workload = planning->workload;
    /* It borrows all that planning only reads. */
    Workload aligned = {.id = workload->id,
                        .facts = workload->facts,
                        .catalog = workload->catalog,
                        .deployment = workload->deployment};
    bool differs = false;
    for (uint32_t i = 0; i < workload->queries.count; i++)
        differs |= is_staggered(&workload->queries.items[i]);
    if (!differs) return NAN;
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query query = workload->queries.items[i];
        query.schedule.has_phase |= is_staggered(&query);
        VECTOR_PUSH(&aligned.queries, query);
    }
    Planning *again = planning_begin(&aligned, &planning->options);
    Error error;
    double cost = planning_finish(again, &error) ? again->plan.cost : NAN;
    planning_free(again);
    VECTOR_FREE(&aligned.queries);
    VECTOR_FREE(&aligned.warnings);
    arena_free(&aligned.arena);
    return cost;
}

#include "report/explanation.h"

#include "report/explain.h"
#include "report/route.h"

Planning *planning_until(const Planning *planning, Stage stage) {
    Workload *workload = planning->workload;
    PlanOptions options = planning->options;
    options.last_stage = stage;
    /* Stage 0 skips a query that a later stage gave up on, and would repeat its warnings. */
    uint32_t warnings = workload->warnings.count;
    IndexVector revived = {0};
    for (uint32_t query = 0; query < workload->queries.count; query++) {
        if (workload->queries.items[query].status == QUERY_PLANNED ||
            !HAS_ID(planning->memo.roots.items[query]))
            continue;
        workload->queries.items[query].status = QUERY_PLANNED;
        VECTOR_PUSH(&revived, query);
    }
    Planning *earlier = planning_begin(workload, &options);
    for (uint32_t i = 0; i < revived.count; i++)
        workload->queries.items[revived.items[i]].status = QUERY_INFEASIBLE;
    workload->warnings.count = warnings;
    VECTOR_FREE(&revived);
    return earlier;
}

static double urgency(const Explainer *explainer, uint32_t query) {
    QueryStatus status = explainer->planning->workload->queries.items[query].status;
    return status == QUERY_PLANNED   ? explainer->shares.cost_of_query[query]
           : status == QUERY_SKIPPED ? -1
                                     : INFINITY;
}

static int most_urgent_first(const void *left, const void *right, void *explainer) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = COMPARE(urgency(explainer, b), urgency(explainer, a));
    return order ? order : COMPARE(a, b);
}

Explainer explainer_open(Planning *planning, uint32_t query) {
    const Plan *plan = &planning->plan;
    Explainer explainer = {.planning = planning,
                           .whole = whole_open(&planning->model, plan),
                           .shares = attribution_of(plan)};
    for (uint32_t each = 0; each < plan->node_of_query.count; each++)
        if (query == NO_INDEX || query == each) VECTOR_PUSH(&explainer.order, each);
    if (explainer.order.count > 1)
        qsort_r(explainer.order.items, explainer.order.count, sizeof(uint32_t), most_urgent_first,
                &explainer);
    return explainer;
}

void explainer_close(Explainer *explainer) {
    attribution_free(&explainer->shares);
    VECTOR_FREE(&explainer->order);
    whole_close(&explainer->whole);
    if (explainer->offered) planning_free(explainer->offered);
}

Explanation explanation_of(Explainer *explainer, uint32_t query) {
    Planning *planning = explainer->planning;
    if (!explainer->offered && planning->workload->queries.items[query].target.error == 0)
        explainer->offered = planning_until(planning, STAGE_PASS1);
    Explanation explanation = {0};
    explanation.route = describe_route(&planning->plan, planning->plan.node_of_query.items[query],
                                       &explanation.arena);
    Part part = part_around(&explainer->whole, query, false);
    explanation.others = find_other_routes(&part, &explanation.arena);
    explanation.pruned =
        find_pruned(planning, query, &part.own,
                    explainer->offered ? &explainer->offered->memo : NULL, &explanation.arena);
    part_free(&part);
    return explanation;
}

void explanation_free(Explanation *explanation) {
    VECTOR_FREE(&explanation->others);
    pruned_list_free(&explanation->pruned);
    arena_free(&explanation->arena);
}

void explain_queries(Planning *planning, uint32_t query, Format format, Text *text) {
    Explainer explainer = explainer_open(planning, query);
    if (format == FORMAT_TEXT)
        explainer_write_text(&explainer, text);
    else
        explainer_write_json(&explainer, text);
    explainer_close(&explainer);
}

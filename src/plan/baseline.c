/* What the queries would cost without a planner. It is priced even where no raw data is kept. */
#include "plan/plan.h"

typedef struct {
    const Plan *plan;
    Map seen;          /* within one query, a repeated subexpression is computed once */
    int64_t *reach_ms; /* per source */
    IndexVector sources;
} Baseline;

static double cost_as_written(Baseline *baseline, GroupId group, Place place) {
    const Memo *memo = baseline->plan->memo;
    const Costs *costs = baseline->plan->costs;
    Contexts *contexts = baseline->plan->contexts;
    Hash key = place_hash(contexts, place);
    key.low ^= group.index;
    uint32_t fresh = baseline->seen.count;
    if (map_intern(&baseline->seen, key, fresh) != fresh) return 0;

    CandidateId written = memo->groups.first_candidate[group.index];
    const Operation *operation = candidate_operation(memo, written);
    double cost = cost_of_run(costs, written, (SummaryId){0},
                              run_at(contexts, &costs->model, place, AT_QUERY));
    if (operation->kind == OPERATOR_SCAN) {
        uint32_t source = memo->groups.source[group.index].index;
        baseline->reach_ms[source] =
            MAX(baseline->reach_ms[source], place_reach_ms(contexts, place));
        VECTOR_PUSH(&baseline->sources, source);
    }
    Place below = place_of_inputs(contexts, operation, place);
    FOR_EACH_INPUT (input, memo, written)
        cost += cost_as_written(baseline, memo->inputs.group[input.index], below);
    return cost;
}

void plan_price_baseline(Plan *plan) {
    const Memo *memo = plan->memo;
    Baseline baseline = {.plan = plan, .reach_ms = ALLOCATE(int64_t, memo->sources.count)};
    for (uint32_t query = 0; query < memo->roots.count; query++) {
        VECTOR_PUSH(&plan->baseline_of_query, 0);
        if (plan->node_of_query.items[query] == NO_INDEX) continue;
        map_clear(&baseline.seen);
        double cost =
            cost_as_written(&baseline, memo->roots.items[query],
                            place_of_query(plan->contexts, &memo->workload->queries.items[query]));
        while (baseline.sources.count) {
            uint32_t source = VECTOR_POP(&baseline.sources);
            cost += retention_cost(price_of_raw_data(plan->costs, (SourceId){source}),
                                   baseline.reach_ms[source]);
            baseline.reach_ms[source] = 0;
        }
        plan->baseline_of_query.items[query] = cost;
        plan->baseline_cost += cost;
    }
    map_free(&baseline.seen);
    VECTOR_FREE(&baseline.sources);
    free(baseline.reach_ms);
}

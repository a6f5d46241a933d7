/* Each query's latency, from the plan's nodes alone. */
#include "plan/plan.h"

static Delay node_delay(const Plan *plan, const PlanNode *node) {
    return delay_of_execution(plan->costs, plan->contexts, node->candidate, node->summary,
                              node->place, node->alternative);
}

void plan_measure_latency(Plan *plan) {
    Delay *delays = ALLOCATE(Delay, plan->nodes.count);
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        delays[i] = node_delay(plan, &plan->nodes.items[i]);
    uint32_t *reached_by_plus_one = ALLOCATE(uint32_t, plan->nodes.count);
    IndexVector pending = {0};
    plan->latency_ms.count = 0;
    for (uint32_t query = 0; query < plan->node_of_query.count; query++) {
        Delay total = {0};
        if (plan->node_of_query.items[query] != NO_INDEX)
            VECTOR_PUSH(&pending, plan->node_of_query.items[query]);
        while (pending.count) {
            uint32_t index = VECTOR_POP(&pending);
            if (reached_by_plus_one[index] == query + 1) continue;
            reached_by_plus_one[index] = query + 1;
            total = delays_together(total, delays[index]);
            const PlanNode *node = &plan->nodes.items[index];
            if (alternative_is_kept(node->alternative)) continue;
            for (uint32_t i = 0; i < node_input_count(plan, node); i++)
                VECTOR_PUSH(&pending, node->inputs[i]);
        }
        VECTOR_PUSH(&plan->latency_ms, total.run_ms + total.wait_ms);
    }
    VECTOR_FREE(&pending);
    free(reached_by_plus_one);
    free(delays);
}

uint32_t plan_first_late_query(const Plan *plan) {
    for (uint32_t query = 0; query < plan->latency_ms.count; query++)
        if (!within_limit(plan->latency_ms.items[query], latency_limit_ms(plan->memo, query)))
            return query;
    return NO_INDEX;
}

/* Up, so that the figure works as a limit. */
void text_add_latency(Text *text, double ms) {
    double unit = ms > 1e-280 ? pow(10, floor(log10(ms)) - 3) : 1;
    text_format(text, "%.12g ms", ceil(ms / unit * (1 - 1e-12)) * unit);
}

void explain_refusal(const Request *request, Text *text) {
    text_format(text, "max_latency_ms is %.12g, but %s takes ", request->limit_ms,
                request->is_least_proven ? "its fastest plan"
                                         : "the fastest plan found within the work limit");
    text_add_latency(text, request->least_ms);
}

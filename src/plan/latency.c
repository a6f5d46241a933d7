/* Each query's latency, from the plan's nodes alone. */
#include "plan/plan.h"

DelayMeter delay_meter(const Plan *plan) {
    DelayMeter meter = {plan, ALLOCATE(Delay, plan->nodes.count),
                        .reached_in = ALLOCATE(uint32_t, plan->nodes.count)};
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        const PlanNode *node = &plan->nodes.items[i];
        if (!node_is_foreign(plan, node))
            meter.delays[i] = delay_of_execution(plan->costs, plan->contexts, node->candidate,
                                                 node->summary, node->place, node->alternative);
    }
    return meter;
}

Delay delay_meter_read(DelayMeter *meter, const uint32_t *nodes, uint32_t count) {
    Delay total = {0};
    meter->walk++;
    for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(&meter->pending, nodes[i]);
    while (meter->pending.count) {
        uint32_t index = VECTOR_POP(&meter->pending);
        if (meter->reached_in[index] == meter->walk) continue;
        meter->reached_in[index] = meter->walk;
        total = delays_together(total, meter->delays[index]);
        const PlanNode *node = &meter->plan->nodes.items[index];
        if (alternative_is_kept(node->alternative)) continue;
        for (uint32_t i = 0; i < node_input_count(meter->plan, node); i++)
            VECTOR_PUSH(&meter->pending, node->inputs[i]);
    }
    return total;
}

void delay_meter_free(DelayMeter *meter) {
    VECTOR_FREE(&meter->pending);
    free(meter->reached_in);
    free(meter->delays);
}

void plan_measure_latency(Plan *plan) {
    DelayMeter meter = delay_meter(plan);
    plan->latency_ms.count = 0;
    for (uint32_t query = 0; query < plan->node_of_query.count; query++) {
        const uint32_t *node = &plan->node_of_query.items[query];
        Delay total = delay_meter_read(&meter, node, *node != NO_INDEX);
        VECTOR_PUSH(&plan->latency_ms, total.run_ms + total.wait_ms);
    }
    delay_meter_free(&meter);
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

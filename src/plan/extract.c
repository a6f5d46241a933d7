/* From a selection in the choice graph to the plan's nodes. */
#include "plan/plan.h"

double plan_node_cost(const Plan *plan, const PlanNode *node) {
    if (node_is_foreign(plan, node)) return 0;
    const Costs *costs = plan->costs;
    GroupId group = node_group(plan, node);
    Run run = run_at(plan->contexts, &costs->model, node->place, node->alternative);
    double cost = cost_of_run(costs, node->candidate, node->summary, run);
    if (run.kept)
        cost += retention_cost(
            price_of_keeping(costs, group, node->summary, node->period_ms, run.at_ingestion),
            node->retention_ms);
    if (node->raw_retention_ms)
        cost += retention_cost(price_of_raw_data(costs, plan->memo->groups.source[group.index]),
                               node->raw_retention_ms);
    return cost;
}

static Hash node_hash(const Plan *plan, const PlanNode *node) {
    const Memo *memo = plan->memo;
    const double *size = summary_parameters(memo, node->summary)->value;
    Hash place = place_hash(plan->contexts, node->place);
    Hash hash = HASH_WORDS(
        HASH_PARTS(memo->groups.hash[node_group(plan, node).index]),
        HASH_PARTS(node_operation(plan, node)->hash), HASH_PARTS(place), node->alternative,
        number_bits(size[0]), number_bits(size[1]), number_bits(size[2]), number_bits(size[3]),
        number_bits(node->claimed_failure), candidate_level(memo, node->candidate)->metric);
    for (uint32_t i = 0; i < node_input_count(plan, node); i++)
        hash = hash_combine(hash, plan->nodes.items[node->inputs[i]].hash);
    return hash;
}

void plan_rename_nodes(Plan *plan) {
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        PlanNode node = plan->nodes.items[i];
        if (node.alternative == AT_QUERY_SHARED) node.alternative = AT_QUERY;
        if (!node_is_foreign(plan, &node)) plan->nodes.items[i].hash = node_hash(plan, &node);
    }
}

static uint32_t add_node(Plan *plan, const Model *model, Result result, uint32_t way,
                         const uint32_t *node_of_result) {
    const Memo *memo = plan->memo;
    const Site *site = &model->sites.items[result.owner];
    const uint32_t *inputs = model->graph.inputs.items;
    Way chosen = model->ways.items[way];
    PlanNode node = {.place = site->place,
                     .candidate = chosen.candidate,
                     .summary = memo->candidates.summary[chosen.candidate.index],
                     .alternative = site->alternative};
    for (uint32_t i = 0; i < node_input_count(plan, &node); i++)
        node.inputs[i] = node_of_result[inputs[model->graph.first_input.items[way] + i]];
    if (candidate_reads_sketch(memo, node.candidate))
        node.summary = plan->nodes.items[node.inputs[0]].summary;
    if (chosen.guarantee != NO_INDEX) {
        node.claimed_failure = memo->guarantees.failure[chosen.guarantee];
        node.claimed_error = memo->guarantees.error[chosen.guarantee];
    }
    if (site->ladder != NO_INDEX) node.period_ms = model->ladders.items[site->ladder].period_ms;
    node.hash = node_hash(plan, &node);
    VECTOR_PUSH(&plan->nodes, node);
    return plan->nodes.count - 1;
}

/* A source's raw data is paid for once, by the scan that reads furthest back. Ties go by id, which
 * no order of queries changes. */
static void assign_raw_retention(Plan *plan) {
    const Memo *memo = plan->memo;
    uint32_t *payer_plus_one = ALLOCATE(uint32_t, memo->sources.count);
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        PlanNode *node = &plan->nodes.items[i];
        if (node_operation(plan, node)->kind != OPERATOR_SCAN ||
            alternative_is_at_ingestion(node->alternative))
            continue;
        uint32_t *payer = &payer_plus_one[memo->groups.source[node_group(plan, node).index].index];
        int64_t reach = place_reach_ms(plan->contexts, node->place);
        PlanNode *rival = *payer ? &plan->nodes.items[*payer - 1] : NULL;
        int order = COMPARE(reach, rival ? rival->raw_retention_ms : 0);
        if (order < 0 || (order == 0 && (!rival || rival->hash.high < node->hash.high))) continue;
        if (rival) rival->raw_retention_ms = 0;
        node->raw_retention_ms = reach;
        *payer = i + 1;
    }
    free(payer_plus_one);
}

/* Sharing within an evaluation costs nothing, so it is named only now, from the readers. */
static void name_lifetimes(Plan *plan) {
    uint32_t *readers = ALLOCATE(uint32_t, plan->nodes.count);
    for (uint32_t query = 0; query < plan->node_of_query.count; query++)
        if (plan->node_of_query.items[query] != NO_INDEX)
            readers[plan->node_of_query.items[query]]++;
    for (uint32_t i = plan->nodes.count; i-- > 0;) {
        PlanNode *node = &plan->nodes.items[i];
        if (readers[i] > 1 && node->alternative == AT_QUERY) node->alternative = AT_QUERY_SHARED;
        for (uint32_t j = 0; j < node_input_count(plan, node); j++) readers[node->inputs[j]]++;
    }
    free(readers);
}

/* Returns the node that has the step's result. */
static uint32_t take_step(Plan *plan, const Model *model, Step step,
                          const uint32_t *node_of_result) {
    Result result = model->results.items[step.result];
    if (HAS_ID(model->ways.items[step.way].candidate))
        return add_node(plan, model, result, step.way, node_of_result);
    const ChoiceGraph *graph = &model->graph;
    uint32_t node = node_of_result[graph->inputs.items[graph->first_input.items[step.way]]];
    if (result.kind == RESULT_KEPT_RUNG)
        plan->nodes.items[node].retention_ms = model_rung_need_ms(model, result);
    return node;
}

/* Only the nodes that differ from all before them are added and paid for. Overwrites the entries
 * of node_of_result that are on the route, and returns the last. */
static uint32_t add_own_route(Plan *plan, const Model *model, const Steps *route,
                              uint32_t *node_of_result, Map *node_by_hash) {
    for (uint32_t i = node_by_hash->count; i < plan->nodes.count; i++)
        map_intern(node_by_hash, plan->nodes.items[i].hash, i);
    for (uint32_t i = 0; i < route->count; i++) {
        Step step = route->items[i];
        uint32_t fresh = plan->nodes.count, node = take_step(plan, model, step, node_of_result);
        if (node == fresh) node = map_intern(node_by_hash, plan->nodes.items[fresh].hash, fresh);
        if (node == fresh)
            plan->cost += model->graph.cost.items[step.way];
        else
            plan->nodes.count = fresh;
        node_of_result[step.result] = node;
    }
    return node_of_result[VECTOR_LAST(route).result];
}

static void add_own_routes(Plan *plan, const Model *model, const Request *requests,
                           uint32_t *node_of_result) {
    Map node_by_hash = {0};
    for (uint32_t query = 0; query < model->result_of_query.count; query++) {
        if (model->result_of_query.items[query] == NO_INDEX) continue;
        const Request *request = requests++;
        if (request->is_refused) plan->node_of_query.items[query] = NO_INDEX;
        if (request->own_route.count)
            plan->node_of_query.items[query] =
                add_own_route(plan, model, &request->own_route, node_of_result, &node_by_hash);
    }
    map_free(&node_by_hash);
}

Plan plan_extract(Model *model, const Selection *selection) {
    return plan_extract_routes(model, selection, NULL);
}

Plan plan_extract_routes(Model *model, const Selection *selection, const Request *requests) {
    Plan plan = {.memo = model->memo,
                 .costs = model->costs,
                 .contexts = &model->contexts,
                 .cost = selection->cost,
                 .lower_bound = selection->lower_bound,
                 .optimal = selection->optimal};
    VECTOR_RESERVE(&plan.nodes, model->graph.required.count + 1);
    CHECK(plan.nodes.items); /* for the static analyzer, which cannot see that inputs come first */
    uint32_t *node_of_result = ALLOCATE(uint32_t, model->results.count);
    for (uint32_t result = 0; result < model->results.count; result++) {
        uint32_t way = selection->way_of_result[result];
        if (way != NO_INDEX && model->results.items[result].kind != RESULT_RAW_RUNG)
            node_of_result[result] = take_step(&plan, model, (Step){result, way}, node_of_result);
    }
    for (uint32_t query = 0; query < model->result_of_query.count; query++) {
        uint32_t result = model->result_of_query.items[query];
        VECTOR_PUSH(&plan.node_of_query, result == NO_INDEX ? NO_INDEX : node_of_result[result]);
    }
    if (requests) add_own_routes(&plan, model, requests, node_of_result);
    free(node_of_result);

    assign_raw_retention(&plan);
    name_lifetimes(&plan);
    for (uint32_t i = 0; i < plan.nodes.count; i++)
        plan.nodes.items[i].cost = plan_node_cost(&plan, &plan.nodes.items[i]);
    return plan;
}

void plan_free(Plan *plan) {
    VECTOR_FREE(&plan->nodes);
    VECTOR_FREE(&plan->node_of_query);
    VECTOR_FREE(&plan->achieved);
    VECTOR_FREE(&plan->latency_ms);
    VECTOR_FREE(&plan->baseline_of_query);
}

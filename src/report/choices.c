#include "report/choices.h"

uint32_t *choices_create(const Model *model) {
    uint32_t *choices = ALLOCATE(uint32_t, model->results.count);
    memset(choices, 0xFF, model->results.count * sizeof *choices);
    return choices;
}

typedef struct {
    const Model *model;
    const Plan *plan;
    Map way_by_pair; /* of a result and a node */
    uint32_t *choices;
} Matcher;

enum { NO_MATCH = NO_INDEX - 1 };

static uint32_t matching_way(Matcher *matcher, uint32_t result, uint32_t node);

static bool executes_as(const Model *model, uint32_t result, Way way, const PlanNode *node) {
    const Site *site = &model->sites.items[model->results.items[result].owner];
    return SAME_ID(way.candidate, node->candidate) &&
           compare_places(&site->place, &node->place) == 0 &&
           site->alternative ==
               (node->alternative == AT_QUERY_SHARED ? AT_QUERY : node->alternative) &&
           (way.guarantee == NO_INDEX ||
            model->memo->guarantees.failure[way.guarantee] == node->claimed_failure);
}

/* The node that an input of the way must come to. Raw data's rungs come to none. */
static uint32_t node_for_input(const Matcher *matcher, uint32_t way, uint32_t position,
                               uint32_t node) {
    if (!HAS_ID(matcher->model->ways.items[way].candidate)) return node;
    const PlanNode *executed = &matcher->plan->nodes.items[node];
    return position < node_input_count(matcher->plan, executed) ? executed->inputs[position]
                                                                : NO_INDEX;
}

static bool way_matches(Matcher *matcher, uint32_t result, uint32_t way, uint32_t node) {
    const Model *model = matcher->model;
    if (HAS_ID(model->ways.items[way].candidate) &&
        !executes_as(model, result, model->ways.items[way], &matcher->plan->nodes.items[node]))
        return false;
    uint32_t position = 0;
    for (EACH_WAY_INPUT(input, &model->graph, way))
        if (matching_way(matcher, *input, node_for_input(matcher, way, position++, node)) ==
            NO_MATCH)
            return false;
    return true;
}

static uint32_t matching_way(Matcher *matcher, uint32_t result, uint32_t node) {
    const ChoiceGraph *graph = &matcher->model->graph;
    if (node == NO_INDEX) return graph->first_way.items[result];
    Hash key = map_key(result, node, 0, 0);
    uint32_t known = map_find(&matcher->way_by_pair, key);
    if (known != NO_INDEX) return known;
    FOR_EACH_WAY (way, graph, result)
        if (way_matches(matcher, result, way, node))
            return map_intern(&matcher->way_by_pair, key, way);
    return map_intern(&matcher->way_by_pair, key, NO_MATCH);
}

static void choose(Matcher *matcher, uint32_t result, uint32_t node) {
    if (matcher->choices[result] != NO_INDEX) return;
    uint32_t way = matching_way(matcher, result, node), position = 0;
    CHECK(way != NO_MATCH);
    matcher->choices[result] = way;
    for (EACH_WAY_INPUT(input, &matcher->model->graph, way))
        choose(matcher, *input, node_for_input(matcher, way, position++, node));
}

uint32_t *choices_of_plan(const Model *model, const Plan *plan) {
    Matcher matcher = {model, plan, {0}, choices_create(model)};
    for (uint32_t query = 0; query < plan->node_of_query.count; query++)
        if (plan->node_of_query.items[query] != NO_INDEX)
            choose(&matcher, model->result_of_query.items[query], plan->node_of_query.items[query]);
    map_free(&matcher.way_by_pair);
    return matcher.choices;
}

Plan plan_of_choices(Model *model, uint32_t *choices) {
    Plan plan = plan_extract(model, &(Selection){.way_of_result = choices});
    for (uint32_t query = 0; query < plan.node_of_query.count; query++) {
        uint32_t result = model->result_of_query.items[query];
        if (result != NO_INDEX && choices[result] == NO_INDEX)
            plan.node_of_query.items[query] = NO_INDEX;
    }
    for (uint32_t i = 0; i < plan.nodes.count; i++) plan.cost += plan.nodes.items[i].cost;
    return plan;
}

static void meet(Reach *reach, uint32_t result) {
    uint32_t fresh = reach->results.count;
    if (map_intern(&reach->position, map_key(result, 0, 0, 0), fresh) == fresh)
        VECTOR_PUSH(&reach->results, result);
}

void reach_add(Reach *reach, const ChoiceGraph *graph, uint32_t result, const uint32_t *choices) {
    uint32_t next = reach->results.count;
    for (meet(reach, result); next < reach->results.count; next++) {
        uint32_t at = reach->results.items[next];
        FOR_EACH_WAY (way, graph, at) {
            if (choices && choices[at] != way) continue;
            reach->way_count++;
            for (EACH_WAY_INPUT(input, graph, way)) meet(reach, *input);
        }
    }
}

void reach_sort(Reach *reach) {
    VECTOR_SORT(&reach->results, compare_indexes);
    map_clear(&reach->position);
    for (uint32_t i = 0; i < reach->results.count; i++)
        map_intern(&reach->position, map_key(reach->results.items[i], 0, 0, 0), i);
}

void reach_free(Reach *reach) {
    VECTOR_FREE(&reach->results);
    map_free(&reach->position);
}

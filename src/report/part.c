#include "report/part.h"

#include "base/sets.h"
#include "report/route.h"

/* A dozen searches of this size take about a second. */
enum { MOST_WAYS = 30000 };

static uint32_t *find_components(const ChoiceGraph *graph) {
    uint32_t count = choice_graph_result_count(graph), *parent = ALLOCATE(uint32_t, count);
    bool *reached = ALLOCATE(bool, count);
    for (uint32_t result = 0; result < count; result++) parent[result] = result;
    for (uint32_t i = 0; i < graph->required.count; i++) reached[graph->required.items[i]] = true;
    for (uint32_t result = count; result-- > 0;) {
        if (!reached[result]) continue;
        FOR_EACH_WAY (way, graph, result) {
            for (EACH_WAY_INPUT(input, graph, way)) {
                reached[*input] = true;
                sets_unite(parent, result, *input);
            }
        }
    }
    for (uint32_t result = 0; result < count; result++) parent[result] = sets_root(parent, result);
    free(reached);
    return parent;
}

Whole whole_open(Model *model, const Plan *plan) {
    model_widen(model);
    return (Whole){model, plan, choices_of_plan(model, plan), find_components(&model->graph),
                   MOST_WAYS};
}

void whole_close(Whole *whole) {
    free(whole->choices);
    free(whole->component);
}

/* Per result, one more than the last of the query's own results that it could rest on. Results come
 * after their inputs, so a greater number means more work in common. */
static uint32_t *find_closeness(const Part *part) {
    const ChoiceGraph *graph = &part->whole->model->graph;
    const uint32_t *component = part->whole->component;
    uint32_t count = choice_graph_result_count(graph), *closeness = ALLOCATE(uint32_t, count);
    for (uint32_t i = 0; i < part->own.results.count; i++)
        closeness[part->own.results.items[i]] = part->own.results.items[i] + 1;
    for (uint32_t first = part->own.results.items[0], result = first; result < count; result++) {
        if (component[result] != component[first]) continue;
        FOR_EACH_WAY (way, graph, result)
            for (EACH_WAY_INPUT(input, graph, way))
                closeness[result] = MAX(closeness[result], closeness[*input]);
    }
    return closeness;
}

typedef struct {
    uint32_t query, result, closeness;
} Neighbour;

static int closest_first(const void *left, const void *right) {
    const Neighbour *a = left, *b = right;
    return a->closeness != b->closeness ? COMPARE(b->closeness, a->closeness)
                                        : COMPARE(a->query, b->query);
}

static void add_neighbours(Part *part, bool holds_limited) {
    const Whole *whole = part->whole;
    const Model *model = whole->model;
    uint32_t *closeness = find_closeness(part);
    uint32_t component = whole->component[model->result_of_query.items[part->query]];
    VECTOR(Neighbour) neighbours = {0};
    for (uint32_t query = 0; query < model->result_of_query.count; query++) {
        uint32_t result = model->result_of_query.items[query];
        if (query != part->query && result != NO_INDEX && whole->component[result] == component)
            VECTOR_PUSH(&neighbours, (Neighbour){query, result, closeness[result]});
    }
    VECTOR_SORT(&neighbours, closest_first);
    for (uint32_t i = 0; i < neighbours.count; i++) {
        Neighbour neighbour = neighbours.items[i];
        if (part->all.way_count - part->own.way_count >= whole->most_ways ||
            (holds_limited && isfinite(latency_limit_ms(model->memo, neighbour.query)))) {
            reach_add(&part->held, &model->graph, neighbour.result, whole->choices);
            continue;
        }
        reach_add(&part->all, &model->graph, neighbour.result, NULL);
        VECTOR_PUSH(&part->queries, neighbour.query);
    }
    VECTOR_FREE(&neighbours);
    free(closeness);
}

static double cost_of_choices(const Part *part) {
    double cost = 0;
    for (uint32_t i = 0; i < part->all.results.count; i++) {
        uint32_t result = part->all.results.items[i], way = part->whole->choices[result];
        if (way != NO_INDEX) cost += part_way_cost(part, result, way);
    }
    return cost;
}

/* Unlike the choices, the nodes show a result that is computed twice. */
static double cost_of_nodes(const Part *part) {
    const Plan *plan = part->whole->plan;
    IndexVector nodes = {0};
    routes_nodes(plan, part->queries.items, part->queries.count, &nodes);
    double cost = 0;
    for (uint32_t i = 0; i < nodes.count; i++) cost += plan->nodes.items[nodes.items[i]].cost;
    VECTOR_FREE(&nodes);
    return cost;
}

Part part_around(const Whole *whole, uint32_t query, bool holds_limited) {
    const Model *model = whole->model;
    Part part = {.whole = whole, .query = query};
    VECTOR_PUSH(&part.queries, query);
    reach_add(&part.own, &model->graph, model->result_of_query.items[query], NULL);
    reach_add(&part.all, &model->graph, model->result_of_query.items[query], NULL);
    reach_sort(&part.own);
    add_neighbours(&part, holds_limited);
    reach_sort(&part.all);
    part.cost = part.held.results.count ? cost_of_choices(&part) : cost_of_nodes(&part);
    return part;
}

void part_free(Part *part) {
    VECTOR_FREE(&part->queries);
    reach_free(&part->own);
    reach_free(&part->all);
    reach_free(&part->held);
}

double part_way_cost(const Part *part, uint32_t result, uint32_t way) {
    bool paid =
        part->whole->choices[result] == way && reach_position(&part->held, result) != NO_INDEX;
    return paid ? 0 : part->whole->model->graph.cost.items[way];
}

/* The condition becomes part of the graph, so that the usual search can solve it. Each result that
 * the query could use gets a twin: the same result, had in a manner that meets the condition. The
 * query requires its twin. A way that both can take becomes a result, so that it is paid for once.
 */
#include "report/force.h"

#include <math.h>

/* A small query's difference would vanish in the plan's own gap. The limit is for the rare part
 * that is hard to close so far, and leaves a bound. */
static const SearchOptions search_options = {.gap = 1e-8, .time_limit_seconds = 0.5};

#define ROUNDING 1e-12

typedef struct {
    const Part *part;
    const ChoiceGraph *whole;
    Condition condition;
    ChoiceGraph graph;
    IndexVector original_way; /* per way of `graph` */
    uint32_t *plain,
        *twin;        /* per position in the part: results of `graph`; a twin may be NO_INDEX */
    IndexVector paid; /* per way of the result in hand: the result that pays for it */
} Forcing;

static uint32_t twin_of(const Forcing *forcing, uint32_t result) {
    return forcing->twin[reach_position(&forcing->part->all, result)];
}

static bool is_marked(const Forcing *forcing, uint32_t result, uint32_t way) {
    return forcing->condition.marks(forcing->condition.context, result, way);
}

static bool can_meet(const Forcing *forcing, uint32_t result, uint32_t way) {
    bool avoids = forcing->condition.avoids;
    if (is_marked(forcing, result, way)) return !avoids;
    for (EACH_WAY_INPUT(input, forcing->whole, way))
        if ((twin_of(forcing, *input) != NO_INDEX) != avoids) return !avoids;
    return avoids;
}

static void add_way(Forcing *forcing, uint32_t original, double cost, const uint32_t *inputs,
                    uint32_t count) {
    choice_graph_add_way(&forcing->graph, cost, inputs, count);
    VECTOR_PUSH(&forcing->original_way, original);
}

static void copy_way(Forcing *forcing, uint32_t result, uint32_t way) {
    IndexVector inputs = {0};
    for (EACH_WAY_INPUT(input, forcing->whole, way))
        VECTOR_PUSH(&inputs, forcing->plain[reach_position(&forcing->part->all, *input)]);
    add_way(forcing, way, part_way_cost(forcing->part, result, way), inputs.items, inputs.count);
    VECTOR_FREE(&inputs);
}

static void add_twin_ways(Forcing *forcing, uint32_t result, uint32_t way, uint32_t paid) {
    if (is_marked(forcing, result, way)) {
        add_way(forcing, way, 0, &paid, 1);
        return;
    }
    IndexVector all = {0};
    VECTOR_PUSH(&all, paid);
    for (EACH_WAY_INPUT(input, forcing->whole, way)) {
        uint32_t twin = twin_of(forcing, *input);
        if (forcing->condition.avoids)
            VECTOR_PUSH(&all, twin);
        else if (twin != NO_INDEX)
            add_way(forcing, way, 0, (uint32_t[]){paid, twin}, 2);
    }
    if (forcing->condition.avoids) add_way(forcing, way, 0, all.items, all.count);
    VECTOR_FREE(&all);
}

static void add_result(Forcing *forcing, uint32_t position) {
    uint32_t result = forcing->part->all.results.items[position];
    uint32_t first = forcing->whole->first_way.items[result];
    bool own = reach_position(&forcing->part->own, result) != NO_INDEX, has_twin = false;
    forcing->paid.count = 0;
    FOR_EACH_WAY (way, forcing->whole, result) {
        bool meets = own && can_meet(forcing, result, way);
        if (meets) copy_way(forcing, result, way);
        VECTOR_PUSH(&forcing->paid, meets ? choice_graph_end_result(&forcing->graph) : NO_INDEX);
        has_twin |= meets;
    }
    for (uint32_t i = 0; i < forcing->paid.count; i++) {
        if (forcing->paid.items[i] == NO_INDEX)
            copy_way(forcing, result, first + i);
        else
            add_way(forcing, first + i, 0, &forcing->paid.items[i], 1);
    }
    forcing->plain[position] = choice_graph_end_result(&forcing->graph);
    for (uint32_t i = 0; i < forcing->paid.count; i++)
        if (forcing->paid.items[i] != NO_INDEX)
            add_twin_ways(forcing, result, first + i, forcing->paid.items[i]);
    forcing->twin[position] = has_twin ? choice_graph_end_result(&forcing->graph) : NO_INDEX;
}

/* Where a result and its twin are both needed, the twin's way serves both. */
static Forced read_selection(const Forcing *forcing, const Selection *selection) {
    const Part *part = forcing->part;
    Model *model = part->whole->model;
    uint32_t *choices = choices_create(model);
    bool *needed = ALLOCATE(bool, part->all.results.count);
    for (uint32_t i = 0; i < part->queries.count; i++)
        needed[reach_position(&part->all, model->result_of_query.items[part->queries.items[i]])] =
            true;
    double cost = 0;
    for (uint32_t position = part->all.results.count; position-- > 0;) {
        if (!needed[position]) continue;
        uint32_t result = part->all.results.items[position], twin = forcing->twin[position];
        uint32_t way = twin == NO_INDEX ? NO_INDEX : selection->way_of_result[twin];
        if (way == NO_INDEX) way = selection->way_of_result[forcing->plain[position]];
        way = choices[result] = forcing->original_way.items[way];
        cost += part_way_cost(part, result, way);
        for (EACH_WAY_INPUT(input, forcing->whole, way))
            needed[reach_position(&part->all, *input)] = true;
    }
    double difference = cost - part->cost;
    Forced forced = {plan_of_choices(model, choices),
                     fabs(difference) > ROUNDING * cost ? difference : 0,
                     part->held.results.count > 0 || !selection->optimal};
    plan_measure_latency(&forced.plan);
    free(needed);
    free(choices);
    return forced;
}

static Selection solve(Forcing *forcing, uint32_t root_twin) {
    const Part *part = forcing->part;
    VECTOR_PUSH(&forcing->graph.required, root_twin);
    for (uint32_t i = 0; i < part->queries.count; i++) {
        uint32_t result = part->whole->model->result_of_query.items[part->queries.items[i]];
        VECTOR_PUSH(&forcing->graph.required, forcing->plain[reach_position(&part->all, result)]);
    }
    return search_finish(search_begin(&forcing->graph, &search_options));
}

bool force_route(const Part *part, Condition condition, Forced *forced) {
    const Model *model = part->whole->model;
    uint32_t count = part->all.results.count;
    Forcing forcing = {.part = part,
                       .whole = &model->graph,
                       .condition = condition,
                       .plain = ALLOCATE(uint32_t, count),
                       .twin = ALLOCATE(uint32_t, count)};
    choice_graph_init(&forcing.graph);
    for (uint32_t position = 0; position < count; position++) add_result(&forcing, position);
    uint32_t root_twin = twin_of(&forcing, model->result_of_query.items[part->query]);
    if (root_twin != NO_INDEX) {
        Selection selection = solve(&forcing, root_twin);
        *forced = read_selection(&forcing, &selection);
        free(selection.way_of_result);
    }
    choice_graph_free(&forcing.graph);
    VECTOR_FREE(&forcing.original_way);
    VECTOR_FREE(&forcing.paid);
    free(forcing.plain);
    free(forcing.twin);
    return root_twin != NO_INDEX;
}

#include "select/search/latency.h"

#include "select/search/expansion.h"
#include "select/search/reduce.h"

typedef struct {
    const uint32_t *required; /* per request */
    Request *requests;
    SearchOptions options;
    Work clock;
    Selection *selection;
    Walker walker;
    bool *wanted; /* per result: some reader could take it from outside a lane */
} Enforcer;

/* One independent block of the unreduced graph. */
typedef struct {
    const uint32_t *members;
    uint32_t member_count;
    IndexVector requests;
    IndexVector limited;  /* per lane, its request */
    VECTOR(Steps) steps;  /* per lane, those that could fit */
    VECTOR(Steps) routes; /* per lane, one that does */
} Part;

static void part_free(Part *part) {
    for (uint32_t lane = 0; lane < part->limited.count; lane++) {
        VECTOR_FREE(&part->steps.items[lane]);
        VECTOR_FREE(&part->routes.items[lane]);
    }
    VECTOR_FREE(&part->requests);
    VECTOR_FREE(&part->limited);
    VECTOR_FREE(&part->steps);
    VECTOR_FREE(&part->routes);
}

static bool is_met(Enforcer *enforcer, uint32_t request) {
    return route_fits(&enforcer->walker, enforcer->required[request],
                      enforcer->selection->way_of_result, enforcer->requests[request].limit_ms);
}

static void mark_prepared_inputs(const Walker *walker, const Steps *steps, bool *marks) {
    for (uint32_t i = 0; i < steps->count; i++)
        for (EACH_INPUT(walker->graph, steps->items[i].way, input))
            marks[*input] |= walker->delays.is_prepared[*input];
}

/* The selected route if it meets the limit, or else the fastest. Refuses if that does not. */
static Steps find_fallback(Enforcer *enforcer, uint32_t number) {
    Walker *walker = &enforcer->walker;
    Request *request = &enforcer->requests[number];
    uint32_t result = enforcer->required[number];
    if (is_met(enforcer, number))
        return steps_from(walker, result, enforcer->selection->way_of_result);
    Steps route = fastest_route(walker, result, &request->is_least_proven);
    request->least_ms = route_ms(walker, &route);
    request->is_refused = !fits_limit(request->least_ms, request->limit_ms);
    return route;
}

/* Gives the request a lane or refuses it. False if it needs neither. */
static bool admit_limit(Enforcer *enforcer, Part *part, uint32_t number) {
    Walker *walker = &enforcer->walker;
    const Request *request = &enforcer->requests[number];
    if (isinf(request->limit_ms)) return false;
    Steps steps = steps_from(walker, enforcer->required[number], NULL);
    bool can_bind = limit_can_bind(walker, &steps, request->limit_ms);
    Steps route = can_bind ? find_fallback(enforcer, number) : (Steps){0};
    if (!can_bind || request->is_refused) {
        VECTOR_FREE(&steps);
        VECTOR_FREE(&route);
        return can_bind;
    }
    drop_slow_steps(walker, &steps, request->limit_ms);
    mark_prepared_inputs(walker, &steps, enforcer->wanted);
    VECTOR_PUSH(&part->limited, number);
    VECTOR_PUSH(&part->steps, steps);
    VECTOR_PUSH(&part->routes, route);
    return true;
}

/* Every way of the wanted results, and of what those may read. */
static Steps list_shared_steps(Enforcer *enforcer, const Part *part) {
    const Block *graph = enforcer->walker.graph;
    for (uint32_t i = part->member_count; i-- > 0;)
        if (enforcer->wanted[part->members[i]])
            for (EACH_WAY(graph, part->members[i], way))
                for (EACH_INPUT(graph, way, input)) enforcer->wanted[*input] = true;
    Steps steps = {0};
    for (uint32_t i = 0; i < part->member_count; i++)
        if (enforcer->wanted[part->members[i]])
            for (EACH_WAY(graph, part->members[i], way))
                VECTOR_PUSH(&steps, (Step){part->members[i], way});
    return steps;
}

static Expansion expand(Enforcer *enforcer, Part *part) {
    IndexVector unlimited = {0};
    for (uint32_t i = 0; i < part->requests.count; i++) {
        uint32_t request = part->requests.items[i];
        if (admit_limit(enforcer, part, request)) continue;
        VECTOR_PUSH(&unlimited, enforcer->required[request]);
        enforcer->wanted[enforcer->required[request]] = true;
    }
    Expansion expansion = expansion_begin(&enforcer->walker);
    for (uint32_t lane = 0; lane < part->limited.count; lane++)
        expansion_add_purchases(&expansion, &part->steps.items[lane]);
    Steps shared = list_shared_steps(enforcer, part);
    expansion_add_shared(&expansion, &shared);
    for (uint32_t i = 0; i < unlimited.count; i++)
        expansion_require_shared(&expansion, unlimited.items[i]);
    for (uint32_t lane = 0; lane < part->limited.count; lane++)
        expansion_add_lane(&expansion, &part->steps.items[lane],
                           enforcer->requests[part->limited.items[lane]].limit_ms);
    VECTOR_FREE(&shared);
    VECTOR_FREE(&unlimited);
    return expansion;
}

/* Doing it again takes it back. */
static void swap_ways(Steps *route, uint32_t *choice) {
    for (uint32_t i = 0; i < route->count; i++) {
        uint32_t way = choice[route->items[i].result];
        choice[route->items[i].result] = route->items[i].way;
        route->items[i].way = way;
    }
}

/* Makes the lane's route everyone's, unless that breaks the limit of an earlier lane. */
static bool share_route(Enforcer *enforcer, const Part *part, uint32_t lane, Steps *route) {
    swap_ways(route, enforcer->selection->way_of_result);
    for (uint32_t earlier = 0; earlier < lane; earlier++) {
        uint32_t request = part->limited.items[earlier];
        if (enforcer->requests[request].own_route.count || is_met(enforcer, request)) continue;
        swap_ways(route, enforcer->selection->way_of_result);
        return false;
    }
    return true;
}

/* Lanes may differ on the way to a result. The fastest of their ways suits them all, except one
 * that reaches something by two paths, and so gains from a way that is slower alone. */
static void merge_lanes(Enforcer *enforcer, const Part *part, const Expansion *expansion,
                        const uint32_t *way_of_copy) {
    Steps used =
        expansion_steps(expansion, way_of_copy, 0, choice_graph_result_count(&expansion->graph));
    choose_fastest(&enforcer->walker, &used, enforcer->selection->way_of_result);
    VECTOR_FREE(&used);
    for (uint32_t lane = 0; lane < part->limited.count; lane++) {
        uint32_t request = part->limited.items[lane];
        if (is_met(enforcer, request)) continue;
        Budget budget = expansion->lanes.items[lane];
        Steps route = expansion_steps(expansion, way_of_copy, budget.first, budget.end);
        if (share_route(enforcer, part, lane, &route))
            VECTOR_FREE(&route);
        else
            enforcer->requests[request].own_route = route;
    }
}

/* Returns a lower bound for the part. */
static double solve_again(Enforcer *enforcer, Part *part) {
    Expansion expansion = expand(enforcer, part);
    Selection found = {0};
    if (expansion.graph.required.count) {
        found = expansion_solve(&expansion, part->routes.items, enforcer->options, enforcer->clock);
        merge_lanes(enforcer, part, &expansion, found.way_of_result);
    }
    selection_count_milps(enforcer->selection, &found);
    free(found.way_of_result);
    expansion_free(&expansion);
    return found.lower_bound;
}

/* Only the reductions that look at no cost: the others could drop a way that a limit needs. */
static Part *split_into_parts(Block *block, const IndexVector *required, uint32_t *count,
                              Arena *arena) {
    uint32_t disabled = ALL_REDUCTIONS & ~(1U << UNREACHABLE_RESULTS | 1U << INDEPENDENT_BLOCKS);
    Reduced reduced = reduce(block, ARENA_NEW(arena, bool, block->way_count), disabled, arena);
    Part *parts = ARENA_NEW(arena, Part, reduced.part_count);
    uint32_t *part_of = ARENA_NEW(arena, uint32_t, block->result_count);
    for (uint32_t number = 0; number < reduced.part_count; number++) {
        Part *part = &parts[number];
        part->members = reduced.members + reduced.first_member[number];
        part->member_count = reduced.first_member[number + 1] - reduced.first_member[number];
        for (uint32_t i = 0; i < part->member_count; i++) part_of[part->members[i]] = number;
    }
    for (uint32_t request = 0; request < required->count; request++)
        VECTOR_PUSH(&parts[part_of[required->items[request]]].requests, request);
    *count = reduced.part_count;
    return parts;
}

static bool meets_all_limits(Enforcer *enforcer, const Part *part) {
    for (uint32_t i = 0; i < part->requests.count; i++)
        if (!is_met(enforcer, part->requests.items[i])) return false;
    return true;
}

static double selected_cost(const Enforcer *enforcer, const Part *part) {
    double cost = 0;
    for (uint32_t i = 0; i < part->member_count; i++) {
        uint32_t way = enforcer->selection->way_of_result[part->members[i]];
        if (way != NO_INDEX) cost += enforcer->walker.graph->cost[way];
    }
    return cost;
}

/* Leaves in the selection just what the requests still need, and prices that. */
static void drop_unneeded(Enforcer *enforcer, uint32_t request_count, Arena *arena) {
    Block graph = *enforcer->walker.graph;
    Selection *selection = enforcer->selection;
    bool *required = ARENA_NEW(arena, bool, graph.result_count);
    for (uint32_t i = 0; i < request_count; i++) {
        const Request *request = &enforcer->requests[i];
        required[enforcer->required[i]] |= !request->is_refused && !request->own_route.count;
        mark_prepared_inputs(&enforcer->walker, &request->own_route, required);
    }
    graph.required = required;
    bool *needed = ARENA_NEW(arena, bool, graph.result_count);
    selection->cost = block_evaluate(&graph, selection->way_of_result, needed);
    for (uint32_t result = 0; result < graph.result_count; result++)
        if (!needed[result]) selection->way_of_result[result] = NO_INDEX;
}

void latency_enforce(const ChoiceGraph *graph, Delays delays, Request *requests,
                     const SearchOptions *options, Work clock, Selection *selection) {
    Arena arena = {0};
    Block block = block_from_graph(graph);
    Enforcer enforcer = {.required = graph->required.items,
                         .requests = requests,
                         .options = *options,
                         .clock = clock,
                         .selection = selection,
                         .walker = walker_begin(&block, delays, &arena),
                         .wanted = ARENA_NEW(&arena, bool, block.result_count)};
    uint32_t part_count;
    Part *parts = split_into_parts(&block, &graph->required, &part_count, &arena);
    double unchanged_cost = 0, bound = 0;
    for (uint32_t i = 0; i < part_count; i++) {
        if (meets_all_limits(&enforcer, &parts[i]))
            unchanged_cost += selected_cost(&enforcer, &parts[i]);
        else
            bound += solve_again(&enforcer, &parts[i]);
        part_free(&parts[i]);
    }
    /* At worst, all of the first search's gap lay in the parts that did not change. */
    bound += fmax(unchanged_cost - (selection->cost - selection->lower_bound), 0);
    bool is_any_refused = false;
    for (uint32_t i = 0; i < graph->required.count; i++) is_any_refused |= requests[i].is_refused;
    selection->lower_bound = is_any_refused ? bound : fmax(bound, selection->lower_bound);

    drop_unneeded(&enforcer, graph->required.count, &arena);
    free(block.choice);
    free((void *)block.required);
    arena_free(&arena);
}

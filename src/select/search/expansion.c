#include "select/search/expansion.h"

#include "select/search/reduce.h"
#include "select/search/repair.h"
#include "select/search/unfolding.h"

/* In place of a lane's number. */
#define SHARED (NO_INDEX - 1)
#define PURCHASES NO_INDEX

/* A budget makes the relaxation weak, so even a small block could branch for minutes. */
enum { MOST_ITERATIONS = 30000 };

static const Step no_origin = {NO_INDEX, NO_INDEX};

Expansion expansion_begin(const Walker *walker) {
    Expansion expansion = {.walker = walker};
    choice_graph_init(&expansion.graph);
    return expansion;
}

void expansion_free(Expansion *expansion) {
    choice_graph_free(&expansion->graph);
    VECTOR_FREE(&expansion->origins);
    VECTOR_FREE(&expansion->delay_ms);
    map_free(&expansion->copies);
    VECTOR_FREE(&expansion->lanes);
}

static uint32_t find_copy(const Expansion *expansion, uint32_t lane, uint32_t original) {
    return map_find(&expansion->copies, map_key(lane, original, 0, 0));
}

static void end_copy(Expansion *expansion, uint32_t lane, uint32_t original) {
    map_intern(&expansion->copies, map_key(lane, original, 0, 0),
               choice_graph_end_result(&expansion->graph));
}

static void add_way(Expansion *expansion, Step origin, double cost, double delay_ms,
                    const uint32_t *inputs, uint32_t input_count) {
    choice_graph_add_way(&expansion->graph, cost, inputs, input_count);
    VECTOR_PUSH(&expansion->origins, origin);
    VECTOR_PUSH(&expansion->delay_ms, delay_ms);
}

void expansion_add_purchases(Expansion *expansion, const Steps *steps) {
    for (uint32_t i = 0; i < steps->count; i++) {
        uint32_t way = steps->items[i].way;
        double cost = expansion->walker->graph->cost[way];
        if (cost == 0 || find_copy(expansion, PURCHASES, way) != NO_INDEX) continue;
        add_way(expansion, no_origin, cost, 0, NULL, 0);
        end_copy(expansion, PURCHASES, way);
    }
}

/* GLPK takes no repeats. */
static void add_input(IndexVector *inputs, uint32_t input) {
    for (uint32_t i = 0; i < inputs->count; i++)
        if (inputs->items[i] == input) return;
    if (input != NO_INDEX) VECTOR_PUSH(inputs, input);
}

/* Sets `inputs`. False if the lane lacks one, because none of its steps fits the limit. */
static bool find_inputs(const Expansion *expansion, uint32_t lane, uint32_t way,
                        IndexVector *inputs) {
    inputs->count = 0;
    for (EACH_INPUT(expansion->walker->graph, way, input)) {
        bool is_prepared = expansion->walker->delays.is_prepared[*input];
        uint32_t copy = find_copy(expansion, is_prepared ? SHARED : lane, *input);
        if (copy == NO_INDEX && !is_prepared) return false;
        add_input(inputs, copy);
    }
    return true;
}

static int compare_numbers(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* Returns the wait of each rung. */
static NumberVector add_wait_ladder(Expansion *expansion, const Steps *steps) {
    NumberVector waits = {0};
    for (uint32_t i = 0; i < steps->count; i++) {
        double wait_ms = expansion->walker->delays.of_way[steps->items[i].way].wait_ms;
        if (wait_ms > 0) VECTOR_PUSH(&waits, wait_ms);
    }
    VECTOR_SORT(&waits, compare_numbers);
    for (uint32_t i = 0, below = NO_INDEX; i < waits.count; i++) {
        add_way(expansion, no_origin, 0, waits.items[i] - (i ? waits.items[i - 1] : 0), &below,
                i > 0);
        below = choice_graph_end_result(&expansion->graph);
    }
    return waits;
}

static uint32_t find_rung(const NumberVector *waits, uint32_t first_rung, double wait_ms) {
    for (uint32_t i = 0; i < waits->count; i++)
        if (waits->items[i] == wait_ms) return first_rung + i;
    return NO_INDEX;
}

static void add_copies(Expansion *expansion, uint32_t lane, const Steps *steps) {
    const Walker *walker = expansion->walker;
    const ChoiceGraph *graph = &expansion->graph;
    uint32_t first_rung = choice_graph_result_count(graph);
    NumberVector waits = lane == SHARED ? (NumberVector){0} : add_wait_ladder(expansion, steps);
    IndexVector inputs = {0};
    for (uint32_t i = 0; i < steps->count; i++) {
        Step step = steps->items[i];
        if (find_inputs(expansion, lane, step.way, &inputs)) {
            Delay delay = walker->delays.of_way[step.way];
            uint32_t purchase = find_copy(expansion, PURCHASES, step.way);
            add_input(&inputs, purchase);
            add_input(&inputs, find_rung(&waits, first_rung, delay.wait_ms));
            add_way(expansion, step, purchase == NO_INDEX ? walker->graph->cost[step.way] : 0,
                    delay.run_ms, inputs.items, inputs.count);
        }
        bool is_last = i + 1 == steps->count || steps->items[i + 1].result != step.result;
        if (is_last && choice_graph_way_count(graph) > VECTOR_LAST(&graph->first_way))
            end_copy(expansion, lane, step.result);
    }
    VECTOR_FREE(&inputs);
    VECTOR_FREE(&waits);
}

void expansion_add_shared(Expansion *expansion, const Steps *steps) {
    add_copies(expansion, SHARED, steps);
}

void expansion_add_lane(Expansion *expansion, const Steps *steps, double limit_ms) {
    uint32_t first = choice_graph_result_count(&expansion->graph);
    add_copies(expansion, expansion->lanes.count, steps);
    uint32_t end = choice_graph_result_count(&expansion->graph);
    VECTOR_PUSH(&expansion->lanes, (Budget){first, end, limit_ms});
    VECTOR_PUSH(&expansion->graph.required, end - 1);
}

void expansion_require_shared(Expansion *expansion, uint32_t result) {
    VECTOR_PUSH(&expansion->graph.required, find_copy(expansion, SHARED, result));
}

Steps expansion_steps(const Expansion *expansion, const uint32_t *way_of_result, uint32_t first,
                      uint32_t end) {
    Steps steps = {0};
    for (uint32_t result = first; result < end; result++) {
        uint32_t way = way_of_result[result];
        if (way != NO_INDEX && expansion->origins.items[way].way != NO_INDEX)
            VECTOR_PUSH(&steps, expansion->origins.items[way]);
    }
    return steps;
}

static Steps copy_of_route(const Expansion *expansion, uint32_t lane, const Steps *route,
                           const Block *block) {
    Steps copy = {0};
    for (uint32_t i = 0; i < route->count; i++) {
        uint32_t result = find_copy(expansion, lane, route->items[i].result);
        CHECK(result != NO_INDEX);
        for (EACH_WAY(block, result, way))
            if (expansion->origins.items[way].way == route->items[i].way)
                VECTOR_PUSH(&copy, (Step){result, way});
    }
    return copy;
}

static void repair(const Expansion *expansion, Block *block, Budgets budgets,
                   const Steps *fallbacks, Work clock, Arena *arena) {
    /* With no reduction, this only chooses ways for the results that have none. */
    reduce(block, ARENA_NEW(arena, bool, block->way_count), ALL_REDUCTIONS, arena);
    Steps *copies = ARENA_NEW(arena, Steps, budgets.count);
    for (uint32_t lane = 0; lane < budgets.count; lane++)
        copies[lane] = copy_of_route(expansion, lane, &fallbacks[lane], block);
    repair_lanes(block, budgets, copies, clock, arena);
    for (uint32_t lane = 0; lane < budgets.count; lane++) VECTOR_FREE(&copies[lane]);
}

static bool is_proven(const Selection *selection, double gap) {
    return bound_proves(&(double){selection->lower_bound}, selection->cost, gap);
}

/* Raises the bound, and returns a choice that breaks the budgets by little. NULL if the block is
 * too large. */
static uint32_t *solve_unfolded(const Block *block, Budgets budgets, SearchOptions options,
                                Selection *selection, Arena *arena) {
    Unfolding unfolding;
    Block fork = {0};
    if (unfold(block, budgets, &unfolding)) {
        Selection found = search_finish(search_begin(&unfolding.graph, &options));
        fork = block_fork(block, arena);
        unfolding_lift(&unfolding, found.way_of_result, &fork);
        selection->lower_bound = fmax(selection->lower_bound, found.lower_bound);
        selection_count_milps(selection, &found);
        free(found.way_of_result);
    }
    unfolding_free(&unfolding);
    return fork.choice;
}

/* The block's choice is within the budgets, and so it stays. */
static void improve_with_glpk(Block *block, Budgets budgets, double gap, Work clock,
                              Selection *selection, Arena *arena) {
    if (block->way_count > MOST_GLPK_WAYS || work_is_late(&clock)) return;
    uint64_t row_count = milp_row_count(block) + budgets.count;
    uint64_t work = gap > 0 ? GLPK_WORK : PATIENT_GLPK_WORK;
    MilpLimits limits = {gap, work_seconds_allowed(&clock), MIN(work, MOST_ITERATIONS * row_count)};
    selection->milp_count++;
    selection->milp_variables += milp_variable_count(block);
    selection->milp_rows += row_count;
    selection->lower_bound =
        fmax(selection->lower_bound, milp_solve_block(block, budgets, limits, arena));
}

Selection expansion_solve(const Expansion *expansion, const Steps *fallbacks, SearchOptions options,
                          Work clock) {
    /* With the slow steps gone, the cheapest selection is often within the budgets already. */
    options.time_limit_seconds = work_seconds_allowed(&clock);
    Selection selection = search_finish(search_begin(&expansion->graph, &options));

    Arena arena = {0};
    Block block = block_from_graph(&expansion->graph);
    free(block.choice);
    block.choice = selection.way_of_result;
    bool *needed = ARENA_NEW(&arena, bool, block.result_count), is_broken = false;
    block_evaluate(&block, block.choice, needed);
    Budgets budgets = {expansion->lanes.items, expansion->lanes.count, expansion->delay_ms.items};
    for (uint32_t lane = 0; lane < budgets.count; lane++)
        is_broken |= !budget_holds(budgets, lane, block.choice, needed);
    if (is_broken) {
        block_index(&block, &arena);
        repair(expansion, &block, budgets, fallbacks, clock, &arena);
        selection.cost = block_evaluate(&block, block.choice, needed);
        Block rival = block;
        options.time_limit_seconds = work_seconds_allowed(&clock);
        if (!is_proven(&selection, options.gap) && !work_is_late(&clock) &&
            (rival.choice = solve_unfolded(&block, budgets, options, &selection, &arena))) {
            repair(expansion, &rival, budgets, fallbacks, clock, &arena);
            double cost = block_evaluate(&rival, rival.choice, needed);
            if (cost < selection.cost) block.choice = rival.choice, selection.cost = cost;
        }
        if (!is_proven(&selection, options.gap))
            improve_with_glpk(&block, budgets, options.gap, clock, &selection, &arena);
        selection.cost = block_evaluate(&block, block.choice, needed);
        for (uint32_t result = 0; result < block.result_count; result++)
            selection.way_of_result[result] = needed[result] ? block.choice[result] : NO_INDEX;
    }
    free((void *)block.required);
    arena_free(&arena);
    return selection;
}

/* The same search, with time for cost. It has no deadline: no clock should refuse a query. */
Steps fastest_route(Walker *walker, uint32_t result, bool *is_proven) {
    Steps steps = steps_from(walker, result, NULL);
    Expansion expansion = expansion_begin(walker);
    expansion_add_lane(&expansion, &steps, INFINITY);
    ChoiceGraph timed = expansion.graph;
    timed.cost = expansion.delay_ms;
    Selection fastest = search_finish(search_begin(&timed, &(SearchOptions){0}));
    Steps route =
        expansion_steps(&expansion, fastest.way_of_result, 0, choice_graph_result_count(&timed));
    *is_proven = fastest.optimal;
    free(fastest.way_of_result);
    expansion_free(&expansion);
    VECTOR_FREE(&steps);
    return route;
}

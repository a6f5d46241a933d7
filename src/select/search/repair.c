/* A lane gives up its route, and takes the one with the least cost + rate * time, where whatever
 * the others need is free. The rate is bisected down to the least at which that route fits. Inputs
 * that two paths share count twice in this choice, so each route is priced again before it wins. */
#include "select/search/repair.h"

enum { MOST_SWEEPS = 4, BISECTIONS = 16, MOST_WORK = 400000000 };

/* Around the rate at which a lane's whole budget is worth its present route. */
#define RATE_SPREAD 1e6

typedef struct {
    Block *block;
    const double *weight;
    Work work;
    uint32_t *uses; /* per result: the selected ways that read it, and 1 if it is required */
    uint32_t *seen, stamp;
    double *price; /* per result, for one lane */
    IndexVector pending, unheld;
} Repair;

typedef struct {
    Steps steps; /* those that nothing else needs */
    double cost, time;
} Route;

static void hold(Repair *repair, uint32_t root) {
    VECTOR_PUSH(&repair->pending, root);
    while (repair->pending.count) {
        uint32_t result = VECTOR_POP(&repair->pending);
        if (repair->uses[result]++) continue;
        for (EACH_INPUT(repair->block, repair->block->choice[result], input))
            VECTOR_PUSH(&repair->pending, *input);
    }
}

static Route release(Repair *repair, uint32_t root) {
    Route route = {0};
    VECTOR_PUSH(&repair->pending, root);
    while (repair->pending.count) {
        uint32_t result = VECTOR_POP(&repair->pending), way = repair->block->choice[result];
        if (--repair->uses[result]) continue;
        VECTOR_PUSH(&route.steps, (Step){result, way});
        route.cost += repair->block->cost[way];
        route.time += repair->weight[way];
        for (EACH_INPUT(repair->block, way, input)) VECTOR_PUSH(&repair->pending, *input);
    }
    return route;
}

static void take(Repair *repair, const Steps *steps, uint32_t root) {
    for (uint32_t i = 0; i < steps->count; i++)
        repair->block->choice[steps->items[i].result] = steps->items[i].way;
    hold(repair, root);
}

/* Lists what the root could reach that no other lane needs, inputs first. */
static void list_unheld(Repair *repair, uint32_t root) {
    IndexVector *unheld = &repair->unheld;
    unheld->count = 0;
    repair->stamp++;
    VECTOR_PUSH(unheld, root);
    for (uint32_t i = 0; i < unheld->count; i++)
        for (EACH_WAY(repair->block, unheld->items[i], way))
            for (EACH_INPUT(repair->block, way, input)) {
                if (repair->uses[*input] || repair->seen[*input] == repair->stamp) continue;
                repair->seen[*input] = repair->stamp;
                VECTOR_PUSH(unheld, *input);
            }
    VECTOR_SORT(unheld, compare_indexes);
}

static void choose_at_rate(Repair *repair, double rate) {
    Block *block = repair->block;
    for (uint32_t i = 0; i < repair->unheld.count; i++) {
        uint32_t result = repair->unheld.items[i];
        repair->price[result] = INFINITY;
        for (EACH_WAY(block, result, way)) {
            double price = block->cost[way] + rate * repair->weight[way];
            for (EACH_INPUT(block, way, input))
                if (!repair->uses[*input]) price += repair->price[*input];
            repair->work.done++;
            if (price >= repair->price[result]) continue;
            repair->price[result] = price;
            block->choice[result] = way;
        }
    }
}

/* Returns whether the lane became cheaper. */
static bool repair_lane(Repair *repair, Budget lane) {
    uint32_t root = lane.end - 1;
    Route best = release(repair, root);
    double before = best.cost, even = best.cost / lane.limit;
    double low = even / RATE_SPREAD, high = even * RATE_SPREAD;
    list_unheld(repair, root);
    for (uint32_t round = 0; round < BISECTIONS && isnormal(even); round++) {
        double rate = sqrt(low) * sqrt(high);
        choose_at_rate(repair, rate);
        hold(repair, root);
        Route route = release(repair, root);
        bool fits = fits_limit(route.time, lane.limit);
        *(fits ? &high : &low) = rate;
        if (fits && route.cost < best.cost * (1 - COST_NOISE)) {
            VECTOR_FREE(&best.steps);
            best = route;
        } else {
            VECTOR_FREE(&route.steps);
        }
    }
    take(repair, &best.steps, root);
    VECTOR_FREE(&best.steps);
    return best.cost < before;
}

/* The lanes that are still late hold on to what they share, so that it stays free for this one. */
static void bring_within_budget(Repair *repair, Budget lane, const Steps *fallback) {
    Route route = release(repair, lane.end - 1);
    take(repair, fits_limit(route.time, lane.limit) ? &route.steps : fallback, lane.end - 1);
    VECTOR_FREE(&route.steps);
}

void repair_lanes(Block *block, Budgets budgets, const Steps *fallbacks, Work clock, Arena *arena) {
    Repair repair = {.block = block,
                     .weight = budgets.weight,
                     .work = {.limit = MOST_WORK, .deadline = clock.deadline},
                     .uses = ARENA_NEW(arena, uint32_t, block->result_count),
                     .seen = ARENA_NEW(arena, uint32_t, block->result_count),
                     .price = ARENA_NEW(arena, double, block->result_count)};
    for (uint32_t result = 0; result < block->result_count; result++)
        if (block->required[result]) hold(&repair, result);
    bool is_cheaper = true;
    for (uint32_t sweep = 0; sweep < MOST_SWEEPS && is_cheaper; sweep++) {
        is_cheaper = false;
        for (uint32_t lane = 0; lane < budgets.count; lane++) {
            if (sweep == 0) bring_within_budget(&repair, budgets.items[lane], &fallbacks[lane]);
            if (!work_is_spent(&repair.work))
                is_cheaper |= repair_lane(&repair, budgets.items[lane]);
        }
    }
    VECTOR_FREE(&repair.pending);
    VECTOR_FREE(&repair.unheld);
}

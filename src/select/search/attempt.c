#include "select/search/attempt.h"

#include "select/search/improve.h"
#include "select/search/reductions.h"

#include <math.h>
#include <string.h>

/* Less flow than this is taken for none. */
#define LEAST_USAGE 0.02

double attempt_target(const Attempt *attempt) {
    return fmin(attempt->cutoff, sufficient_bound(attempt->cost, attempt->gap));
}

void attempt_offer(Attempt *attempt, const uint32_t *choice) {
    Block *block = attempt->block;
    if (block_evaluate(block, choice, attempt->needed) < attempt->cost * (1 - 1e-14))
        memcpy(block->choice, choice, block->result_count * sizeof *choice);
    attempt->cost = block_evaluate(block, block->choice, attempt->needed);
}

static void offer_improved(Attempt *attempt, uint32_t *choice, const bool *promising,
                           Arena *arena) {
    if (is_enabled(attempt->disabled_reductions, LOCAL_SEARCH))
        improve(attempt->block, choice, promising, attempt->work, arena);
    attempt_offer(attempt, choice);
}

void attempt_ascent(Attempt *attempt) {
    const Block *block = attempt->block;
    Arena *arena = attempt->arena;
    uint32_t *choice = block_fork(block, arena).choice;
    Dual dual = dual_begin(block, arena);
    ascend(block, &dual, choice, NULL, attempt->work, arena);
    attempt->bound = dual.bound;
    attempt_offer(attempt, choice);
    if (attempt_is_settled(attempt)) return;

    attempt->way_bounds = dual_way_bounds(block, dual, arena);
    bool *promising = ARENA_NEW(arena, bool, block->result_count);
    for (uint32_t way = 0; way < block->way_count; way++)
        promising[block->owner[way]] |= attempt->way_bounds[way] <= dual.bound;
    offer_improved(attempt, choice, promising, arena);
}

/* Each result takes the route with the least left to buy. */
static void round_usage(Attempt *attempt, uint32_t *choice, Arena *arena) {
    const Block *block = attempt->block;
    double *price = ARENA_NEW(arena, double, block->result_count);
    bool *promising = ARENA_NEW(arena, bool, block->result_count);
    for (uint32_t result = 0; result < block->result_count; result++) {
        price[result] = INFINITY;
        for (EACH_WAY(block, result, way)) {
            double left = block->cost[way] * (1.001 - attempt->usage[way]);
            for (EACH_INPUT(block, way, input)) left += price[*input];
            if (left < price[result]) price[result] = left, choice[result] = way;
            promising[result] |= attempt->usage[way] > LEAST_USAGE;
        }
    }
    offer_improved(attempt, choice, promising, arena);
}

double attempt_flows(Attempt *attempt, Flows *flows) {
    const Block *block = attempt->block;
    Arena scratch = {0};
    flows_advance(flows, attempt->work);
    Dual dual = flows_dual(flows, &scratch);
    uint32_t *choice = block_fork(block, &scratch).choice;
    ascend(block, &dual, choice, NULL, attempt->work, &scratch);
    attempt->bound = fmax(attempt->bound, dual.bound);
    attempt_offer(attempt, choice);
    const double *way_bounds = dual_way_bounds(block, dual, &scratch);
    for (uint32_t way = 0; way < block->way_count; way++)
        attempt->way_bounds[way] = MAX(attempt->way_bounds[way], way_bounds[way]);
    attempt->usage = flows_usage(flows, attempt->arena);
    round_usage(attempt, choice, &scratch);
    arena_free(&scratch);
    return dual.bound;
}

static bool is_incumbent(const Attempt *attempt, uint32_t way) {
    uint32_t result = attempt->block->owner[way];
    return attempt->needed[result] && attempt->block->choice[result] == way;
}

uint32_t attempt_mark_useless(const Attempt *attempt, bool *marks) {
    if (!attempt->way_bounds || !is_enabled(attempt->disabled_reductions, REDUCED_COSTS)) return 0;
    double limit = fmin(attempt->cutoff, attempt->cost);
    uint32_t count = 0;
    for (uint32_t way = 0; way < attempt->block->way_count; way++) {
        marks[way] = attempt->way_bounds[way] >= limit && !is_incumbent(attempt, way);
        count += marks[way];
    }
    return count;
}

void attempt_mark_unused(const Attempt *attempt, bool *marks) {
    for (uint32_t way = 0; way < attempt->block->way_count; way++)
        marks[way] = attempt->usage[way] <= LEAST_USAGE && !is_incumbent(attempt, way);
}

/* The cost that the flows leave undecided, or without them what the incumbent spends. */
static double stake(const Attempt *attempt, uint32_t result) {
    const Block *block = attempt->block;
    if (!attempt->usage) return attempt->needed[result] ? block->cost[block->choice[result]] : -1;
    double usage = 0, cost = 0;
    for (EACH_WAY(block, result, way)) {
        usage += attempt->usage[way];
        cost += attempt->usage[way] * block->cost[way];
    }
    return usage > LEAST_USAGE ? cost * fmax(1 - LEAST_USAGE - usage, 1e-6) : -1;
}

uint32_t attempt_branching_result(const Attempt *attempt) {
    uint32_t best = NO_INDEX;
    double most = -1;
    for (uint32_t result = 0; result < attempt->block->result_count; result++) {
        double at_stake = attempt->block->required[result] ? -1 : stake(attempt, result);
        if (at_stake > most) most = at_stake, best = result;
    }
    return best;
}

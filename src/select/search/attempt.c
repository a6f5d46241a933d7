#include "select/search/attempt.h"

#include "select/search/improve.h"
#include "select/search/reductions.h"

#include <math.h>
#include <omp.h>
#include <string.h>

/* Less flow than the first is taken for none, and more than the second for all. */
#define LEAST_USAGE 0.02
#define FULL_USAGE 0.9

/* In a larger block the flows and their cores find more than local search would in the same time,
 * and a second thread is worth waking. */
enum { LARGE_BLOCK_WAYS = 12000 };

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
    if (!is_enabled(attempt->disabled_reductions, LOCAL_SEARCH) ||
        (attempt->block->way_count > LARGE_BLOCK_WAYS && attempt->has_flows))
        return;
    improve(attempt->block, choice, promising, attempt->work, arena);
    attempt_offer(attempt, choice);
}

void attempt_ascent(Attempt *attempt) {
    const Block *block = attempt->block;
    Arena *arena = attempt->arena;
    uint32_t *choice = block_fork(block, arena).choice;
    Dual dual = dual_begin(block, arena);
    if (attempt->has_flows) dual.gains = ARENA_NEW(arena, double, block->result_count);
    ascend(block, &dual, choice, attempt->has_flows ? &attempt->trail : NULL, attempt->work, arena);
    attempt->ascent = dual;
    attempt->bound = dual.bound;
    attempt_offer(attempt, choice);
    if (attempt_is_settled(attempt)) return;

    attempt->way_bounds = dual_way_bounds(block, dual, arena);
    bool *promising = ARENA_NEW(arena, bool, block->result_count);
    for (uint32_t way = 0; way < block->way_count; way++)
        promising[block->owner[way]] |= attempt->way_bounds[way] <= dual.bound;
    offer_improved(attempt, choice, promising, arena);
}

/* An ascent that follows the flows. Each has all its own state, so that two can run at once. */
typedef struct {
    Dual dual;
    uint32_t *choice;
    bool *needed;
    Work work;
    Arena arena;
} Sequel;

static void run_sequel(const Block *block, Sequel *sequel) {
    sequel->choice = block_fork(block, &sequel->arena).choice;
    sequel->needed = ARENA_NEW(&sequel->arena, bool, block->result_count);
    ascend(block, &sequel->dual, sequel->choice, NULL, &sequel->work, &sequel->arena);
    block_evaluate(block, sequel->choice, sequel->needed);
}

/* Raises the bounds with what the flows leave of each way's cost. */
static void complete_dual(Attempt *attempt, const Flows *flows, Sequel *sequel) {
    const Block *block = attempt->block;
    sequel->dual = flows_dual(flows, &sequel->arena);
    run_sequel(block, sequel);
    attempt->bound = fmax(attempt->bound, sequel->dual.bound);
    const double *way_bounds = dual_way_bounds(block, sequel->dual, &sequel->arena);
    for (uint32_t way = 0; way < block->way_count; way++)
        attempt->way_bounds[way] = MAX(attempt->way_bounds[way], way_bounds[way]);
}

/* Takes what the flows buy as paid for. The gains then show who still needs something. */
static void complete_usage(Attempt *attempt, Sequel *sequel) {
    const Block *block = attempt->block;
    Dual *dual = &sequel->dual;
    *dual = dual_begin(block, &sequel->arena);
    dual->gains = ARENA_NEW(&sequel->arena, double, block->result_count);
    for (uint32_t way = 0; way < block->way_count; way++)
        if (attempt->usage[way] > 0)
            dual->reduced_cost[way] *= MAX(1 - attempt->usage[way] / FULL_USAGE, 0);
    run_sequel(block, sequel);
    for (uint32_t way = 0; way < block->way_count; way++)
        attempt->in_core[way] = attempt->usage[way] > LEAST_USAGE || dual->reduced_cost[way] == 0;
}

static void take_sequel(Attempt *attempt, const Sequel *sequel) {
    for (uint32_t result = 0; result < attempt->block->result_count; result++)
        attempt->in_core[sequel->choice[result]] |= sequel->needed[result];
    attempt_offer(attempt, sequel->choice);
    attempt->work->done += sequel->work.done;
}

double attempt_flows(Attempt *attempt, Flows *flows) {
    const Block *block = attempt->block;
    flows_advance(flows, attempt->work);
    if (!attempt->usage) {
        attempt->usage = ARENA_NEW(attempt->arena, double, block->way_count);
        attempt->in_core = ARENA_NEW(attempt->arena, bool, block->way_count);
    }
    flows_usage(flows, attempt->usage);
    Sequel lower = {.work.deadline = attempt->work->deadline}, upper = lower;
#pragma omp parallel sections num_threads(MIN(omp_get_max_threads(), 2)) if (block->way_count >    \
                                                                             LARGE_BLOCK_WAYS)
    {
#pragma omp section
        complete_dual(attempt, flows, &lower);
#pragma omp section
        complete_usage(attempt, &upper);
    }
    take_sequel(attempt, &lower);
    take_sequel(attempt, &upper);
    flows_admit(flows, upper.choice, upper.dual.gains, attempt->cost - attempt->bound);

    bool *promising = ARENA_NEW(&upper.arena, bool, block->result_count);
    for (uint32_t way = 0; way < block->way_count; way++)
        promising[block->owner[way]] |= attempt->usage[way] > LEAST_USAGE;
    offer_improved(attempt, upper.choice, promising, &upper.arena);
    arena_free(&lower.arena);
    arena_free(&upper.arena);
    return lower.dual.bound;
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
        marks[way] = !attempt->in_core[way] && !is_incumbent(attempt, way);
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
    return usage > LEAST_USAGE ? cost * usage * fmax(1 - LEAST_USAGE - usage, 1e-6) : -1;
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

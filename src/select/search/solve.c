#include "select/search/solve.h"

#include "select/search/ascent.h"
#include "select/search/improve.h"

#include <math.h>
#include <string.h>

#define PART_WORK 1000000000
#define BRANCHING_WORK 20000000
#define GLPK_WORK 200000000
#define MOST_GLPK_WAYS 20000

typedef struct {
    uint32_t level;
    double cutoff;   /* selections that cost this much or more are of no interest */
    bool is_trial;   /* a branch or a heuristic, whose leftovers are not for GLPK */
    bool is_refined; /* the block's choice has been through local search */
} Task;

/* A block being solved. */
typedef struct {
    Solver *solver;
    Block *block;
    Task task;
    Arena *arena;
    bool *needed; /* by the block's choice */
    double cost, bound;
    double *way_bounds;
} Attempt;

static Bounds solve_block(Solver *solver, Block *block, Task task);

static bool uses(const Solver *solver, Reduction reduction) {
    return is_enabled(solver->options.disabled_reductions, reduction);
}

static uint32_t member_count(const Reduced *reduced, uint32_t part) {
    return reduced->first_member[part + 1] - reduced->first_member[part];
}

static Bounds solve_reduced(Solver *solver, Block *block, bool *dropped, Task task);

static Bounds extract_and_solve(Solver *solver, const Reduced *reduced, uint32_t part, Task task) {
    Arena *arena = &solver->arenas[task.level];
    arena_reset(arena);
    Block block = extract_part(reduced, part, &solver->draft, arena);
    /* Contraction puts routes side by side, where one may turn out to be dominated. */
    bool shrank = block.result_count < 0.75 * member_count(reduced, part);
    Bounds bounds =
        shrank && task.level < DEEPEST_LEVEL
            ? solve_reduced(solver, &block, ARENA_NEW(arena, bool, block.way_count), task)
            : solve_block(solver, &block, task);
    block_lift(&block, reduced->block->choice);
    return bounds;
}

/* Solves the block without the dropped ways. The bounds are for what is left. */
static Bounds solve_reduced(Solver *solver, Block *block, bool *dropped, Task task) {
    Reduced reduced =
        reduce(block, dropped, solver->options.disabled_reductions, &solver->arenas[task.level]);
    solver->work.done += 16 * (uint64_t)block->way_count;
    Bounds total = {reduced.fixed_cost, reduced.fixed_cost};
    /* The largest part goes last, when the others have tightened its cutoff. */
    uint32_t largest = 0;
    for (uint32_t part = 1; part < reduced.part_count; part++)
        if (member_count(&reduced, part) > member_count(&reduced, largest)) largest = part;
    for (uint32_t i = 1; i <= reduced.part_count && total.bound < task.cutoff; i++) {
        Task inner = task;
        inner.level++;
        inner.cutoff -= total.bound;
        Bounds bounds =
            extract_and_solve(solver, &reduced, (largest + i) % reduced.part_count, inner);
        total.bound += bounds.bound;
        total.base += bounds.base;
    }
    return total;
}

static double target(const Attempt *attempt) {
    return fmin(attempt->task.cutoff,
                sufficient_bound(attempt->cost, attempt->solver->options.gap));
}

static bool is_settled(const Attempt *attempt) { return attempt->bound >= target(attempt); }

static bool can_go_deeper(const Attempt *attempt) {
    return attempt->task.level < DEEPEST_LEVEL && !work_is_spent(&attempt->solver->work);
}

/* Takes the choice if it is cheaper. */
static void offer(Attempt *attempt, const uint32_t *choice) {
    Block *block = attempt->block;
    if (block_evaluate(block, choice, attempt->needed) < attempt->cost * (1 - 1e-14))
        memcpy(block->choice, choice, block->result_count * sizeof *choice);
    attempt->cost = block_evaluate(block, block->choice, attempt->needed);
}

static void find_bounds(Attempt *attempt) {
    Solver *solver = attempt->solver;
    Block *block = attempt->block;
    uint32_t *choice = block_fork(block, attempt->arena).choice;
    Dual dual = ascend(block, choice, &solver->work, attempt->arena);
    attempt->bound = dual.bound;
    offer(attempt, choice);
    if (is_settled(attempt)) return;

    attempt->way_bounds = dual_way_bounds(block, dual, attempt->arena);
    if (!uses(solver, LOCAL_SEARCH)) return;
    bool *promising = ARENA_NEW(attempt->arena, bool, block->result_count);
    for (uint32_t way = 0; way < block->way_count; way++)
        promising[block->owner[way]] |= attempt->way_bounds[way] <= dual.bound;
    improve(block, choice, promising, &solver->work, attempt->arena);
    offer(attempt, choice);
}

/* The ways that no selection under `limit` needs, apart from the incumbent's; NULL if too few to
 * be worth a new block. */
static bool *find_useless_ways(const Attempt *attempt, double limit) {
    const Block *block = attempt->block;
    if (!attempt->way_bounds || !uses(attempt->solver, REDUCED_COSTS)) return NULL;
    bool *useless = ARENA_NEW(attempt->arena, bool, block->way_count);
    uint32_t count = 0;
    for (uint32_t way = 0; way < block->way_count; way++) {
        uint32_t result = block->owner[way];
        useless[way] = attempt->way_bounds[way] >= limit &&
                       !(attempt->needed[result] && block->choice[result] == way);
        count += useless[way];
    }
    return count > block->way_count / 10 ? useless : NULL;
}

/* The dearest result that the incumbent uses but need not, or NO_INDEX. */
static uint32_t branching_result(const Attempt *attempt) {
    const Block *block = attempt->block;
    uint32_t best = NO_INDEX;
    for (uint32_t result = 0; result < block->result_count; result++)
        if (attempt->needed[result] && !block->required[result] &&
            (best == NO_INDEX ||
             block->cost[block->choice[result]] > block->cost[block->choice[best]]))
            best = result;
    return best;
}

/* Returns a bound for the selections that have the result, or for those that lack it. */
static double solve_branch(Attempt *attempt, uint32_t result, bool is_had) {
    Block branch = block_fork(attempt->block, attempt->arena);
    bool *dropped = ARENA_NEW(attempt->arena, bool, branch.way_count);
    if (is_had) {
        bool *required = (bool *)arena_copy(attempt->arena, branch.required, branch.result_count);
        required[result] = true;
        branch.required = required;
    } else {
        for (EACH_WAY(&branch, result, way)) dropped[way] = true;
    }
    Task task = {.level = attempt->task.level, .cutoff = target(attempt), .is_trial = true};
    double bound = solve_reduced(attempt->solver, &branch, dropped, task).bound;
    offer(attempt, branch.choice);
    return bound;
}

static void branch(Attempt *attempt) {
    uint32_t result = branching_result(attempt);
    if (result == NO_INDEX) return;
    Work *work = &attempt->solver->work;
    uint64_t limit = work->limit;
    work->limit = MIN(limit, work->done + BRANCHING_WORK);
    double with = solve_branch(attempt, result, true);
    double without = solve_branch(attempt, result, false);
    attempt->bound = fmax(attempt->bound, fmin(with, without));
    work->limit = limit;
}

static void leave_to_glpk(const Attempt *attempt) {
    Solver *solver = attempt->solver;
    if (work_is_late(&solver->work)) return;
    if (uses(solver, DUAL_ASCENT) && attempt->block->way_count > MOST_GLPK_WAYS) return;
    MilpLimits limits = {.gap = solver->options.gap, .work_limit = GLPK_WORK};
    if (solver->work.deadline > 0)
        limits.seconds = fmax(solver->work.deadline - clock_seconds(), 1e-3);
    VECTOR_PUSH(&solver->remainders, remainder_make(attempt->block, attempt->bound, limits));
}

static Bounds solve_block(Solver *solver, Block *block, Task task) {
    Arena *arena = &solver->arenas[task.level];
    Attempt attempt = {.solver = solver,
                       .block = block,
                       .task = task,
                       .arena = arena,
                       .needed = ARENA_NEW(arena, bool, block->result_count)};
    block_index(block, arena);
    attempt.cost = block_evaluate(block, block->choice, attempt.needed);
    if (uses(solver, DUAL_ASCENT)) find_bounds(&attempt);

    if (!is_settled(&attempt) && can_go_deeper(&attempt)) {
        double limit = fmin(task.cutoff, attempt.cost);
        bool *useless = find_useless_ways(&attempt, limit);
        if (useless) {
            Bounds bounds = solve_reduced(solver, block, useless, task);
            bounds.bound = fmax(attempt.bound, fmin(bounds.bound, limit));
            return bounds;
        }
        if (uses(solver, DUAL_ASCENT) && uses(solver, BRANCHING)) branch(&attempt);
    }
    if (!is_settled(&attempt) && !task.is_trial) leave_to_glpk(&attempt);
    return (Bounds){attempt.bound, attempt.bound};
}

Bounds solve_part(Solver *solver, const Reduced *reduced, uint32_t part) {
    solver->work.done = 0;
    solver->work.limit = PART_WORK;
    uint32_t first_new = solver->remainders.count;
    Bounds bounds = extract_and_solve(solver, reduced, part, (Task){.cutoff = INFINITY});
    for (uint32_t i = first_new; i < solver->remainders.count; i++) {
        solver->remainders.items[i].part = part;
        solver->remainders.items[i].sequence = i;
    }
    return bounds;
}

void solver_free(Solver *solver) {
    draft_free(&solver->draft);
    for (size_t level = 0; level < COUNT_OF(solver->arenas) && solver->arenas[level].newest;
         level++)
        arena_free(&solver->arenas[level]);
}

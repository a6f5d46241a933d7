#include "select/search/solve.h"

#include "select/search/attempt.h"

#include <math.h>

/* In the units of work.h. */
enum {
    PART_WORK = 800000000,
    QUICK_BRANCHING_WORK = 4000000,
    BRANCHING_WORK_PER_WAY = 20000,
    CORE_WORK_PER_WAY = 200,
    REDUCTION_WORK_PER_WAY = 16
};

/* Each method is for the sizes of block on which it pays. */
enum { MOST_QUICK_BRANCHING_WAYS = 12000, FEWEST_FLOW_WAYS = 300 };
enum { MOST_FLOW_ADVANCES = 12 };

/* The share of results or ways that must go for a fresh start to be worth it. */
#define WORTHWHILE_CONTRACTION 0.25
#define WORTHWHILE_ELIMINATION 0.15
#define WORTHWHILE_FLOW_ELIMINATION 0.3 /* the flows then start again too */

/* The flows have stalled when an advance gains, on both bounds together, less than this share of
 * what is missing. */
#define STALLED_GAIN 0.2

#define WIDEST_AMPLE_GAP 0.01

/* The last digits of a proof take longer than all the others. So after this much work on a part,
 * the slow methods settle for a wider gap, which grows with the square of the work. */
#define PATIENT_WORK 30e6
#define WIDEST_TIRED_GAP 0.005

typedef struct {
    uint32_t level;
    double cutoff;   /* selections that cost this much or more are of no interest */
    double leverage; /* a gap on its part's cost allows this many times as much on its own */
    bool is_trial;   /* a branch or a core, whose leftovers are not for GLPK */
    bool is_quick;   /* without the flow relaxation */
} Task;

static Bounds solve_block(Solver *solver, Block *block, Task task);
static Bounds solve_reduced(Solver *solver, Block *block, bool *dropped, Task task);

static bool uses(const Solver *solver, Reduction reduction) {
    return is_enabled(solver->options.disabled_reductions, reduction);
}

/* The gap that the slow methods aim at. */
static double ample_gap(const Solver *solver, Task task) {
    double gap = solver->options.gap, effort = (double)solver->work.done / PATIENT_WORK;
    if (effort > 1 && !task.is_quick)
        return fmin(fmax(gap, fmin(4 * gap * effort * effort, WIDEST_TIRED_GAP)) * task.leverage,
                    1);
    return task.is_trial ? gap : fmin(gap * task.leverage, fmax(gap, WIDEST_AMPLE_GAP));
}

static uint32_t member_count(const Reduced *reduced, uint32_t part) {
    return reduced->first_member[part + 1] - reduced->first_member[part];
}

static Bounds extract_and_solve(Solver *solver, const Reduced *reduced, uint32_t part, Task task) {
    Arena *arena = &solver->arenas[task.level];
    arena_reset(arena);
    Block block = extract_part(reduced, part, &solver->draft, arena);
    /* Contraction puts routes side by side, where one may turn out to be dominated. */
    bool shrank = block.result_count < (1 - WORTHWHILE_CONTRACTION) * member_count(reduced, part);
    Bounds bounds =
        shrank && task.level < DEEPEST_LEVEL
            ? solve_reduced(solver, &block, ARENA_NEW(arena, bool, block.way_count), task)
            : solve_block(solver, &block, task);
    block_lift(&block, reduced->block->choice);
    return bounds;
}

/* Solves the block without the dropped ways. The bounds are for what is left. */
static Bounds solve_reduced(Solver *solver, Block *block, bool *dropped, Task task) {
    Arena *arena = &solver->arenas[task.level];
    double cost = block_evaluate(block, block->choice, ARENA_NEW(arena, bool, block->result_count));
    Reduced reduced = reduce(block, dropped, solver->options.disabled_reductions, arena);
    solver->work.done += REDUCTION_WORK_PER_WAY * (uint64_t)block->way_count;
    Bounds total = {reduced.fixed_cost, reduced.fixed_cost};
    /* What is fixed has no gap, which leaves more for the rest. */
    if (!task.is_trial && cost > reduced.fixed_cost)
        task.leverage *= cost / (cost - reduced.fixed_cost);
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

/* Looks for a better incumbent in a variant of the block, and returns a bound for the variant. */
static double solve_trial(Solver *solver, Attempt *attempt, Block variant, bool *dropped,
                          Task task) {
    task.is_trial = true;
    task.cutoff = attempt_target(attempt);
    double bound = solve_reduced(solver, &variant, dropped, task).bound;
    attempt_offer(attempt, variant.choice);
    return bound;
}

/* Allows this much more work at most. Returns the limit to restore. */
static uint64_t tighten_limit(Work *work, uint64_t allowance) {
    uint64_t limit = work->limit;
    work->limit = MIN(limit, work->done + allowance);
    return limit;
}

/* Returns a bound for the selections that have the result, or for those that lack it. */
static double solve_branch(Solver *solver, Attempt *attempt, Task task, uint32_t result,
                           bool is_had) {
    Block variant = block_fork(attempt->block, attempt->arena);
    bool *dropped = ARENA_NEW(attempt->arena, bool, variant.way_count);
    attempt_mark_useless(attempt, dropped);
    if (is_had) {
        bool *required = (bool *)arena_copy(attempt->arena, variant.required, variant.result_count);
        required[result] = true;
        variant.required = required;
    } else {
        for (EACH_WAY(&variant, result, way)) dropped[way] = true;
    }
    return solve_trial(solver, attempt, variant, dropped, task);
}

static void branch(Solver *solver, Attempt *attempt, Task task, uint64_t allowance) {
    uint32_t result = attempt_branching_result(attempt);
    if (result == NO_INDEX || !uses(solver, BRANCHING)) return;
    Work *work = &solver->work;
    uint64_t limit = tighten_limit(work, allowance);
    /* The bound is the weaker side's, so the first side must leave work for the second. */
    uint64_t both = tighten_limit(work, (work->limit - MIN(work->done, work->limit)) / 5 * 4);
    double with = solve_branch(solver, attempt, task, result, true);
    work->limit = both;
    double without = solve_branch(solver, attempt, task, result, false);
    work->limit = limit;
    /* A selection in neither side needs a useless way. */
    double outside = fmin(attempt->cutoff, attempt->cost);
    attempt->bound = fmax(attempt->bound, fmin(outside, fmin(with, without)));
}

/* The ways that the flows use make a small block, whose best selection is often the best of all. */
static void solve_core(Solver *solver, Attempt *attempt, Task task) {
    Block variant = block_fork(attempt->block, attempt->arena);
    bool *dropped = ARENA_NEW(attempt->arena, bool, variant.way_count);
    attempt_mark_unused(attempt, dropped);
    uint64_t limit = tighten_limit(&solver->work, CORE_WORK_PER_WAY * (uint64_t)variant.way_count);
    task.is_quick = true;
    solve_trial(solver, attempt, variant, dropped, task);
    solver->work.limit = limit;
}

static bool can_go_on(const Attempt *attempt, Task task) {
    return !attempt_is_settled(attempt) && task.level < DEEPEST_LEVEL &&
           !work_is_spent(attempt->work);
}

/* Runs the flow relaxation until it stalls. Returns true if it stopped because enough ways turned
 * out useless to be worth starting again without them. */
static bool relax(Solver *solver, Attempt *attempt, Task task, bool *useless) {
    Flows *flows = flows_begin(attempt->block, attempt->cost, attempt->ascent, &attempt->trail,
                               attempt->arena);
    bool can_shrink = false;
    double bound = 0;
    for (int advance = 1; advance <= MOST_FLOW_ADVANCES; advance++) {
        double before = attempt_target(attempt) - bound;
        bound = attempt_flows(attempt, flows);
        if (can_go_on(attempt, task)) solve_core(solver, attempt, task);
        attempt->gap = ample_gap(solver, task);
        if (!can_go_on(attempt, task)) break;
        can_shrink = attempt_mark_useless(attempt, useless) >
                     attempt->block->way_count * WORTHWHILE_FLOW_ELIMINATION;
        double missing = attempt_target(attempt) - bound, gain = before - missing;
        if (can_shrink || gain < STALLED_GAIN * missing) break;
    }
    flows_free(flows);
    return can_shrink;
}

/* The methods, cheapest first. Returns true if the block should be solved again without the ways
 * marked in `useless`. */
static bool work_on(Solver *solver, Attempt *attempt, Task task, bool **useless) {
    uint32_t way_count = attempt->block->way_count;
    /* Even a block within the gap is reduced further: a cheap one may be hiding inside it. */
    attempt->gap = task.is_trial ? solver->options.gap : 0;
    attempt->has_flows =
        !task.is_quick && way_count >= FEWEST_FLOW_WAYS && uses(solver, FLOW_RELAXATION);
    attempt_ascent(attempt);
    if (!can_go_on(attempt, task)) return false;
    *useless = ARENA_NEW(attempt->arena, bool, way_count);
    if (attempt_mark_useless(attempt, *useless) > way_count * WORTHWHILE_ELIMINATION) return true;

    attempt->gap = solver->options.gap;
    if (!task.is_trial && way_count <= MOST_QUICK_BRANCHING_WAYS && can_go_on(attempt, task)) {
        Task quick = task;
        quick.is_quick = true;
        branch(solver, attempt, quick, QUICK_BRANCHING_WORK);
    }
    /* The gap on the block's own cost is worth the quick methods, but not the slow ones. */
    attempt->gap = ample_gap(solver, task);
    if (attempt->has_flows && can_go_on(attempt, task) && relax(solver, attempt, task, *useless))
        return true;
    /* A trial draws on the allowance of the block that started it. */
    uint64_t allowance = task.is_trial ? PART_WORK : BRANCHING_WORK_PER_WAY * (uint64_t)way_count;
    if (can_go_on(attempt, task)) branch(solver, attempt, task, allowance);
    return false;
}

static void leave_to_glpk(Solver *solver, const Attempt *attempt) {
    if (work_is_late(&solver->work)) return;
    bool is_aided = uses(solver, DUAL_ASCENT) && uses(solver, BRANCHING);
    if (is_aided && attempt->block->way_count > MOST_GLPK_WAYS) return;
    MilpLimits limits = {.gap = attempt->gap,
                         .work_limit =
                             is_aided && attempt->gap > 0 ? GLPK_WORK : PATIENT_GLPK_WORK};
    VECTOR_PUSH(&solver->remainders, remainder_make(attempt->block, attempt->bound, limits));
}

static Bounds solve_block(Solver *solver, Block *block, Task task) {
    Arena *arena = &solver->arenas[task.level];
    Attempt attempt = {.block = block,
                       .disabled_reductions = solver->options.disabled_reductions,
                       .work = &solver->work,
                       .arena = arena,
                       .cutoff = task.cutoff,
                       .needed = ARENA_NEW(arena, bool, block->result_count)};
    block_index(block, arena);
    attempt.cost = block_evaluate(block, block->choice, attempt.needed);
    bool *useless = NULL;
    bool starts_again = uses(solver, DUAL_ASCENT) && work_on(solver, &attempt, task, &useless);
    trail_free(&attempt.trail);
    if (starts_again) {
        Bounds bounds = solve_reduced(solver, block, useless, task);
        bounds.bound = fmax(attempt.bound, fmin(bounds.bound, fmin(task.cutoff, attempt.cost)));
        return bounds;
    }
    attempt.gap = ample_gap(solver, task);
    if (!attempt_is_settled(&attempt) && !task.is_trial) leave_to_glpk(solver, &attempt);
    return (Bounds){attempt.bound, attempt.bound};
}

Bounds solve_part(Solver *solver, const Reduced *reduced, uint32_t part) {
    solver->work.done = 0;
    solver->work.limit = PART_WORK;
    uint32_t first_new = solver->remainders.count;
    Bounds bounds =
        extract_and_solve(solver, reduced, part, (Task){.cutoff = INFINITY, .leverage = 1});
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

/* GLPK on one block, with a binary for each result and each way:
 *     a result equals the sum of its ways, and is 1 if required;
 *     the ways of one result that read an input sum to at most that input;
 *     the weights of a budget's ways, as shares of its limit, sum to at most 1. */
#include "select/search/milp.h"
#include "select/search/search.h"
#include "select/search/work.h"

#include <glpk.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <string.h>

/* GLPK's tolerances are absolute. With costs far from this range it calls wrong answers optimal. */
#define SCALED_INCUMBENT 1e3

typedef struct {
    const Block *block;
    Budgets budgets;
    MilpLimits limits;
    Work clock;
    double incumbent_cost;
    int *columns;         /* for one row; GLPK counts from 1 */
    double *coefficients; /* likewise */
    double *incumbent;    /* per column */
    bool incumbent_given;
    int iteration_limit;
    uint32_t *choice; /* GLPK's */
    double bound;     /* scaled */
    jmp_buf on_error;
} Run;

static int result_column(uint32_t result) { return (int)result + 1; }
static int way_column(const Block *block, uint32_t way) {
    return (int)(block->result_count + way) + 1;
}

static void add_columns(const Run *run, glp_prob *problem) {
    const Block *block = run->block;
    glp_add_cols(problem, (int)milp_variable_count(block));
    for (int column = 1; column <= glp_get_num_cols(problem); column++)
        glp_set_col_kind(problem, column, GLP_BV);
    for (uint32_t result = 0; result < block->result_count; result++)
        if (block->required[result]) glp_set_col_bnds(problem, result_column(result), GLP_FX, 1, 1);
    for (uint32_t way = 0; way < block->way_count; way++) {
        double share = block->cost[way] / run->incumbent_cost;
        if (share > 1)
            glp_set_col_bnds(problem, way_column(block, way), GLP_FX, 0, 0);
        else
            glp_set_obj_coef(problem, way_column(block, way), SCALED_INCUMBENT * share);
    }
}

/* Compares the sum of the first `count` of the run's columns with a result. */
static void add_row(const Run *run, glp_prob *problem, int count, uint32_t result, int type) {
    for (int i = 1; i <= count; i++) run->coefficients[i] = 1;
    run->columns[count + 1] = result_column(result);
    run->coefficients[count + 1] = -1;
    int row = glp_add_rows(problem, 1);
    glp_set_mat_row(problem, row, count + 1, run->columns, run->coefficients);
    glp_set_row_bnds(problem, row, type, 0, 0);
}

static void add_rows(const Run *run, glp_prob *problem) {
    const Block *block = run->block;
    for (uint32_t result = 0; result < block->result_count; result++) {
        int count = 0;
        for (EACH_WAY(block, result, way)) run->columns[++count] = way_column(block, way);
        add_row(run, problem, count, result, GLP_FX);
        count = 0;
        for (EACH_READER(block, result, way)) {
            run->columns[++count] = way_column(block, *way);
            if (way + 1 < way_end && block->owner[way[1]] == block->owner[*way]) continue;
            add_row(run, problem, count, result, GLP_UP);
            count = 0;
        }
    }
}

/* Leaving out a tiny weight, which would upset the simplex, keeps the bound valid. */
static void add_budget_row(const Run *run, glp_prob *problem, Budget budget) {
    const Block *block = run->block;
    int count = 0;
    for (uint32_t way = block->first_way[budget.first]; way < block->first_way[budget.end]; way++) {
        if (run->budgets.weight[way] <= LIMIT_NOISE * budget.limit) continue;
        run->columns[++count] = way_column(block, way);
        run->coefficients[count] = run->budgets.weight[way] / budget.limit;
    }
    int row = glp_add_rows(problem, 1);
    glp_set_mat_row(problem, row, count, run->columns, run->coefficients);
    glp_set_row_bnds(problem, row, GLP_UP, 0, 1 + LIMIT_NOISE);
}

static int milliseconds_left(const Run *run) {
    if (run->clock.deadline == 0) return INT_MAX;
    return (int)fmin(1e3 * work_seconds_left(&run->clock), INT_MAX - 1);
}

typedef struct {
    int column;
    double stake;
} Branch;

/* Of the budget's results, finds the one with the largest share of its limit undecided. */
static void weigh_branches(const Run *run, glp_tree *tree, Budget budget, const double *weight,
                           Branch *best) {
    const Block *block = run->block;
    glp_prob *problem = glp_ios_get_prob(tree);
    for (uint32_t result = budget.first; result < budget.end; result++) {
        int column = result_column(result);
        if (!glp_ios_can_branch(tree, column)) continue;
        double spent = 0;
        for (EACH_WAY(block, result, way))
            spent += weight[way] * glp_get_col_prim(problem, way_column(block, way));
        double stake = spent * (1 - glp_get_col_prim(problem, column)) / budget.limit;
        if (stake > best->stake) *best = (Branch){column, stake};
    }
}

/* Branches on the result with the most cost or weight undecided. GLPK's own rule reads a row of the
 * tableau for each candidate, which takes far longer than the simplex steps that the limit counts.
 */
static void choose_branch(const Run *run, glp_tree *tree) {
    const Block *block = run->block;
    Branch best = {.stake = -1};
    weigh_branches(run, tree, (Budget){0, block->result_count, run->incumbent_cost}, block->cost,
                   &best);
    for (uint32_t i = 0; i < run->budgets.count; i++)
        weigh_branches(run, tree, run->budgets.items[i], run->budgets.weight, &best);
    if (best.column) glp_ios_branch_upon(tree, best.column, GLP_UP_BRNCH);
}

static void on_event(glp_tree *tree, void *state) {
    Run *run = state;
    if (glp_ios_reason(tree) == GLP_IHEUR && !run->incumbent_given) {
        run->incumbent_given = true;
        glp_ios_heur_sol(tree, run->incumbent);
    }
    if (glp_ios_reason(tree) == GLP_IBRANCH) choose_branch(run, tree);
    if (glp_ios_reason(tree) != GLP_ISELECT) return;
    glp_prob *problem = glp_ios_get_prob(tree);
    run->bound = fmax(run->bound, glp_ios_node_bound(tree, glp_ios_best_node(tree)));
    double cost = glp_mip_status(problem) == GLP_FEAS ? glp_mip_obj_val(problem) : SCALED_INCUMBENT;
    int node_count;
    glp_ios_tree_size(tree, NULL, NULL, &node_count);
    if (run->bound >= sufficient_bound(cost, run->limits.gap) ||
        glp_get_it_cnt(problem) + node_count >= run->iteration_limit)
        glp_ios_terminate(tree);
}

static void optimise(Run *run, glp_prob *problem) {
    const Block *block = run->block;
    uint64_t iterations = run->limits.work_limit / (uint64_t)glp_get_num_rows(problem);
    run->iteration_limit = (int)MIN(iterations, INT_MAX / 2);

    glp_smcp simplex;
    glp_init_smcp(&simplex);
    simplex.msg_lev = GLP_MSG_OFF;
    simplex.meth = GLP_DUALP;
    simplex.it_lim = run->iteration_limit;
    simplex.tm_lim = milliseconds_left(run);
    if (glp_simplex(problem, &simplex) != 0 || glp_get_status(problem) != GLP_OPT) return;
    run->bound = glp_get_obj_val(problem);

    glp_iocp integer;
    glp_init_iocp(&integer);
    integer.msg_lev = GLP_MSG_OFF;
    integer.tol_int = 1e-9;
    integer.tol_obj = COST_NOISE;
    integer.tm_lim = milliseconds_left(run);
    integer.cb_func = on_event;
    integer.cb_info = run;
    glp_intopt(problem, &integer);
    int status = glp_mip_status(problem);
    if (status != GLP_OPT && status != GLP_FEAS) return;
    if (status == GLP_OPT) run->bound = glp_mip_obj_val(problem);
    for (uint32_t way = 0; way < block->way_count; way++)
        if (glp_mip_col_val(problem, way_column(block, way)) > 0.5)
            run->choice[block->owner[way]] = way;
}

static int discard_output(void *state, const char *text) {
    (void)state, (void)text;
    return 1;
}

static void on_error(void *state) { longjmp(((Run *)state)->on_error, 1); }

/* GLPK's state is per thread. Freeing all of it is the only way to recover from an error. */
static void run_glpk(Run *run) {
    if (setjmp(run->on_error) == 0) {
        glp_term_hook(discard_output, NULL);
        glp_error_hook(on_error, run);
        glp_prob *problem = glp_create_prob();
        add_columns(run, problem);
        add_rows(run, problem);
        for (uint32_t i = 0; i < run->budgets.count; i++)
            add_budget_row(run, problem, run->budgets.items[i]);
        optimise(run, problem);
    } else {
        run->bound = 0;
    }
    glp_free_env();
}

/* Improves the block's choice, and returns a lower bound. */
static double solve_once(Block *block, Budgets budgets, MilpLimits limits, Work clock, double *cost,
                         Arena *arena) {
    bool *needed = ARENA_NEW(arena, bool, block->result_count);
    *cost = block_evaluate(block, block->choice, needed);
    if (*cost == 0) return 0;
    Run run = {.block = block,
               .budgets = budgets,
               .limits = limits,
               .clock = clock,
               .incumbent_cost = *cost,
               .columns = ARENA_NEW(arena, int, block->way_count + 2),
               .coefficients = ARENA_NEW(arena, double, block->way_count + 2),
               .incumbent = ARENA_NEW(arena, double, milp_variable_count(block) + 1),
               .choice = block_fork(block, arena).choice};
    for (uint32_t result = 0; result < block->result_count; result++)
        run.incumbent[result_column(result)] =
            run.incumbent[way_column(block, block->choice[result])] = needed[result];
    run_glpk(&run);

    double found = block_evaluate(block, run.choice, needed);
    /* GLPK lets a row be broken by more than rounding. */
    bool is_better = found < sufficient_bound(*cost, 0);
    for (uint32_t i = 0; i < budgets.count && is_better; i++)
        is_better = budget_holds(budgets, i, run.choice, needed);
    if (is_better) {
        block->choice = run.choice;
        *cost = found;
    }
    return fmax(run.bound, 0) / SCALED_INCUMBENT * run.incumbent_cost;
}

double milp_solve_block(Block *block, Budgets budgets, MilpLimits limits, Arena *arena) {
    Work clock = work_until(limits.seconds);
    double before, bound;
    double cost = block_evaluate(block, block->choice, ARENA_NEW(arena, bool, block->result_count));
    /* An answer far below the incumbent was found at the wrong scale, so its proof is redone. */
    do {
        before = cost;
        bound = solve_once(block, budgets, limits, clock, &cost, arena);
    } while (cost < before / 4);
    return milp_trusted_bound(bound, cost);
}

void milp_solve(const char *problem, size_t length, Text *answer) {
    Arena arena = {0};
    MilpLimits limits;
    Block block = milp_read(problem, length, &limits, &arena);
    block_index(&block, &arena);
    double bound = milp_solve_block(&block, (Budgets){0}, limits, &arena);
    milp_write_answer(&block, bound, answer);
    arena_free(&arena);
}

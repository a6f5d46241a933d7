#include "select/search/search.h"

#include "select/search/solve.h"

/* Below these sizes, starting threads costs more than it saves. */
enum { FEWEST_PARALLEL_MEMBERS = 20000, FEWEST_PARALLEL_VARIABLES = 2000 };

/* The relative error allowed in a proof, over all the sums behind it. */
#define PROOF_NOISE 1e-9

struct Search {
    Block graph;
    double gap, fixed_cost;
    Work clock; /* only its deadline */
    uint32_t part_count;
    Bounds *bounds;             /* per part */
    RemainderVector remainders; /* in order of part */
};

const char *search_reduction_name(uint32_t reduction) {
#define REDUCTION_NAME(constant, name) name,
    static const char *const names[] = {REDUCTIONS(REDUCTION_NAME)};
    return reduction < REDUCTION_COUNT ? names[reduction] : NULL;
}

/* Threads finish in any order. Within a part, one thread numbered the remainders. */
static int compare_remainders(const void *left, const void *right) {
    const Remainder *a = left, *b = right;
    return a->part != b->part ? COMPARE(a->part, b->part) : COMPARE(a->sequence, b->sequence);
}

static void solve_parts(Search *search, const Reduced *reduced, const SearchOptions *options) {
    uint32_t count = reduced->part_count;
#pragma omp parallel if (count > 1 && reduced->first_member[count] >= FEWEST_PARALLEL_MEMBERS)
    {
        Solver solver = {.options = *options, .work = search->clock};
#pragma omp for schedule(dynamic, 1 + count / 1024) nowait
        for (uint32_t part = 0; part < count; part++)
            search->bounds[part] = solve_part(&solver, reduced, part);
        for (uint32_t i = 0; i < solver.remainders.count; i++) {
#pragma omp critical(search_remainders)
            VECTOR_PUSH(&search->remainders, solver.remainders.items[i]);
        }
        VECTOR_FREE(&solver.remainders);
        solver_free(&solver);
    }
    VECTOR_SORT(&search->remainders, compare_remainders);
}

/* Clocks differ between machines, so a MILP carries the time left and not the deadline. */
static void stamp_time_left(Search *search, uint32_t milp) {
    if (search->clock.deadline > 0)
        milp_set_seconds(&search->remainders.items[milp].problem,
                         work_seconds_left(&search->clock));
}

Search *search_begin(const ChoiceGraph *graph, const SearchOptions *options) {
    Search *search = ALLOCATE(Search, 1);
    search->clock = work_until(options->time_limit_seconds);
    search->graph = block_from_graph(graph);
    search->gap = options->gap;

    Arena arena = {0};
    bool *dropped = ARENA_NEW(&arena, bool, search->graph.way_count);
    Reduced reduced = reduce(&search->graph, dropped, options->disabled_reductions, &arena);
    search->fixed_cost = reduced.fixed_cost;
    search->part_count = reduced.part_count;
    search->bounds = ALLOCATE(Bounds, reduced.part_count);
    if (reduced.part_count) solve_parts(search, &reduced, options);
    arena_free(&arena);
    for (uint32_t milp = 0; milp < search->remainders.count; milp++) stamp_time_left(search, milp);
    return search;
}

uint32_t search_milp_count(const Search *search) { return search->remainders.count; }

const Text *search_milp(const Search *search, uint32_t milp) {
    CHECK(milp < search->remainders.count);
    return &search->remainders.items[milp].problem;
}

void search_accept(Search *search, uint32_t milp, const char *answer, size_t length) {
    CHECK(milp < search->remainders.count);
    remainder_accept(&search->remainders.items[milp], answer, length, search->graph.choice);
}

static void solve_unanswered(Search *search) {
    uint64_t count = 0, variables = 0;
    for (uint32_t milp = 0; milp < search->remainders.count; milp++) {
        if (search->remainders.items[milp].answered) continue;
        count++;
        variables += search->remainders.items[milp].variable_count;
    }
    if (count == 0) return;
#pragma omp parallel for schedule(dynamic) if (count > 1 && variables >= FEWEST_PARALLEL_VARIABLES)
    for (uint32_t milp = 0; milp < search->remainders.count; milp++) {
        const Remainder *remainder = &search->remainders.items[milp];
        if (remainder->answered || work_is_late(&search->clock)) continue;
        stamp_time_left(search, milp);
        Text answer = {0};
        milp_solve(remainder->problem.bytes, remainder->problem.length, &answer);
        search_accept(search, milp, answer.bytes, answer.length);
        text_free(&answer);
    }
}

/* Moves each needed result to its earliest way that costs no more and needs nothing new. */
static bool prefer_earlier_ways(const Block *graph, const bool *needed) {
    bool changed = false;
    for (uint32_t result = 0; result < graph->result_count; result++) {
        if (!needed[result]) continue;
        for (uint32_t way = graph->first_way[result]; way < graph->choice[result]; way++) {
            bool fits = graph->cost[way] <= graph->cost[graph->choice[result]];
            for (EACH_INPUT(graph, way, input)) fits = fits && needed[*input];
            if (fits) graph->choice[result] = way, changed = true;
        }
    }
    return changed;
}

bool bound_proves(double *lower_bound, double cost, double gap) {
    double generous_bound = *lower_bound + PROOF_NOISE * cost;
    if (generous_bound >= cost) *lower_bound = cost;
    return generous_bound >= sufficient_bound(cost, gap);
}

Selection search_finish(Search *search) {
    solve_unanswered(search);
    const Block *graph = &search->graph;
    Selection selection = {.way_of_result = graph->choice,
                           .lower_bound = search->fixed_cost,
                           .milp_count = search->remainders.count};
    for (uint32_t milp = 0; milp < search->remainders.count; milp++) {
        Remainder *remainder = &search->remainders.items[milp];
        selection.milp_variables += remainder->variable_count;
        selection.milp_rows += remainder->row_count;
        search->bounds[remainder->part].base += remainder->gain;
        remainder_free(remainder);
    }
    for (uint32_t part = 0; part < search->part_count; part++)
        selection.lower_bound += MAX(search->bounds[part].bound, search->bounds[part].base);

    bool *needed = ALLOCATE(bool, graph->result_count);
    selection.cost = block_evaluate(graph, graph->choice, needed);
    if (prefer_earlier_ways(graph, needed))
        selection.cost = block_evaluate(graph, graph->choice, needed);
    for (uint32_t result = 0; result < graph->result_count; result++)
        if (!needed[result]) graph->choice[result] = NO_INDEX;

    selection.optimal = bound_proves(&selection.lower_bound, selection.cost, search->gap);

    free(needed);
    free((void *)graph->required);
    free(search->bounds);
    VECTOR_FREE(&search->remainders);
    free(search);
    return selection;
}

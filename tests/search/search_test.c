#include "select/search/reductions.h"
#include "select/search/search.h"
#include "tests/search/generate.h"
#include "tests/support/test.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#define ALL_OFF ((1U << REDUCTION_COUNT) - 1)
#define WAY(graph, cost, ...)                                                                      \
    choice_graph_add_way((graph), (cost), (const uint32_t[]){0, __VA_ARGS__} + 1,                  \
                         sizeof((const uint32_t[]){0, __VA_ARGS__}) / sizeof(uint32_t) - 1)

static ChoiceGraph new_graph(void) {
    ChoiceGraph graph;
    choice_graph_init(&graph);
    return graph;
}

static uint32_t end_required(ChoiceGraph *graph) {
    uint32_t result = choice_graph_end_result(graph);
    VECTOR_PUSH(&graph->required, result);
    return result;
}

/* Exactly the needed results have a way, each its own, and the cost is their sum. */
static void expect_valid(const ChoiceGraph *graph, Selection selection) {
    bool *needed = ALLOCATE(bool, choice_graph_result_count(graph)), valid = true;
    for (uint32_t i = 0; i < graph->required.count; i++) needed[graph->required.items[i]] = true;
    double cost = 0;
    for (uint32_t result = choice_graph_result_count(graph); valid && result-- > 0;) {
        uint32_t way = selection.way_of_result[result];
        valid = needed[result] ? way >= graph->first_way.items[result] &&
                                     way < graph->first_way.items[result + 1]
                               : way == NO_INDEX;
        if (!valid || !needed[result]) continue;
        cost += graph->cost.items[way];
        for (uint32_t i = graph->first_input.items[way]; i < graph->first_input.items[way + 1]; i++)
            needed[graph->inputs.items[i]] = true;
    }
    EXPECT(valid);
    EXPECT_NEAR(selection.cost, cost, 1e-12);
    EXPECT(selection.lower_bound >= 0 && selection.lower_bound <= selection.cost);
    free(needed);
}

/* Every second MILP goes through the byte interface, at an odd address. */
static Selection solve(const ChoiceGraph *graph, SearchOptions options) {
    Search *search = search_begin(graph, &options);
    for (uint32_t milp = 0; milp < search_milp_count(search); milp += 2) {
        Text problem = {0}, answer = {0};
        text_add_char(&problem, '>');
        text_add_char(&answer, '<');
        text_add_bytes(&problem, search_milp(search, milp)->bytes,
                       search_milp(search, milp)->length);
        milp_solve(problem.bytes + 1, problem.length - 1, &answer);
        search_accept(search, milp, answer.bytes + 1, answer.length - 1);
        text_free(&problem);
        text_free(&answer);
    }
    Selection selection = search_finish(search);
    expect_valid(graph, selection);
    return selection;
}

static Selection solve_for_figures(const ChoiceGraph *graph, SearchOptions options) {
    Selection selection = solve(graph, options);
    free(selection.way_of_result);
    selection.way_of_result = NULL;
    return selection;
}

static void expect_optimum(const ChoiceGraph *graph, uint32_t disabled, double optimum, int seed) {
    Selection found = solve_for_figures(graph, (SearchOptions){.disabled_reductions = disabled});
    EXPECT_THAT(found.optimal && found.lower_bound == found.cost &&
                    fabs(found.cost - optimum) <= 1e-9 * optimum,
                "seed %d, disabled %#x: cost %.15g, bound %.15g, optimum %.15g", seed, disabled,
                found.cost, found.lower_bound, optimum);
}

/* Tries every way of every needed result, from the highest down. */
static double brute_force(const ChoiceGraph *graph, uint32_t needed) {
    if (!needed) return 0;
    uint32_t result = 31 - (uint32_t)__builtin_clz(needed);
    double best = INFINITY;
    for (uint32_t way = graph->first_way.items[result]; way < graph->first_way.items[result + 1];
         way++) {
        uint32_t rest = needed & ~(1U << result);
        for (uint32_t i = graph->first_input.items[way]; i < graph->first_input.items[way + 1]; i++)
            rest |= 1U << graph->inputs.items[i];
        best = fmin(best, graph->cost.items[way] + brute_force(graph, rest));
    }
    return best;
}

TEST(tiny_graphs_match_brute_force) {
    for (int seed = 0; seed < 3000; seed++) {
        Random random = {(uint64_t)seed};
        ChoiceGraph graph = new_graph();
        if (seed % 4 == 3)
            generate_cover(&graph, &random, 6, 7, 1e-9);
        else
            generate_random(&graph, &random,
                            (RandomShape){1 + random_below(&random, 14), 4,
                                          random_below(&random, 9),
                                          (double[]){0, 1, 23}[seed % 4]});
        uint32_t needed = 0;
        for (uint32_t i = 0; i < graph.required.count; i++) needed |= 1U << graph.required.items[i];
        double optimum = brute_force(&graph, needed);
        expect_optimum(&graph, 0, optimum, seed);
        expect_optimum(&graph, ALL_OFF, optimum, seed);
        for (int i = 0; i < 3; i++)
            expect_optimum(&graph, random_below(&random, ALL_OFF), optimum, seed);
        choice_graph_free(&graph);
    }
}

static ChoiceGraph medium_graph(Random *random, int kind) {
    ChoiceGraph graph = new_graph();
    switch (kind % 5) {
    case 0: generate_workload(&graph, random, (WorkloadShape){8, 2, 0}); break;
    case 1: generate_workload(&graph, random, (WorkloadShape){4, 1, 0.5}); break;
    case 2: generate_cover(&graph, random, 20, 50, 1e-12); break;
    case 3: generate_random(&graph, random, (RandomShape){60, 6, 20, 1}); break;
    default: generate_random(&graph, random, (RandomShape){80, 5, 25, kind % 2 ? 23 : 0});
    }
    return graph;
}

TEST(medium_graphs_match_glpk_on_the_plain_graph) {
    for (int seed = 0; seed < 60; seed++) {
        Random random = {(uint64_t)seed};
        ChoiceGraph graph = medium_graph(&random, seed);
        Selection plain =
            solve_for_figures(&graph, (SearchOptions){.disabled_reductions = ALL_OFF});
        EXPECT(plain.optimal);
        EXPECT(plain.milp_count == 1);
        EXPECT(plain.milp_variables ==
               choice_graph_result_count(&graph) + choice_graph_way_count(&graph));
        expect_optimum(&graph, 0, plain.cost, seed);
        expect_optimum(&graph, 1U << BRANCHING, plain.cost, seed);
        for (int i = 0; i < 2; i++)
            expect_optimum(&graph, random_below(&random, ALL_OFF), plain.cost, seed);

        SearchOptions loose = {.gap = 0.05, .disabled_reductions = random_below(&random, ALL_OFF)};
        Selection near = solve_for_figures(&graph, loose);
        EXPECT(near.optimal && near.lower_bound >= 0.9499 * near.cost);
        EXPECT(near.lower_bound <= plain.cost * (1 + 1e-9));
        choice_graph_free(&graph);
    }
}

/* Seeded graphs against brute force and against GLPK alone. */
#include "select/search/attempt.h"
#include "tests/search/checked.h"

#include <math.h>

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
    for (int seed = 0; seed < 1500; seed++) {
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
        expect_optimum(&graph, ALL_REDUCTIONS, optimum, seed);
        for (int i = 0; i < 3; i++)
            expect_optimum(&graph, random_below(&random, ALL_REDUCTIONS), optimum, seed);
        choice_graph_free(&graph);
    }
}

static ChoiceGraph medium_graph(Random *random, int kind) {
    ChoiceGraph graph = new_graph();
    switch (kind % 5) {
    case 0: generate_workload(&graph, random, (WorkloadShape){8, 1, 0}); break;
    case 1: generate_workload(&graph, random, (WorkloadShape){4, 1, 0.5}); break;
    case 2: generate_cover(&graph, random, 20, 50, 1e-12); break;
    case 3: generate_random(&graph, random, (RandomShape){60, 6, 20, 1}); break;
    default: generate_random(&graph, random, (RandomShape){80, 5, 25, kind % 2 ? 23 : 0});
    }
    return graph;
}

TEST(medium_graphs_match_glpk_on_the_plain_graph) {
    for (int seed = 0; seed < 30; seed++) {
        Random random = {(uint64_t)seed};
        ChoiceGraph graph = medium_graph(&random, seed);
        Selection plain =
            solve_for_figures(&graph, (SearchOptions){.disabled_reductions = ALL_REDUCTIONS});
        EXPECT(plain.optimal);
        EXPECT(plain.milp_count == 1);
        EXPECT(plain.milp_variables ==
               choice_graph_result_count(&graph) + choice_graph_way_count(&graph));
        expect_optimum(&graph, 0, plain.cost, seed);
        expect_optimum(&graph, 1U << BRANCHING, plain.cost, seed);
        for (int i = 0; i < 2; i++)
            expect_optimum(&graph, random_below(&random, ALL_REDUCTIONS), plain.cost, seed);

        SearchOptions loose = {.gap = 0.05,
                               .disabled_reductions = random_below(&random, ALL_REDUCTIONS)};
        Selection near = solve_for_figures(&graph, loose);
        EXPECT(near.optimal && near.lower_bound >= 0.9499 * near.cost);
        EXPECT(near.lower_bound <= plain.cost * (1 + 1e-9));
        choice_graph_free(&graph);
    }
}

/* The search clips its bound to the cost, which would hide one that is too high. */
TEST(flow_bounds_are_valid_and_beat_the_ascent) {
    int tighter_count = 0;
    for (int seed = 0; seed < 40; seed++) {
        Random random = {(uint64_t)seed};
        ChoiceGraph graph = medium_graph(&random, seed);
        Selection best =
            solve(&graph, (SearchOptions){.disabled_reductions = 1U << FLOW_RELAXATION});
        Arena arena = {0};
        Block block = block_from_graph(&graph);
        for (uint32_t result = 0; result < block.result_count; result++)
            block.choice[result] = block.first_way[result];
        block_index(&block, &arena);
        Work work = {.limit = UINT64_MAX};
        /* Local search relies on inputs not repeating, which only a reduced block ensures. */
        Attempt attempt = {.block = &block,
                           .disabled_reductions = 1U << LOCAL_SEARCH,
                           .work = &work,
                           .arena = &arena,
                           .has_flows = true,
                           .cutoff = INFINITY,
                           .needed = ARENA_NEW(&arena, bool, block.result_count)};
        attempt.cost = block_evaluate(&block, block.choice, attempt.needed);
        attempt_ascent(&attempt);
        if (!attempt_is_settled(&attempt)) {
            double ascent_bound = attempt.bound;
            Flows *flows =
                flows_begin(&block, attempt.cost, attempt.ascent, &attempt.trail, &arena);
            for (int i = 0; i < 3; i++) attempt_flows(&attempt, flows);
            flows_free(flows);
            tighter_count += attempt.bound > ascent_bound * (1 + 1e-6);
            for (uint32_t result = 0; result < block.result_count; result++)
                if (best.way_of_result[result] != NO_INDEX)
                    EXPECT(attempt.way_bounds[best.way_of_result[result]] <=
                           best.cost * (1 + 1e-9));
        }
        trail_free(&attempt.trail);
        EXPECT(attempt.bound <= best.cost * (1 + 1e-9));
        free(best.way_of_result);
        free(block.choice);
        free((void *)block.required);
        arena_free(&arena);
        choice_graph_free(&graph);
    }
    EXPECT_THAT(tighter_count >= 15, "tighter on %d graphs", tighter_count);
}

TEST(dense_workloads_are_proven_without_glpk) {
    static const struct {
        WorkloadShape shape;
        double gap;
    } cases[] = {{{30, 5, 0}, 0}, {{30, 5, 0.3}, 0}, {{100, 5, 0}, 1e-4}, {{1000, 5, 0}, 5e-3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ChoiceGraph graph = new_graph();
        generate_workload(&graph, &(Random){3}, cases[i].shape);
        Selection found = solve_for_figures(&graph, (SearchOptions){.gap = cases[i].gap});
        EXPECT_THAT(found.optimal && found.milp_count == 0, "case %zu", i);
        choice_graph_free(&graph);
    }
}

/* What search.h promises, on graphs built for the purpose. */
#include "select/search/milp.h"
#include "tests/search/checked.h"

#include <omp.h>
#include <string.h>

#define WAY(graph, cost, ...)                                                                      \
    choice_graph_add_way((graph), (cost), (const uint32_t[]){0, __VA_ARGS__} + 1,                  \
                         sizeof((const uint32_t[]){0, __VA_ARGS__}) / sizeof(uint32_t) - 1)

static uint32_t end_required(ChoiceGraph *graph) {
    uint32_t result = choice_graph_end_result(graph);
    VECTOR_PUSH(&graph->required, result);
    return result;
}

static uint32_t add_leaf(ChoiceGraph *graph, double cost) {
    WAY(graph, cost, );
    return choice_graph_end_result(graph);
}

static bool same_ways(const uint32_t *a, const uint32_t *b, uint32_t count) {
    return memcmp(a, b, count * sizeof *a) == 0;
}

TEST(reduction_names_are_lower_case_and_distinct) {
    for (uint32_t i = 0; i < REDUCTION_COUNT; i++) {
        const char *name = search_reduction_name(i);
        EXPECT(strspn(name, "abcdefghijklmnopqrstuvwxyz-") == strlen(name));
        for (uint32_t j = 0; j < i; j++) EXPECT(strcmp(name, search_reduction_name(j)) != 0);
    }
    EXPECT(search_reduction_name(REDUCTION_COUNT) == NULL);
}

TEST(nothing_required_costs_nothing) {
    ChoiceGraph graph = new_graph();
    for (int round = 0; round < 2; round++) {
        expect_optimum(&graph, 0, 0, round);
        expect_optimum(&graph, ALL_REDUCTIONS, 0, round);
        add_leaf(&graph, 5);
    }
    choice_graph_free(&graph);
}

TEST(ties_go_to_the_earlier_way) {
    ChoiceGraph graph = new_graph();
    uint32_t first = add_leaf(&graph, 4), second = add_leaf(&graph, 4), earlier[3], results[3];
    for (int i = 0; i < 2; i++) {
        earlier[i] = WAY(&graph, 1, first);
        WAY(&graph, 1, second);
        results[i] = end_required(&graph);
    }
    earlier[2] = WAY(&graph, 0, first);
    WAY(&graph, 0, );
    results[2] = end_required(&graph);
    for (uint32_t disabled = 0; disabled <= ALL_REDUCTIONS; disabled++) {
        Selection found = solve(&graph, (SearchOptions){.disabled_reductions = disabled});
        for (int i = 0; i < 3; i++)
            EXPECT_THAT(found.way_of_result[results[i]] == earlier[i], "disabled %#x", disabled);
        free(found.way_of_result);
    }
    choice_graph_free(&graph);
}

TEST(reductions_alone_settle_forced_sharing_and_trees) {
    ChoiceGraph graph = new_graph();
    uint32_t scan = add_leaf(&graph, 100);
    for (int query = 0; query < 3; query++) {
        uint32_t routes[2];
        for (int i = 0; i < 2; i++) {
            WAY(&graph, 5 - i, scan);
            routes[i] = choice_graph_end_result(&graph);
        }
        WAY(&graph, 1, routes[0]);
        WAY(&graph, 3, routes[1], routes[1]);
        end_required(&graph);
    }
    Selection found =
        solve_for_figures(&graph, (SearchOptions){.disabled_reductions = 1U << DUAL_ASCENT});
    EXPECT(found.cost == 118 && found.optimal && found.milp_count == 0);
    choice_graph_free(&graph);
}

TEST(a_deep_ladder_needs_no_deep_stack) {
    enum { RUNGS = 200000 };
    ChoiceGraph graph = new_graph();
    uint32_t top = add_leaf(&graph, 1);
    for (int rung = 1; rung < RUNGS; rung++) {
        WAY(&graph, 1, top);
        top = choice_graph_end_result(&graph);
    }
    for (uint32_t query = 0; query < 3; query++) {
        WAY(&graph, 0.4 * RUNGS, );
        WAY(&graph, 0, top - query);
        end_required(&graph);
    }
    expect_optimum(&graph, 0, RUNGS, 0);
    expect_optimum(&graph, 1U << CONTRACTION, RUNGS, 0);
    choice_graph_free(&graph);
}

TEST(a_cheap_block_is_solved_as_if_it_were_alone) {
    ChoiceGraph graph = new_graph();
    Random random = {7};
    SearchOptions options = {.gap = 1e-3};
    generate_cover(&graph, &random, 25, 70, 1e-20);
    uint32_t cheap_count = choice_graph_result_count(&graph);
    Selection alone = solve(&graph, options);
    generate_cover(&graph, &random, 25, 70, 100);
    Selection together = solve(&graph, options);
    EXPECT(alone.optimal && together.optimal);
    EXPECT(same_ways(alone.way_of_result, together.way_of_result, cheap_count));
    free(alone.way_of_result);
    free(together.way_of_result);
    choice_graph_free(&graph);
}

/* Appends the graph's next result to `mixed`. `numbers` has the results' numbers there so far. */
static void copy_next_result(const ChoiceGraph *graph, IndexVector *numbers, ChoiceGraph *mixed) {
    uint32_t result = numbers->count;
    FOR_EACH_WAY (way, graph, result) {
        IndexVector inputs = {0};
        for (EACH_WAY_INPUT(input, graph, way)) VECTOR_PUSH(&inputs, numbers->items[*input]);
        choice_graph_add_way(mixed, graph->cost.items[way], inputs.items, inputs.count);
        VECTOR_FREE(&inputs);
    }
    VECTOR_PUSH(numbers, choice_graph_end_result(mixed));
}

static uint32_t place_of_way(const ChoiceGraph *graph, Selection selection, uint32_t result) {
    uint32_t way = selection.way_of_result[result];
    return way == NO_INDEX ? NO_INDEX : way - graph->first_way.items[result];
}

/* Ties and a wide gap leave many selections to choose from. */
TEST(a_block_gets_the_same_ways_among_others_as_alone) {
    enum { COUNT = 3 };
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = {seed};
        ChoiceGraph graphs[COUNT] = {new_graph(), new_graph(), new_graph()}, mixed = new_graph();
        generate_workload(&graphs[0], &random, (WorkloadShape){40, 3, 0.2});
        generate_cover(&graphs[1], &random, 20, 50, 1e-3);
        generate_random(&graphs[2], &random, (RandomShape){60, 4, 10, 0});
        IndexVector numbers[COUNT] = {0};
        uint32_t left = 0;
        for (int i = 0; i < COUNT; i++) {
            left += choice_graph_result_count(&graphs[i]);
            VECTOR_RESERVE(&numbers[i], 1);
        }
        while (left) {
            uint32_t i = random_below(&random, COUNT);
            if (numbers[i].count == choice_graph_result_count(&graphs[i])) continue;
            copy_next_result(&graphs[i], &numbers[i], &mixed);
            left--;
        }
        for (int i = 0; i < COUNT; i++)
            for (uint32_t j = 0; j < graphs[i].required.count; j++)
                VECTOR_PUSH(&mixed.required, numbers[i].items[graphs[i].required.items[j]]);

        SearchOptions options = {.gap = seed % 2 ? 0.05 : 1e-4};
        Selection together = solve(&mixed, options);
        for (int i = 0; i < COUNT; i++) {
            Selection alone = solve(&graphs[i], options);
            uint32_t differences = 0;
            for (uint32_t result = 0; result < numbers[i].count; result++)
                differences += place_of_way(&graphs[i], alone, result) !=
                               place_of_way(&mixed, together, numbers[i].items[result]);
            EXPECT_THAT(differences == 0, "seed %d, graph %d", (int)seed, i);
            free(alone.way_of_result);
            VECTOR_FREE(&numbers[i]);
            choice_graph_free(&graphs[i]);
        }
        free(together.way_of_result);
        choice_graph_free(&mixed);
    }
}

TEST(the_outcome_is_the_same_on_any_number_of_threads) {
    ChoiceGraph graph = new_graph();
    Random random = {11};
    for (int i = 0; i < 600; i++) {
        generate_workload(&graph, &random, (WorkloadShape){3, 1, 0.2});
        if (i % 4 == 0) generate_cover(&graph, &random, 10, 25, 1e-8);
    }
    SearchOptions options = {.gap = 1e-4, .disabled_reductions = 1U << BRANCHING};
    int usual_threads = omp_get_max_threads();
    omp_set_num_threads(1);
    Selection serial = solve(&graph, options);
    omp_set_num_threads(3);
    Selection parallel = solve(&graph, options);
    omp_set_num_threads(usual_threads);
    EXPECT(serial.optimal && serial.milp_count > 100 && serial.milp_count == parallel.milp_count);
    EXPECT(serial.cost == parallel.cost && serial.lower_bound == parallel.lower_bound);
    EXPECT(
        same_ways(serial.way_of_result, parallel.way_of_result, choice_graph_result_count(&graph)));
    free(serial.way_of_result);
    free(parallel.way_of_result);
    choice_graph_free(&graph);
}

TEST(running_out_of_time_still_gives_a_selection) {
    ChoiceGraph graph = new_graph();
    generate_cover(&graph, &(Random){1}, 200, 900, 1);
    Selection found = solve_for_figures(&graph, (SearchOptions){.time_limit_seconds = 1e-9});
    EXPECT(!found.optimal && found.lower_bound < found.cost);
    choice_graph_free(&graph);
}

TEST(an_answer_that_does_not_fit_is_ignored) {
    ChoiceGraph graph = new_graph();
    generate_cover(&graph, &(Random){2}, 10, 25, 1);
    Selection expected = solve_for_figures(&graph, (SearchOptions){0});
    Search *search = search_begin(&graph, &(SearchOptions){.disabled_reductions = ALL_REDUCTIONS});
    Text answer = {0};
    milp_solve(search_milp(search, 0)->bytes, search_milp(search, 0)->length, &answer);
    search_accept(search, 0, answer.bytes, answer.length - 1);
    memset(answer.bytes, 0x7F, answer.length);
    search_accept(search, 0, answer.bytes, answer.length);
    Selection found = search_finish(search);
    EXPECT(found.optimal);
    EXPECT_NEAR(found.cost, expected.cost, 1e-9);
    free(found.way_of_result);
    text_free(&answer);
    choice_graph_free(&graph);
}

/* A repeated input, which the search itself never writes, makes a row that GLPK rejects. */
TEST(a_glpk_error_leaves_the_incumbent) {
    ChoiceGraph graph = new_graph();
    uint32_t leaf = add_leaf(&graph, 1), incumbent = WAY(&graph, 5, );
    WAY(&graph, 1, leaf, leaf);
    uint32_t result = end_required(&graph), choice[2];
    Block block = block_from_graph(&graph);
    block.choice[leaf] = 0;
    block.choice[result] = incumbent;
    Text problem = {0}, answer = {0};
    milp_write(&block, (MilpLimits){.work_limit = 1000}, &problem);
    milp_solve(problem.bytes, problem.length, &answer);
    double bound;
    EXPECT(milp_read_answer(&block, answer.bytes, answer.length, choice, &bound));
    EXPECT(choice[result] == incumbent && bound == 0);
    expect_optimum(&graph, ALL_REDUCTIONS, 2, 0);
    free(block.choice);
    free((void *)block.required);
    text_free(&problem);
    text_free(&answer);
    choice_graph_free(&graph);
}

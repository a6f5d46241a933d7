#include "tests/search/checked.h"

#include <math.h>

ChoiceGraph new_graph(void) {
    ChoiceGraph graph;
    choice_graph_init(&graph);
    return graph;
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
Selection solve(const ChoiceGraph *graph, SearchOptions options) {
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

Selection solve_for_figures(const ChoiceGraph *graph, SearchOptions options) {
    Selection selection = solve(graph, options);
    free(selection.way_of_result);
    selection.way_of_result = NULL;
    return selection;
}

void expect_optimum(const ChoiceGraph *graph, uint32_t disabled, double optimum, int seed) {
    Selection found = solve_for_figures(graph, (SearchOptions){.disabled_reductions = disabled});
    EXPECT_THAT(found.optimal && found.lower_bound == found.cost &&
                    fabs(found.cost - optimum) <= 1e-9 * optimum,
                "seed %d, disabled %#x: cost %.15g, bound %.15g, optimum %.15g", seed, disabled,
                found.cost, found.lower_bound, optimum);
}

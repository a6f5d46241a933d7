/* Latency limits on graphs that are small enough to read. */
#include "select/search/latency.h"
#include "tests/search/checked.h"

enum { MOST = 16 };

typedef struct {
    ChoiceGraph graph;
    Delay delays[MOST];
    Request requests[MOST];
    Selection selection;
} Example;

#define NOTHING NO_INDEX

static uint32_t add_way(Example *example, double cost, Delay delay, uint32_t first,
                        uint32_t second) {
    uint32_t way = choice_graph_add_way(&example->graph, cost, (uint32_t[]){first, second},
                                        (first != NOTHING) + (second != NOTHING));
    example->delays[way] = delay;
    return way;
}

static uint32_t end(Example *example) { return choice_graph_end_result(&example->graph); }

static void require(Example *example, uint32_t result, double limit_ms) {
    example->requests[example->graph.required.count].limit_ms = limit_ms;
    VECTOR_PUSH(&example->graph.required, result);
}

static void enforce(Example *example, Work clock) {
    example->selection = solve(&example->graph, (SearchOptions){0});
    latency_enforce(&example->graph, (Delays){example->delays, (bool[MOST]){0}}, example->requests,
                    &(SearchOptions){0}, clock, &example->selection);
}

static void expect_figures(Example *example, double cost, double lower_bound) {
    EXPECT_NEAR(example->selection.cost, cost, 1e-12);
    EXPECT_NEAR(example->selection.lower_bound, lower_bound, 1e-9);
    for (uint32_t i = 0; i < example->graph.required.count; i++)
        VECTOR_FREE(&example->requests[i].own_route);
    free(example->selection.way_of_result);
    choice_graph_free(&example->graph);
}

/* Each side is slow for 1, or fast for 5 on the left and 7 on the right. */
static Example join(Delay slow, double limit_ms) {
    Example example = {.graph = new_graph()};
    for (int side = 0; side < 2; side++) {
        add_way(&example, 1, slow, NOTHING, NOTHING);
        add_way(&example, side ? 7 : 5, (Delay){.run_ms = 1}, NOTHING, NOTHING);
        end(&example);
    }
    add_way(&example, 0, (Delay){0}, 0, 1);
    require(&example, end(&example), limit_ms);
    return example;
}

TEST(run_times_add_up_and_waits_do_not) {
    Example runs = join((Delay){.run_ms = 10}, 11), waits = join((Delay){.wait_ms = 10}, 11);
    enforce(&runs, (Work){0});
    enforce(&waits, (Work){0});
    EXPECT(runs.selection.milp_count == 0 && waits.selection.milp_count == 0);
    expect_figures(&runs, 6, 6);
    expect_figures(&waits, 2, 2);
}

TEST(glpk_settles_a_limit_that_is_missed_by_less_than_a_tick) {
    Example example = join((Delay){.run_ms = 10}, 19.999);
    enforce(&example, (Work){0});
    EXPECT(example.selection.milp_count == 1);
    expect_figures(&example, 6, 6);
}

/* A row of joins, each of two neighbouring sides. Every other side is cheap to make fast. */
TEST(limits_on_a_block_too_large_for_glpk_are_proven) {
    enum { JOINS = 2000 };
    ChoiceGraph graph = new_graph();
    Delay *delays = ALLOCATE(Delay, 3 * JOINS + 2);
    Request *requests = ALLOCATE(Request, JOINS);
    for (uint32_t side = 0; side <= JOINS; side++) {
        delays[choice_graph_add_way(&graph, 1, NULL, 0)].run_ms = 10;
        delays[choice_graph_add_way(&graph, side % 2 ? 3 : 100, NULL, 0)].run_ms = 1;
        choice_graph_end_result(&graph);
    }
    for (uint32_t i = 0; i < JOINS; i++) {
        choice_graph_add_way(&graph, 0, (uint32_t[]){i, i + 1}, 2);
        VECTOR_PUSH(&graph.required, choice_graph_end_result(&graph));
        requests[i].limit_ms = 15;
    }
    Selection selection = solve(&graph, (SearchOptions){0});
    bool *is_prepared = ALLOCATE(bool, choice_graph_result_count(&graph));
    latency_enforce(&graph, (Delays){delays, is_prepared}, requests, &(SearchOptions){0}, (Work){0},
                    &selection);
    EXPECT_NEAR(selection.cost, 2 * JOINS + 1, 1e-9);
    EXPECT_NEAR(selection.lower_bound, selection.cost, 1e-6);
    free(selection.way_of_result);
    free(is_prepared);
    free(requests);
    free(delays);
    choice_graph_free(&graph);
}

TEST(without_time_the_fastest_route_stands_and_the_bound_shows_it) {
    Example example = join((Delay){.run_ms = 10}, 11);
    enforce(&example, (Work){.deadline = 1e-300});
    EXPECT(!example.requests[0].is_refused);
    expect_figures(&example, 12, 2);
}

TEST(a_refused_result_leaves_the_selection) {
    Example example = join((Delay){.run_ms = 10}, 1.5);
    require(&example, 0, INFINITY);
    enforce(&example, (Work){0});
    Request request = example.requests[0];
    EXPECT(request.is_refused && request.is_least_proven && request.least_ms == 2);
    expect_figures(&example, 1, 1);
}

/* A narrow scan is faster alone, but slower for a result that reads the wide one anyway. */
static Example covered_scan(double narrow_limit_ms) {
    Example example = {.graph = new_graph()};
    add_way(&example, 10, (Delay){.run_ms = 10}, NOTHING, NOTHING);
    uint32_t wide = end(&example);
    add_way(&example, 0, (Delay){0}, wide, NOTHING);
    add_way(&example, 2, (Delay){.run_ms = 2}, NOTHING, NOTHING);
    uint32_t narrow = end(&example);
    add_way(&example, 0, (Delay){0}, wide, narrow);
    require(&example, narrow, narrow_limit_ms);
    require(&example, end(&example), 10);
    return example;
}

TEST(a_way_that_is_reached_twice_counts_once) {
    Example example = covered_scan(10);
    enforce(&example, (Work){0});
    EXPECT(!example.requests[1].is_refused && !example.requests[1].own_route.count);
    expect_figures(&example, 10, 10);
}

TEST(of_two_limits_that_conflict_the_later_gets_its_own_route) {
    Example example = covered_scan(2);
    enforce(&example, (Work){0});
    EXPECT(!example.requests[0].own_route.count && example.requests[1].own_route.count == 3);
    expect_figures(&example, 2, 12);
}

/* Each query is a `join`. The slow ways share an input that no query would buy alone. */
TEST(a_block_too_large_for_glpk_still_buys_only_the_speed_that_it_needs) {
    enum { QUERIES = 1500, WAYS = 1 + 5 * QUERIES };
    ChoiceGraph graph = new_graph();
    Delay *delays = ALLOCATE(Delay, WAYS);
    bool *is_prepared = ALLOCATE(bool, WAYS);
    Request *requests = ALLOCATE(Request, QUERIES);
    choice_graph_add_way(&graph, 100, NULL, 0);
    uint32_t common = choice_graph_end_result(&graph);
    for (uint32_t query = 0; query < QUERIES; query++) {
        uint32_t sides[2];
        for (int side = 0; side < 2; side++) {
            delays[choice_graph_add_way(&graph, 1, &common, 1)].run_ms = 10;
            delays[choice_graph_add_way(&graph, side ? 7 : 5, NULL, 0)].run_ms = 1;
            sides[side] = choice_graph_end_result(&graph);
        }
        choice_graph_add_way(&graph, 0, sides, 2);
        VECTOR_PUSH(&graph.required, choice_graph_end_result(&graph));
        requests[query].limit_ms = 11;
    }
    Selection selection = solve(&graph, (SearchOptions){0});
    latency_enforce(&graph, (Delays){delays, is_prepared}, requests, &(SearchOptions){0}, (Work){0},
                    &selection);
    EXPECT(selection.milp_count == 0);
    EXPECT_NEAR(selection.cost, 100 + 6 * QUERIES, 1e-9);
    free(selection.way_of_result);
    free(requests);
    free(is_prepared);
    free(delays);
    choice_graph_free(&graph);
}

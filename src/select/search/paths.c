/* A result's *depth* is the least, over its ways, of the way's cost plus its deepest input's depth.
 * Every selection holds a path down from a required result that costs at least that. So each round
 * adds the greatest depth to the bound, and takes from the ways below what those depths rest on. */
#include "select/search/paths.h"

#include <math.h>

enum { MOST_ROUNDS = 16 };

typedef struct {
    const ChoiceGraph *graph;
    double *left;  /* per way, of its cost */
    double *depth; /* per result */
    bool *is_below;
} Paths;

static double deepest_input(const Paths *paths, uint32_t way) {
    double deepest = 0;
    for (EACH_WAY_INPUT(input, paths->graph, way)) deepest = MAX(deepest, paths->depth[*input]);
    return deepest;
}

/* Returns the deepest required result. */
static uint32_t measure_depths(Paths *paths) {
    const ChoiceGraph *graph = paths->graph;
    for (uint32_t result = 0; result < choice_graph_result_count(graph); result++) {
        double least = INFINITY;
        FOR_EACH_WAY (way, graph, result) {
            if (paths->left[way] >= least) continue;
            double depth = paths->left[way] + deepest_input(paths, way);
            least = MIN(least, depth);
        }
        paths->depth[result] = least;
    }
    uint32_t deepest = graph->required.items[0];
    for (uint32_t i = 1; i < graph->required.count; i++)
        if (paths->depth[graph->required.items[i]] > paths->depth[deepest])
            deepest = graph->required.items[i];
    return deepest;
}

static void spend_below(Paths *paths, uint32_t root) {
    paths->is_below[root] = true;
    for (uint32_t result = root + 1; result-- > 0;) {
        if (!paths->is_below[result]) continue;
        paths->is_below[result] = false;
        FOR_EACH_WAY (way, paths->graph, result) {
            double below = deepest_input(paths, way);
            if (isinf(paths->left[way] + below)) continue;
            double spent = MAX(paths->depth[result] - below, 0);
            paths->left[way] = MAX(paths->left[way] - spent, 0);
            for (EACH_WAY_INPUT(input, paths->graph, way)) paths->is_below[*input] = true;
        }
    }
}

bool paths_cost_at_least(const ChoiceGraph *graph, const bool *barred, double target) {
    uint32_t result_count = choice_graph_result_count(graph);
    Paths paths = {graph, ALLOCATE(double, choice_graph_way_count(graph)),
                   ALLOCATE(double, result_count), ALLOCATE(bool, result_count)};
    for (uint32_t way = 0; way < choice_graph_way_count(graph); way++)
        paths.left[way] = barred[way] ? INFINITY : graph->cost.items[way];
    double bound = 0;
    for (int round = 1; graph->required.count; round++) {
        uint32_t deepest = measure_depths(&paths);
        bound += paths.depth[deepest];
        /* No later round adds more than this one. */
        if (bound >= target || bound + (MOST_ROUNDS - round) * paths.depth[deepest] < target) break;
        spend_below(&paths, deepest);
    }
    free(paths.left);
    free(paths.depth);
    free(paths.is_below);
    return bound >= target;
}

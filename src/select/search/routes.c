#include "select/search/routes.h"

Walker walker_begin(const Block *graph, Delays delays, Arena *arena) {
    return (Walker){.graph = graph,
                    .delays = delays,
                    .seen = ARENA_NEW(arena, uint32_t, graph->result_count),
                    .below_ms = ARENA_NEW(arena, double, graph->result_count),
                    .above_ms = ARENA_NEW(arena, double, graph->result_count)};
}

static bool is_first_visit(Walker *walker, uint32_t result) {
    bool is_first = walker->seen[result] != walker->stamp;
    walker->seen[result] = walker->stamp;
    return is_first;
}

static int compare_steps(const void *left, const void *right) {
    return COMPARE(((const Step *)left)->way, ((const Step *)right)->way);
}

static void add_steps(const Block *graph, uint32_t result, const uint32_t *choice, Steps *steps) {
    if (choice)
        VECTOR_PUSH(steps, (Step){result, choice[result]});
    else
        for (EACH_WAY(graph, result, way)) VECTOR_PUSH(steps, (Step){result, way});
}

Steps steps_from(Walker *walker, uint32_t result, const uint32_t *choice) {
    Steps steps = {0};
    walker->stamp++;
    add_steps(walker->graph, result, choice, &steps);
    for (uint32_t i = 0; i < steps.count; i++)
        for (EACH_INPUT(walker->graph, steps.items[i].way, input))
            if (!walker->delays.is_prepared[*input] && is_first_visit(walker, *input))
                add_steps(walker->graph, *input, choice, &steps);
    VECTOR_SORT(&steps, compare_steps);
    return steps;
}

double route_ms(const Walker *walker, const Steps *route) {
    Delay total = {0};
    for (uint32_t i = 0; i < route->count; i++)
        total = delays_together(total, walker->delays.of_way[route->items[i].way]);
    return total.run_ms + total.wait_ms;
}

bool route_fits(Walker *walker, uint32_t result, const uint32_t *choice, double limit_ms) {
    if (isinf(limit_ms)) return true;
    Steps route = steps_from(walker, result, choice);
    bool fits = fits_limit(route_ms(walker, &route), limit_ms);
    VECTOR_FREE(&route);
    return fits;
}

typedef double (*Join)(double, double);

static double add(double a, double b) { return a + b; }

/* Joined by `add`, inputs give an upper bound on the latency; by fmax, a lower bound. */
static double time_from(const Walker *walker, uint32_t way, Join join) {
    double inputs_ms = walker->delays.of_way[way].wait_ms;
    for (EACH_INPUT(walker->graph, way, input))
        if (!walker->delays.is_prepared[*input])
            inputs_ms = join(inputs_ms, walker->below_ms[*input]);
    return walker->delays.of_way[way].run_ms + inputs_ms;
}

/* Sets below_ms of each result to the time that `pick` prefers among its steps. */
static void time_results(Walker *walker, const Steps *steps, Join join, Join pick) {
    walker->stamp++;
    for (uint32_t i = 0; i < steps->count; i++) {
        Step step = steps->items[i];
        double ms = time_from(walker, step.way, join), *below_ms = &walker->below_ms[step.result];
        *below_ms = is_first_visit(walker, step.result) ? ms : pick(*below_ms, ms);
    }
}

bool limit_can_bind(Walker *walker, const Steps *steps, double limit_ms) {
    time_results(walker, steps, add, fmax);
    return walker->below_ms[VECTOR_LAST(steps).result] > limit_ms;
}

void drop_slow_steps(Walker *walker, Steps *steps, double limit_ms) {
    time_results(walker, steps, fmax, fmin);
    double *above_ms = walker->above_ms;
    for (uint32_t i = 0; i < steps->count; i++) above_ms[steps->items[i].result] = INFINITY;
    above_ms[VECTOR_LAST(steps).result] = 0;
    uint32_t first_kept = steps->count;
    for (uint32_t i = steps->count; i-- > 0;) {
        Step step = steps->items[i];
        double least_ms = above_ms[step.result] + time_from(walker, step.way, fmax);
        /* This sum has another order than a route's, and must not drop one that just fits. */
        if (!fits_limit(least_ms, limit_ms * (1 + LIMIT_NOISE))) continue;
        steps->items[--first_kept] = step;
        double reached_ms = above_ms[step.result] + walker->delays.of_way[step.way].run_ms;
        for (EACH_INPUT(walker->graph, step.way, input))
            above_ms[*input] = fmin(above_ms[*input], reached_ms);
    }
    steps->count -= first_kept;
    for (uint32_t i = 0; i < steps->count; i++) steps->items[i] = steps->items[first_kept + i];
}

void choose_fastest(Walker *walker, Steps *steps, uint32_t *choice) {
    VECTOR_SORT(steps, compare_steps);
    time_results(walker, steps, add, fmin);
    for (uint32_t i = steps->count; i-- > 0;) {
        Step step = steps->items[i];
        if (time_from(walker, step.way, add) == walker->below_ms[step.result])
            choice[step.result] = step.way;
    }
}

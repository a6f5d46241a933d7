/* Walks from one result down to the prepared ones. Each takes time only for what it visits. */
#pragma once

#include "select/search/block.h"
#include "select/search/latency.h"

typedef struct {
    const Block *graph;
    Delays delays;
    uint32_t *seen, stamp;       /* per result, for one walk */
    double *below_ms, *above_ms; /* likewise */
} Walker;

Walker walker_begin(const Block *graph, Delays delays, Arena *arena);

/* The result's route under the choice. With no choice, the steps of all its routes. */
Steps steps_from(Walker *walker, uint32_t result, const uint32_t *choice);

double route_ms(const Walker *walker, const Steps *route);

bool route_fits(Walker *walker, uint32_t result, const uint32_t *choice, double limit_ms);

/* False if even the slowest route among all the steps from a result is within the limit. */
bool limit_can_bind(Walker *walker, const Steps *steps, double limit_ms);

/* Of all the steps from a result, drops those whose fastest path already breaks the limit. */
void drop_slow_steps(Walker *walker, Steps *steps, double limit_ms);

/* Of several steps for one result, chooses the fastest, counting shared inputs on each path. Every
 * input of a step must have a step too. The steps are sorted on the way. */
void choose_fastest(Walker *walker, Steps *steps, uint32_t *choice);

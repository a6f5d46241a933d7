/* Limits on latency, the one side constraint.
 *
 * A route is the ways that one required result reaches, down to results that are prepared ahead of
 * time. Its latency is the run time of those ways, each once, plus the longest of their waits. */
#pragma once

#include "select/search/search.h"
#include "select/search/work.h"

typedef struct {
    double run_ms, wait_ms;
} Delay;

static inline Delay delays_together(Delay a, Delay b) {
    return (Delay){a.run_ms + b.run_ms, fmax(a.wait_ms, b.wait_ms)};
}

typedef struct {
    const Delay *of_way;
    const bool *is_prepared; /* per result; no required one is */
} Delays;

typedef struct {
    uint32_t result, way;
} Step;

/* In order of way, so inputs come first. */
typedef VECTOR(Step) Steps;

/* What is asked for one entry of the graph's `required`, and what came of it. */
typedef struct {
    double limit_ms; /* infinite for none */

    bool is_refused;      /* no route meets the limit, so the selection leaves the result out */
    double least_ms;      /* then the latency of the fastest route */
    bool is_least_proven; /* false if a work limit ended the search for that route */

    /* Empty, unless the result and another need different ways to something that both reach. The
     * selection then has only this route's prepared inputs, and its cost leaves out the route. */
    Steps own_route;
} Request;

/* Turns a selection that ignores the limits into one that meets them, by solving again the blocks
 * in which one is broken. The bound holds even for plans that compute a result several times.
 * `clock` stands in for the options' time limit. The caller frees each `own_route`, and with their
 * costs added, decides whether the selection is optimal. */
void latency_enforce(const ChoiceGraph *graph, Delays delays, Request *requests,
                     const SearchOptions *options, Work clock, Selection *selection);

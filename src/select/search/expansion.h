/* A choice graph in which each latency limit is a budget on some of the ways.
 *
 * Each limited result gets a lane: its own copy of the steps that it could take, so that what it
 * reaches is just what is selected there. A step in a lane is free, but needs a purchase, which is
 * a result that has the way's cost and that all copies of the way share. The longest wait is a
 * ladder, each rung taking the time from the one below. */
#pragma once

#include "base/map.h"
#include "select/search/milp.h"
#include "select/search/routes.h"

typedef struct {
    const Walker *walker;
    ChoiceGraph graph;
    Steps origins;         /* per way; NO_INDEX for a purchase or a rung */
    NumberVector delay_ms; /* per way */
    Map copies;            /* results, by lane and origin */
    VECTOR(Budget) lanes;  /* a lane's last result is the limited one */
} Expansion;

Expansion expansion_begin(const Walker *walker);
void expansion_free(Expansion *expansion);

/* These three come in this order. A way leaves out inputs that have not been added. */
void expansion_add_purchases(Expansion *expansion, const Steps *steps);
void expansion_add_shared(Expansion *expansion, const Steps *steps);
void expansion_add_lane(Expansion *expansion, const Steps *steps, double limit_ms);

void expansion_require_shared(Expansion *expansion, uint32_t result);

/* The original steps that a selection takes among these results of the expansion. */
Steps expansion_steps(const Expansion *expansion, const uint32_t *way_of_result, uint32_t first,
                      uint32_t end);

/* The cheapest selection within the budgets. `fallbacks` has, per lane, a route that is. */
Selection expansion_solve(const Expansion *expansion, const Steps *fallbacks, SearchOptions options,
                          Work clock);

/* Sets `is_proven` unless a work limit ended the search. */
Steps fastest_route(Walker *walker, uint32_t result, bool *is_proven);

/* What is known about one block while it is being solved, and the steps that add to it. */
#pragma once

#include "select/search/flows.h"

typedef struct {
    Block *block; /* indexed; its choice is the incumbent */
    uint32_t disabled_reductions;
    Work *work;
    Arena *arena;
    bool has_flows; /* the flow relaxation will run, unless the block is settled before */
    double gap;
    double cutoff; /* selections that cost this much or more are of no interest */

    double cost, bound;
    Dual ascent; /* with gains and a trail, if it has flows */
    Trail trail;
    bool *needed;       /* per result, by the incumbent */
    double *way_bounds; /* per way, on the selections that need it; NULL until there is a gap */
    double *usage;      /* per way, in the flow relaxation; NULL until that has run */
    bool *in_core;      /* per way: the flows use it, or a choice that they suggest */
} Attempt;

/* The bound that would settle the block. */
double attempt_target(const Attempt *attempt);
static inline bool attempt_is_settled(const Attempt *attempt) {
    return attempt->bound >= attempt_target(attempt);
}

/* Takes the choice as the incumbent if it is cheaper. */
void attempt_offer(Attempt *attempt, const uint32_t *choice);

/* Each raises the bounds, and offers the choice that it suggests. The second returns its own
 * bound, which may at first be below the ascent's. */
void attempt_ascent(Attempt *attempt);
double attempt_flows(Attempt *attempt, Flows *flows);

/* These mark ways, but never the incumbent's. The first returns how many: the ways that no
 * selection of interest needs. The second marks those outside the flows' core. */
uint32_t attempt_mark_useless(const Attempt *attempt, bool *marks);
void attempt_mark_unused(const Attempt *attempt, bool *marks);

/* A result that is not required and whose fate matters most, or NO_INDEX. */
uint32_t attempt_branching_result(const Attempt *attempt);

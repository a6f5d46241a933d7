/* Solves one part of the caller's graph: bounds, elimination and branching, each followed by the
 * reductions again. */
#pragma once

#include "select/search/extract.h"
#include "select/search/remainder.h"
#include "select/search/search.h"
#include "select/search/work.h"

/* Reductions nest this deep at most, whatever the depth of the graph. */
enum { DEEPEST_LEVEL = 96 };

typedef struct {
    double bound;
    double base; /* a lower bound too, and one to which the gains of remainders can be added */
} Bounds;

typedef VECTOR(Remainder) RemainderVector;

/* One thread's state. Zeroed apart from the options and the deadline, it is ready. */
typedef struct {
    SearchOptions options;
    Work work;
    RemainderVector remainders;
    Draft draft;
    Arena arenas[DEEPEST_LEVEL + 1]; /* one for each level */
} Solver;

/* Writes the part's share of the reduced block's choice, and adds to the solver's remainders. */
Bounds solve_part(Solver *solver, const Reduced *reduced, uint32_t part);

/* The remainders are left to the caller. */
void solver_free(Solver *solver);

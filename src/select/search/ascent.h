/* Dual ascent: Wong's method for Steiner trees, with landmark cuts where a way has several inputs.
 *
 * Take a set of results that holds a required one. The lowest of them in any selection is had by a
 * way with no input in the set, so those ways are a cut: every selection pays for one of them.
 * Their least cost moves into the bound, and the set grows through the way that became free. */
#pragma once

#include "select/search/block.h"
#include "select/search/work.h"

/* Every selection costs at least `bound` plus the reduced costs of its ways. */
typedef struct {
    double bound;
    double *reduced_cost; /* per way; not negative */
} Dual;

/* The block must be indexed. Where the free ways lead to a result, `choice` receives the first
 * that did. Only a time limit stops the ascent early. */
Dual ascend(const Block *block, uint32_t *choice, Work *work, Arena *arena);

/* Per way, a lower bound on the selections that need it. */
double *dual_way_bounds(const Block *block, Dual dual, Arena *arena);

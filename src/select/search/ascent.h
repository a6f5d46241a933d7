/* Dual ascent: Wong's method for Steiner trees, with landmark cuts where a way has several inputs.
 *
 * Take a set of results that holds a required one. The lowest of them in any selection is had by a
 * way with no input in the set, so those ways are a cut: every selection pays for one of them.
 * Their least cost moves into the bound, and the set grows through the way that became free. */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "select/search/block.h"
#include "select/search/work.h"

/* Every selection costs at least `bound` plus the reduced costs of its ways. */
typedef struct {
    double bound;
    double *reduced_cost; /* per way; not negative */
    double *gains;        /* per result, what its cuts added to the bound; optional */
} Dual;

/* With a bound of 0. */
Dual dual_begin(const Block *block, Arena *arena);

/* Lowers a reduced cost, if `amount` is positive. What rounding would leave of it becomes 0. */
static inline void dual_pay(Dual *dual, const Block *block, uint32_t way, double amount) {
    double rest = dual->reduced_cost[way] - MAX(amount, 0);
    dual->reduced_cost[way] = rest > 1e-14 * block->cost[way] ? rest : 0;
}

/* For a required result and a result: how much the bound rose while its set held that result. */
typedef struct {
    Map index;
    NumberVector values;
} Potentials;

/* NULL if the set never held the result. */
const double *potentials_find(const Potentials *potentials, uint32_t required, uint32_t result);
void potentials_free(Potentials *potentials);

/* Raises the dual until free ways lead to every required result, unless a limit comes first.
 * Where they lead to a result, `choice` receives the first that did. The block must be indexed.
 * `potentials` is optional. */
void ascend(const Block *block, Dual *dual, uint32_t *choice, Potentials *potentials, Work *work,
            Arena *arena);

/* Per way, a lower bound on the selections that need it. */
double *dual_way_bounds(const Block *block, Dual dual, Arena *arena);

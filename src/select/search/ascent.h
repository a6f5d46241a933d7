/* Dual ascent: Wong's method for Steiner trees, with landmark cuts where a way has several inputs.
 *
 * Take a set of results that holds a required one. The lowest of them in any selection is had by a
 * way with no input in the set, so those ways are a cut: every selection pays for one of them.
 * Their least cost moves into the bound, and the set grows through the way that became free. */
#pragma once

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

/* How much the bound rose in one turn of a required result, while its set held this result. */
typedef struct {
    uint32_t result;
    float rise;
} Rise;

typedef struct {
    uint32_t first_rise, end_rise;
    uint32_t earlier; /* turn of the same required result, plus one; 0 for none */
} Turn;

/* The record of an ascent. Summed over a required result's turns, the rises are its potentials. */
typedef struct {
    VECTOR(Rise) rises;
    VECTOR(Turn) turns;
    uint32_t *last_turn; /* per result, plus one; in the ascent's arena */
} Trail;

void trail_free(Trail *trail);

/* Raises the dual until free ways lead to every required result, unless a limit comes first.
 * Where they lead to a result, `choice` receives the first that did. The block must be indexed.
 * `trail` is optional. */
void ascend(const Block *block, Dual *dual, uint32_t *choice, Trail *trail, Work *work,
            Arena *arena);

/* Per way, a lower bound on the selections that need it. */
double *dual_way_bounds(const Block *block, Dual dual, Arena *arena);

/* Solves the flow relaxation (see network.h) approximately. Its dual shares out each way's cost
 * among the required results. Dual ascent does that greedily; this corrects the shares, and shows
 * which ways a good selection is likely to use. */
#pragma once

#include "select/search/ascent.h"

typedef struct Flows Flows;

/* Starts from an ascent with gains, whose trail it keeps using, and from the block's choice, which
 * costs `cost`, more than 0. */
Flows *flows_begin(const Block *block, double cost, Dual ascent, const Trail *trail, Arena *arena);
void flows_free(Flows *flows);

/* A few required results often hold nearly all the cost, and an ascent does well enough for the
 * others. So each sends flow only once its need is more than a sliver of what the bound is missing.
 * Its flow starts along the choice. `needs` is per result. */
void flows_admit(Flows *flows, const uint32_t *choice, const double *needs, double missing);

void flows_advance(Flows *flows, Work *work);

/* Valid however far the method is from converging. */
Dual flows_dual(const Flows *flows, Arena *arena);

/* Sets, per way, the largest flow through it, from 0 to 1. */
void flows_usage(const Flows *flows, double *usage);

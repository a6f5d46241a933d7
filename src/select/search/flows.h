/* Solves the flow relaxation (see network.h) approximately. Its dual shares out each way's cost
 * among the required results. Dual ascent does that greedily; this corrects the shares, and shows
 * which ways a good selection is likely to use. */
#pragma once

#include "select/search/ascent.h"

typedef struct Flows Flows;

/* Starts from an ascent and from the block's choice, which costs `cost`, more than 0. */
Flows *flows_begin(const Block *block, double cost, Work *work, Arena *arena);
void flows_free(Flows *flows);

void flows_advance(Flows *flows, Work *work);

/* Valid however far the method is from converging. */
Dual flows_dual(const Flows *flows, Arena *arena);

/* Per way, the largest flow through it, from 0 to 1. */
double *flows_usage(const Flows *flows, Arena *arena);

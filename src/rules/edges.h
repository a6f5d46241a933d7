/* Logical edges: which offers each input of each candidate may read, and why not the others. */
#pragma once

#include "memo/memo.h"

/* Makes the offers and edges anew, for all candidates. */
void build_edges(Memo *memo);

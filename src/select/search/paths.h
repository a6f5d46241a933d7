/* A weak lower bound that takes a few passes over an unreduced graph. */
#pragma once

#include "select/search/graph.h"

/* Whether it shows that every selection without the barred ways costs at least `target`. */
bool paths_cost_at_least(const ChoiceGraph *graph, const bool *barred, double target);

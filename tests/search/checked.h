/* Runs the search, and checks every selection that it returns. */
#pragma once

#include "select/search/reductions.h"
#include "select/search/search.h"
#include "tests/search/generate.h"
#include "tests/support/test.h"

ChoiceGraph new_graph(void);
Selection solve(const ChoiceGraph *graph, SearchOptions options);

/* The same, with the ways already freed. */
Selection solve_for_figures(const ChoiceGraph *graph, SearchOptions options);

/* With gap 0, the search must find and prove this cost. */
void expect_optimum(const ChoiceGraph *graph, uint32_t disabled, double optimum, int seed);

/* Finds the cheapest selection in a choice graph, with a proven lower bound.
 *
 * It works in three steps, so that the middle one can run on another rank:
 *   search_begin    reductions and bounds, which settle most graphs and leave small MILPs
 *   milp_solve      GLPK, on each MILP that is left
 *   search_finish   the selection
 * The outcome depends only on the graph and the options, unless a time limit is set. */
#pragma once

#include "base/text.h"
#include "select/search/graph.h"

typedef struct {
    double gap;                   /* stop at this proven relative gap */
    double time_limit_seconds;    /* 0 for none */
    uint32_t disabled_reductions; /* bit i switches off reduction i */
} SearchOptions;

/* The name that --disable takes, or NULL past the last reduction. */
const char *search_reduction_name(uint32_t reduction);

typedef struct {
    uint32_t *way_of_result; /* NO_INDEX where the result is not needed; the caller frees it */
    double cost, lower_bound;
    bool optimal; /* the bound is within the gap of the cost */
    uint64_t milp_count, milp_variables, milp_rows;
} Selection;

static inline void selection_count_milps(Selection *total, const Selection *part) {
    total->milp_count += part->milp_count;
    total->milp_variables += part->milp_variables;
    total->milp_rows += part->milp_rows;
}

/* Whether the bound is within the gap of the cost. One that only rounding parts from it becomes
 * the cost. */
bool bound_proves(double *lower_bound, double cost, double gap);

typedef struct Search Search;

/* The graph must outlive the search. */
Search *search_begin(const ChoiceGraph *graph, const SearchOptions *options);

/* The MILPs are independent. Each is a self-contained string of bytes, as is its answer, which
 * any process of the same build can read at any alignment. */
uint32_t search_milp_count(const Search *search);
const Text *search_milp(const Search *search, uint32_t milp);

/* Appends the answer. Safe on several threads at once. */
void milp_solve(const char *problem, size_t length, Text *answer);

/* Safe on several threads at once, for different MILPs. */
void search_accept(Search *search, uint32_t milp, const char *answer, size_t length);

/* Solves here, on threads, whichever MILPs have no answer yet. Frees the search. */
Selection search_finish(Search *search);

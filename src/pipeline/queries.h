/* Stage 0, and what is said about a query that goes no further. */
#pragma once

#include "memo/memo.h"

/* Lowers each query into the memo, or marks it unreadable. */
void add_queries(Memo *memo, Workload *workload);

/* Gives each readable query its `tree`. */
void encode_trees(Workload *workload);

/* Gives the query a status, and a reason that starts with its place and id. */
void give_up_on(Workload *workload, Query *query, QueryStatus status, Position place,
                const char *cause);

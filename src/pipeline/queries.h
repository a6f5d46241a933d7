/* Stage 0, and what is said about a query that goes no further. */
#pragma once

#include "memo/memo.h"

/* Lowers each query into the memo, or marks it unreadable. */
void add_queries(Memo *memo, Workload *workload);

/* Its two steps. Each may give the query up, and then gives NULL or no id. */
Node *lower_query(Ir *ir, Workload *workload, Query *query, Arena *scratch);
GroupId add_query_tree(Memo *memo, Workload *workload, Query *query, Node *tree);

/* Of what the memo's own groups do with their sources. */
void add_warnings(const Memo *memo, Workload *workload);

/* Gives each readable query its `tree`. */
void encode_trees(Workload *workload);

/* Gives the query a status, and a reason that starts with its place and id. */
void give_up_on(Workload *workload, Query *query, QueryStatus status, Position place,
                const char *cause);

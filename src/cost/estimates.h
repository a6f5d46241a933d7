/* Pieces that the estimates for series and for relations share. */
#pragma once

#include "cost/costs.h"

/* Nested subqueries and joins multiply rows without end, and costs must stay finite. */
#define MOST_ROWS 1e40

/* Lists an assumption, once. */
void assume(Costs *costs, const char *format, ...) PRINTF_LIKE(2, 3);

/* How much time a range, or a part of one, takes from its stream; on average over all phases. */
double interval_seconds(const Memo *memo, GroupId group);

/* Per group. The caller frees it. */
bool *find_reordered_joins(const Memo *memo);

/* For the operators that only relations have. False for any other. */
bool estimate_relation(Costs *costs, GroupId group, Expression expression);

/* The groups that `keys` make of a relation, however many rows it has. */
double relation_groups(Costs *costs, GroupId input, TermId keys);

/* What the rules that read one aggregate from another have in common; see rollup.c. */
#pragma once

#include "rules/selections.h"

/* Whether its values over parts give its value over the whole. */
static inline bool function_combines(Function function) {
    return function == FUNCTION_SUM || function == FUNCTION_COUNT || function == FUNCTION_MIN ||
           function == FUNCTION_MAX;
}

/* Whether the group's rows, states or finished values, can be combined into coarser groups. */
bool combines(const Memo *memo, GroupId group);

/* The definition is equal for aggregates that differ only in their grouping and selection. */
Coverage aggregate_coverage(Memo *memo, GroupId group, Lifting lifting);

/* For apply_to_contemporaries. */
Kinship aggregate_kinship(Memo *memo, GroupId group);

/* The members' keys, and the labels that they test beyond `selection`. All are grouped `by`. */
TermId keys_of_all(Memo *memo, const Member *members, uint32_t count, TermId selection);

/* Whether the two aggregates have the same keys. */
bool groups_alike(const Memo *memo, GroupId one, GroupId other);

/* Whether `fine` is strictly finer or wider, and has every label that `coarse` needs. */
bool can_roll_up(const Memo *memo, Member coarse, Member fine);

/* Where the aggregate does not combine, each of the coarse groups must get at most one row. */
void add_rollup(const RuleRun *run, Member coarse, Member fine, const SummaryList *sizes);

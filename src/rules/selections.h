/* For rules that relate selections of one source: which to compare, and what covers them. */
#pragma once

#include "memo/coverage.h"
#include "rules/rule.h"

/* The rules give a group no further candidates than this, so that their number stays linear. */
enum { MOST_WIDER_READS = 4 };

/* They compare it with at most this many groups for each of its tests, so that time does too. */
enum { MOST_COMPARED = 32 };

/* ---- selection_index.c ---- */

typedef struct {
    TermId rarest_test; /* the empty list if it has none */
    uint32_t next_in_bucket, next_on_label;
} IndexedSelection;

/* A cluster can have a member for each of a label's values, so pairs are found through buckets. */
typedef struct {
    const Ir *ir;
    IndexedSelection *members;
    Map bucket_by_term;
    IndexVector first, uses;
    IndexVector found;
    uint32_t most_per_bucket;
} SelectionIndex;

SelectionIndex selection_index_new(const Ir *ir, const Member *members, uint32_t count,
                                   uint32_t most_per_bucket);
void selection_index_free(SelectionIndex *index);

/* The positions of members that may select all that `selection` does, until the next call. */
const IndexVector *selection_index_find(SelectionIndex *index, TermId selection);

/* ---- selections.c ---- */

/* What a group is related by. */
typedef struct {
    Coverage coverage;
    bool at_any_moment; /* it can come from a chain, which serves readers of every schedule */
} Kinship;

/* Applies `rule` to each set of two or more groups that have one definition and are wanted at the
 * same moments. `kinship_of` is false for a group that the rule leaves alone. */
void apply_to_contemporaries(const RuleRun *run, bool (*kinship_of)(Memo *, GroupId, Kinship *),
                             ClusterRule rule);

/* Applies `rule` to each part of a cluster for which one covering selection may pay. A member is in
 * at most three. */
void apply_to_overlapping(const RuleRun *run, const Member *members, uint32_t count,
                          ClusterRule rule);

/* A selection of all that the members select. */
TermId selection_of_all(Ir *ir, const Member *members, uint32_t count);

/* The group that does what `group` does, in all the same ways, to another selection. */
GroupId add_reselected(const RuleRun *run, GroupId group, TermId from, TermId to);

/* Whether the running rule may give the group another candidate. */
bool has_room(const RuleRun *run, GroupId group);

/* Unless the group has this candidate already. */
void add_new_candidates(const RuleRun *run, GroupId group, Expression expression,
                        const SummaryList *sizes);

/* What a rule is given, and the rules themselves. A new rule is a file and a row in rules.c. */
#pragma once

#include "rules/demands.h"

typedef struct {
    Memo *memo;
    uint8_t rule;             /* the running rule's number, to mark what it adds */
    uint32_t group_count;     /* when the step began: later groups are the rules' own */
    const bool *approximate;  /* Pass 1, per group: some query above it accepts an error */
    Shares *shares;           /* while sketches are sized: where to ask for further levels */
    double *reads_per_second; /* while windows are added, per group: 0 where it is not known */
} RuleRun;

void add_split_measures(const RuleRun *run);
void add_exact_states(const RuleRun *run);
void add_sketches(const RuleRun *run);
void add_shared_sketches(const RuleRun *run);
void add_fused_top_k(const RuleRun *run);
void add_fused_totals(const RuleRun *run);
void add_tight_bounds(const RuleRun *run);
void add_sized_sketches(const RuleRun *run);
void add_rollups(const RuleRun *run);
void add_common_groups(const RuleRun *run);
void add_wider_rollups(const RuleRun *run);
void add_shared_selections(const RuleRun *run);
void add_recorded_results(const RuleRun *run);
void add_top_k_reuse(const RuleRun *run);
void add_chains(const RuleRun *run);
void add_whole_windows(const RuleRun *run);
void add_nested_windows(const RuleRun *run);
void add_range_states(const RuleRun *run);
void add_fused_aggregates(const RuleRun *run);
void add_subquery_steps(const RuleRun *run);
void add_fused_filters(const RuleRun *run);
void add_running_totals(const RuleRun *run);
void add_merged_windows(const RuleRun *run);
void add_scheduled_widths(const RuleRun *run);

/* ---- Pieces that rules share; see states.c ---- */

/* False where it is foreign or pinned, reads an enclosing query's row, or calls a volatile
 * function. */
bool may_be_rewritten(const Memo *memo, GroupId group);

/* Whether the group is an aggregate whose parameter, if it has one, is a literal that a state can
 * be read for. */
bool is_summarisable(const Memo *memo, GroupId group);

/* Every listed size of a family; none for an exact state. The caller frees the list. */
SummaryList listed_summaries(Memo *memo, uint8_t number);

/* The group of states that `build` makes from `input`, with a candidate for each listed size. */
GroupId add_state(const RuleRun *run, Operation build, GroupId input);

/* Lets `group` be computed by reading `aggregate`'s function from states. */
void add_readout(const RuleRun *run, GroupId group, const Operation *aggregate,
                 const GroupId *states, uint32_t count);

/* Kinds of families, as bits. */
enum { EXACT_STATES = 1, OWN_SKETCHES = 2, SHARED_SKETCHES = 4, RANGE_STATES = 8 };

/* For a group that equals `aggregate` over `input`: states and a readout of each family of these
 * kinds that answers it. `aggregate` must not point into the memo. */
void add_states_for(const RuleRun *run, GroupId group, const Operation *aggregate, GroupId input,
                    unsigned kinds);

/* Then its series still differ once a function has dropped their name. */
bool is_range_of_one_metric(const Memo *memo, GroupId group);

/* For an aggregate across series of one over time: the range of samples that the inner one reads.
 * No id for any other group, or where the two could not run as one. */
GroupId samples_under_both(const Memo *memo, GroupId group);

/* The operation that merges states into those of `build`. */
Operation merge_into(const Operation *build);

/* Groups that a rule relates because they have the same key. */
typedef struct {
    GroupId group;
    uint32_t cluster;
    TermId selection;
} Member;

typedef struct {
    VECTOR(Member) members;
    Map cluster_by_key;
} Clusters;

void clusters_add(Clusters *clusters, Hash key, GroupId group, TermId selection);

typedef void (*ClusterRule)(const RuleRun *run, const Member *members, uint32_t count);

/* Applies `rule` to each cluster, in the order in which they were met, and frees them. */
void clusters_apply(Clusters *clusters, const RuleRun *run, ClusterRule rule);

/* The same, for those of two to `most` members. */
void clusters_apply_to_several(Clusters *clusters, const RuleRun *run, ClusterRule rule,
                               uint32_t most);

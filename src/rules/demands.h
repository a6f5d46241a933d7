/* From the queries' targets to the accuracy required of each sketch readout. */
#pragma once

#include "memo/memo.h"

/* What is left for a readout if it splits a target evenly with the others. */
typedef struct {
    CandidateId readout;
    double error, failure;
} Share;
typedef VECTOR(Share) Shares;

/* Per group: the metrics in which some readout's error reaches it. Needs memo_sort. */
MetricSet *find_estimated_metrics(const Memo *memo);

/* The same for one candidate, given that for the groups below. */
MetricSet metrics_reaching(const Memo *memo, const MetricSet *estimated, CandidateId candidate);

/* Passes every target down as demands, which records the metrics accepted on the way, and gives
 * each readout one candidate for each level that some demand or share calls for. Needs memo_sort.
 */
void set_readout_levels(Memo *memo, const Shares *shares, bool with_exact_targets);

/* The groups in which a query may use only exact candidates, in ascending order: those that it
 * reaches through an operator with no contract for its metrics, and all below them. */
void find_exact_only_groups(const Memo *memo, uint32_t query, IntegerVector *groups);

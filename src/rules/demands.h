/* From the queries' targets to the accuracy required of each sketch readout. */
#pragma once

#include "memo/memo.h"

/* Passes every target down as demands, which records the metrics accepted on the way, and gives
 * each readout one candidate for each level that some demand calls for. Needs memo_sort. */
void set_readout_levels(Memo *memo, bool with_exact_targets);

/* The groups in which a query may use only exact candidates, in ascending order: those that it
 * reaches through an operator with no contract for its metrics, and all below them. */
void find_exact_only_groups(const Memo *memo, uint32_t query, IntegerVector *groups);

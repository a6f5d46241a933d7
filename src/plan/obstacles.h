/* What stands in the way of a candidate, in a user's words. Those about a candidate follow its
 * name: "Hll is not in supported_summaries". */
#pragma once

#include "select/model/model.h"

const char *objection_words(PruneReason reason);

/* The first objection on the way from a readout down to a kept chain. */
PruneReason objection_below(const Memo *memo, CandidateId readout);

/* The metrics in which a candidate passes on the error of one input. */
MetricSet metrics_carried(const Memo *memo, CandidateId candidate, uint32_t input);

/* Why a sketch readout cannot meet a target, in the order in which they are looked for. */
typedef enum {
    SHORT_OF_BOUND,
    SHORT_AFTER_MERGE,
    SHORT_OF_SIGN,
    SHORT_OF_TARGET_METRIC,
    SHORT_OF_CARRIED_METRIC,
    SHORT_OF_COUNT,
    SHORT_OF_GROUP_COUNT, /* the same, for a table */
    SHORT_OF_SIZE,        /* nothing else is wrong */
} Shortfall;

/* `carried` holds the metrics that every operator between the query and the readout carries. */
Shortfall shortfall_of(const Memo *memo, const Query *query, CandidateId readout, MetricSet carried,
                       bool merged);
const char *shortfall_words(Shortfall shortfall);

/* Why the rule gave this state no chain, where `chain_obstacle` finds nothing. */
const char *unchained_words(const Memo *memo, GroupId state);

/* A sentence on what keeps any chain from serving this range, whatever it holds; or NULL. */
const char *chain_obstacle(const Model *model, const Query *query, GroupId scan, Place scanned);

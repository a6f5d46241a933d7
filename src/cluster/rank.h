/* What the parts of one rank share during a run. */
#pragma once

#include "cluster/run.h"
#include "cluster/statistics.h"
#include "input/input.h"

typedef struct {
    const PlanSink *sink; /* NULL if there is a run folder */
    const Settings *settings;
    Network *network;
    Corpus *corpus;
    RankStatistics statistics;
} Rank;

/* Consecutive workloads of the corpus: the body of MESSAGE_BATCH. */
typedef struct {
    size_t first, count;
} Range;

/* Starts MESSAGE_MILP, and comes back unread at the start of MESSAGE_ANSWER. */
typedef struct {
    size_t corpus_index, milp;
} MilpTicket;

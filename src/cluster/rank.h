/* What the parts of one rank share during a run. */
#pragma once

#include "cluster/network.h"
#include "cluster/statistics.h"
#include "input/input.h"

typedef struct {
    const Settings *settings;
    Network *network;
    Corpus *corpus;
    const char *shards_path; /* NULL if nothing is stored */
    Hash run_key;
    RankStatistics statistics;
} Rank;

/* Workloads from `first` up to `end`. */
typedef struct {
    size_t first, end;
} Span;

/* Ends the run. */
static inline void rank_fail(const Rank *rank, const Error *error) {
    network_send_copy(rank->network, 0, MESSAGE_FAILURE, error, sizeof *error);
}

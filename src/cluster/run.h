/* Plans every workload of a corpus into a run folder, on all ranks. */
#pragma once

#include "cluster/network.h"
#include "cluster/outcome.h"
#include "cluster/settings.h"

typedef struct {
    Totals totals;
    int threads;
    double seconds;
} RunResult;

/* Collective: it fails on every rank or on none. Only rank 0 gets the totals. */
bool run_corpus(Network *network, Settings *settings, RunResult *result, Error *error);

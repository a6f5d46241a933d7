/* Plans every workload of a corpus into a run folder, on all ranks. */
#pragma once

#include "cluster/network.h"
#include "cluster/outcome.h"
#include "cluster/settings.h"

typedef struct {
    Totals totals;
    int threads;
    double seconds;
    int signal; /* the one that stopped the run, or 0 */

    /* The run failed, and threads are still in workloads. Free nothing, and end with _exit. */
    bool has_stragglers;
} RunResult;

/* Collective: it fails on every rank or on none. Only rank 0 gets the totals and the signal. After
 * signals_catch, a signal makes it save what is finished, and fail. */
bool run_corpus(Network *network, Settings *settings, RunResult *result, Error *error);

/* Gets each line of what would be plans.jsonl: on rank 0, in corpus order, one call at a time. The
 * line ends with a newline, and not with a NUL. False ends the run. */
typedef struct {
    bool (*accept)(void *context, const char *id, const char *plan, size_t length, Error *error);
    void *context;
} PlanSink;

/* The same without a run folder: nothing is stored or reused, and there are no stragglers. */
bool run_corpus_into(Network *network, Settings *settings, PlanSink sink, RunResult *result,
                     Error *error);

/* Plans a workload in a process of its own. A dead run cannot tell the workload that exhausted its
 * memory from one that happened to be under way when someone killed it. This can: the rank outlives
 * the process.
 *
 * Forking is safe only while there are no other threads. So a guard is forked early, and itself
 * forks a process for each workload. */
#pragma once

#include "cluster/rank.h"

#include <sys/types.h>

typedef struct {
    pid_t process;
    int socket, result; /* `result` is a file in memory */
} Guard;

/* For the only thread of a rank, with OpenMP's idle. A workload will get that many `threads`. Call
 * guard_stop even on failure. */
bool guard_start(Guard *guard, Rank *rank, int threads, Error *error);
void guard_stop(Guard *guard);

typedef enum {
    TRIAL_SAVED, /* `report` is set */
    TRIAL_DIED,  /* `error` says how */
    TRIAL_FAILED /* for the reason in `error`, which is not the workload's fault */
} Trial;

Trial guard_try(Guard *guard, uint32_t corpus_index, Text *report, Error *error);

/* Rank 0's own job: hand out tasks, and merge the reports in corpus order. For one thread. */
#pragma once

#include "cluster/run.h"
#include "cluster/run_folder.h"
#include "cluster/survey.h"

typedef struct Coordinator Coordinator;

/* Deals out the first tasks. Plans go to `folder`, or if that is NULL, to `sink`. */
Coordinator *coordinator_create(Rank *rank, Survey *survey, RunFolder *folder, PlanSink sink);

/* Deals with whatever has arrived, and returns whether anything had. Sends every rank MESSAGE_STOP
 * after the last report, or the first failure or signal. */
bool coordinator_serve(Coordinator *coordinator);

/* Frees it, and fails if the run did. It sets the result's totals and signal, and adds the
 * workloads that killed their process to `fatal`. */
bool coordinator_close(Coordinator *coordinator, RunResult *result, Suspects *fatal, Error *error);

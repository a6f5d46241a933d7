/* Rank 0's second job: hand out batches, solve the other ranks' MILPs, and merge their reports in
 * corpus order. It has no thread of its own. */
#pragma once

#include "cluster/run_folder.h"

typedef struct Coordinator Coordinator;

/* Deals out the first batches of `workloads`. */
Coordinator *coordinator_create(Rank *rank, RunFolder *folder, Range workloads);

/* Deals with whatever has arrived, and returns whether anything had. Sends every rank
 * MESSAGE_STOP after the last report or the first failure. Safe on several threads at once. */
bool coordinator_serve(Coordinator *coordinator);

/* Frees it, and fails if the run did. */
bool coordinator_close(Coordinator *coordinator, Totals *totals, Error *error);

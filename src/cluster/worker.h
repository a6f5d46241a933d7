/* The loop of every rank: plan the batches that arrive, until rank 0 says stop. */
#pragma once

#include "cluster/coordinator.h"

/* `coordinator` is NULL except on rank 0, whose threads serve it between workloads. */
void worker_run(Rank *rank, Coordinator *coordinator);

/* Some workloads on their owner, from reading to the shard. Different workloads may be begun or
 * finished on different threads at once. */
#pragma once

#include "cluster/rank.h"

typedef struct Batch Batch;

Batch *batch_create(Rank *rank, Range range);

/* Reads and plans a workload. It is finished too, unless it has sent MILPs to rank 0. */
void batch_begin_workload(Batch *batch, size_t position);

/* Takes the body of a MESSAGE_ANSWER. False if that is for another batch. */
bool batch_accept_answer(Batch *batch, const Text *body);
bool batch_awaits_answers(const Batch *batch);

/* Lists the workloads that sent MILPs and are still to be finished. */
void batch_list_unfinished(const Batch *batch, IndexVector *positions);
void batch_finish_workload(Batch *batch, size_t position);

/* Writes the shard, and sends rank 0 the report or the failure. */
void batch_deliver(Batch *batch);

void batch_free(Batch *batch);

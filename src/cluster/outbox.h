/* A rank's finished workloads on their way to disk, and from there to rank 0. They gather until
 * they fill a shard, or for two seconds. A thread of its own waits for the disk. */
#pragma once

#include "cluster/rank.h"
#include "store/shard.h"

typedef struct Outbox Outbox;

Outbox *outbox_open(Rank *rank);

/* These are safe on several threads at once, and take over what they are given. */
void outbox_add(Outbox *outbox, ShardWorkload workload);
void outbox_add_renumbered(Outbox *outbox, ShardName shard, ShardWorkloads *rows);
void outbox_add_saved(Outbox *outbox, Text report);

/* Starts to save what has gathered. */
void outbox_hurry(Outbox *outbox);

/* Saves what has gathered. Whatever is added later is dropped. */
void outbox_close(Outbox *outbox);
void outbox_free(Outbox *outbox);

/* Saves one workload at once, with no outbox or thread, and gives its report. */
bool outbox_save_alone(Rank *rank, ShardWorkload workload, Text *report, Error *error);

/* The files of a run, as rank 0 writes them. An earlier run in the folder stays whole until this
 * one is committed: a shard is named after its contents, and all else has a temporary name. */
#pragma once

#include "cluster/report.h"
#include "cluster/statistics.h"

typedef struct RunFolder RunFolder;

/* Creates and locks the folder. NULL if it cannot be written, or if a run would destroy files
 * that it has no right to replace, such as the `named_inputs` of a manifest. */
RunFolder *run_folder_open(const Settings *settings, const StringVector *named_inputs,
                           Error *error);

/* Where any rank puts its shards. */
const char *run_folder_shards_path(Arena *arena, const char *folder);

/* Shards may come in any order, but the entries of reports must come in corpus order. */
void run_folder_add_shard(RunFolder *folder, ShardName name);
void run_folder_add_workload(RunFolder *folder, const char *entry);
bool run_folder_flush(RunFolder *folder, Error *error);

/* Also removes the shards that are no part of the run, so no rank may still be writing. Without a
 * commit they all stay, for the next run to resume from. */
bool run_folder_commit(RunFolder *folder, const Statistics *statistics, Error *error);

void run_folder_close(RunFolder *folder);

/* The files of a run, as rank 0 writes them. An earlier run in the folder stays whole until this
 * one is committed: a shard is named after its contents, and all else has a temporary name. */
#pragma once

#include "cluster/report.h"

typedef struct RunFolder RunFolder;

/* Creates and locks the folder. NULL if it cannot be written, or if a run would destroy files
 * that it has no right to replace, such as the `named_inputs` of a manifest. */
RunFolder *run_folder_open(const Settings *settings, const StringVector *named_inputs,
                           Error *error);

/* Where any rank puts the shard that starts at this corpus index. */
const char *run_folder_shard_path(Arena *arena, const char *folder, size_t first, Hash hash);

/* Reports must come in corpus order. */
bool run_folder_add(RunFolder *folder, const Report *report, Error *error);

bool run_folder_commit(RunFolder *folder, const Statistics *statistics, Error *error);

/* Removes the earlier run's shards after a commit, and this run's without one. No rank may still
 * be writing. */
void run_folder_close(RunFolder *folder);

/* The files that tell a run folder, and its state. */
#pragma once

#include "base/error.h"

bool folder_has(const char *folder, const char *name);

#define RUN_INDEX "run.h5"
#define SHARDS "shards"

/* A file that is in the folder while its run is under way, interrupted or failed. */
#define UNFINISHED_MARK ".unfinished"

bool is_run_folder(const char *path);

/* Until then, the folder's plans and index are those of the run before. */
bool run_folder_check_finished(const char *folder, Error *error);

/* Fails if `output`, which may be NULL, is the index or mark of any run, or among its shards. */
bool output_spares_runs(const char *output, Error *error);

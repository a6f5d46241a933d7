/* The files that tell a run folder, and its state. */
#pragma once

#include "base/error.h"

bool folder_has(const char *folder, const char *name);

/* A file that is in the folder while its run is under way, interrupted or failed. */
#define UNFINISHED_MARK ".unfinished"

bool is_run_folder(const char *path);

/* Until then, the folder's plans and index are those of the run before. */
bool run_folder_check_finished(const char *folder, Error *error);

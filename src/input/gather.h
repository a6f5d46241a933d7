/* Gathers files, folders and JSON Lines into one workload. */
#pragma once

#include "input/source.h"
#include "workload/workload.h"

/* As input_read_workload for one path, but origins leave out where the file or folder is. */
bool gather_relative(const char *path, Workload *workload, Error *error);

/* Reads one JSON document as the whole workload. */
bool gather_document(const Source *source, Workload *workload, Error *error);

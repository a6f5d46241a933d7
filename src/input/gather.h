/* Gathers files, folders and JSON Lines into one workload. */
#pragma once

#include "input/reader.h"
#include "input/source.h"

/* Adds a file, whose origins say `name`. */
bool gather_file(WorkloadReader *reader, const char *path, const char *name, Error *error);

/* Adds a file or a folder, whose origins leave out where it is. */
bool gather_relative(WorkloadReader *reader, const char *path, Error *error);

/* Reads one JSON document as the whole workload. */
bool gather_document(const Source *source, const InputOptions *options, Workload *workload,
                     Error *error);

/* Gathers files, folders and JSON Lines into one workload. */
#pragma once

#include "input/reader.h"
#include "input/source.h"

/* Its strings must last as long as the workload. */
bool gather_file(WorkloadReader *reader, InputFile file, Error *error);

/* Adds a file or a folder, whose origins leave out where it is. */
bool gather_relative(WorkloadReader *reader, const char *path, Error *error);

/* Reads one JSON document as the whole workload. */
bool gather_document(const Source *source, const InputOptions *options, Workload *workload,
                     Error *error);

/* Whether a file that was found in a folder has queries, or was meant to and cannot be read. */
bool gather_finds_queries(const char *path, const InputOptions *options);

/* A folder's file that --facts names is left out, since its rates would add up if read twice. */
bool gather_is_facts_option(const InputOptions *options, const char *path);

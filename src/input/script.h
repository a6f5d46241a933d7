/* .sql files: queries, with the tables and views that they read. */
#pragma once

#include "input/reader.h"
#include "input/source.h"

/* A bad statement costs only itself. The source's name must last as long as the workload.
 * `relative_path` tells the file from others of its name. */
void script_read(WorkloadReader *reader, const Source *source, const char *relative_path);

bool script_has_query(const Source *source, const InputOptions *options);

/* Adds what `schema` found in scripts without queries. It must outlive the workload. */
void script_inherit(WorkloadReader *reader, const WorkloadReader *schema);

/* --accuracy: targets by folder, metric or name, for the queries that state none. */
#pragma once

#include "input/reader.h"

bool accuracy_file_check(const char *path, Error *error);

/* Needs the queries' ids, views and tables to be settled. */
bool accuracy_file_apply(WorkloadReader *reader, const char *path, Error *error);

/* ASAPQuery's `query_groups` files: lists of queries that repeat together. */
#pragma once

#include "input/reader.h"

bool query_groups_are_in(const Value *root);

/* A bad query costs only itself, a bad setting its group, and a bad table is left out. */
void query_groups_read(WorkloadReader *reader, const Value *root);

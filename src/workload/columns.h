/* A workload as columns, for storing, or as bytes, for sending. fields.h names the tables. */
#pragma once

#include "base/columns.h"
#include "workload/workload.h"

/* Always the same columns in the same order. They last only for their visit. */
void workload_visit(const Workload *workload, ColumnVisitor visitor);

/* Fills a zeroed workload, which then needs nothing of the columns, and checks every offset, row
 * number and enumeration. The caller frees it even after a failure. */
bool workload_load(Columns *columns, Workload *workload, Error *error);

/* Adds a multiple of 8 bytes, which only the same build can unpack. */
void workload_pack(const Workload *workload, Text *bytes);

/* As workload_load. The bytes are aligned to 8. */
bool workload_unpack(const void *bytes, size_t length, Workload *workload, Error *error);

/* A dense copy of one workload's columns, so that the planner's memory can be freed long before
 * the shard is written. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "base/vector.h"

/* Zeroed, it has no columns. */
typedef struct {
    VECTOR(ColumnView) columns; /* each stride is the size of a value */
    size_t bytes;               /* of all the values */
    Arena arena;
} PackedTables;

/* Copies every column that it visits. A table's columns must be equally long. */
ColumnVisitor packed_tables_visitor(PackedTables *tables);

void packed_tables_free(PackedTables *tables);

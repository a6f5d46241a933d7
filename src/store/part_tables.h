/* The memo tables of a workload that was planned in parts: end to end, with an index. */
#pragma once

#include "store/packed_tables.h"

/* Adds the parts' columns, which they all have alike, and frees the parts. */
void part_tables_join(PackedTables *tables, PackedTables *parts, uint32_t count);

/* For a workload of one memo, whose columns start at `first`: adds the same index, without rows. */
void part_tables_add_none(PackedTables *tables, uint32_t first);

#include "store/part_tables.h"

#include <string.h>

/* The table `parts` has a column for each table, with the first row of each part. */
static void add_index(PackedTables *tables, uint32_t first, const PackedTables *parts,
                      uint32_t count) {
    const char *last = "";
    for (uint32_t i = first, end = tables->columns.count; i < end; i++) {
        if (strcmp(tables->columns.items[i].table, last) == 0) continue;
        last = tables->columns.items[i].table;
        int64_t *starts = ARENA_NEW(&tables->arena, int64_t, count);
        for (uint32_t part = 1; part < count; part++)
            starts[part] =
                starts[part - 1] + (int64_t)parts[part - 1].columns.items[i - first].count;
        VECTOR_PUSH(&tables->columns,
                    (ColumnView){"parts", last, COLUMN_I64, starts, sizeof *starts, count});
        tables->bytes += count * sizeof *starts;
    }
}

void part_tables_join(PackedTables *tables, PackedTables *parts, uint32_t count) {
    uint32_t first = tables->columns.count;
    for (uint32_t i = 0; i < parts[0].columns.count; i++) {
        ColumnView joined = parts[0].columns.items[i];
        for (uint32_t part = 1; part < count; part++)
            joined.count += parts[part].columns.items[i].count;
        char *values = arena_allocate(&tables->arena, joined.count, joined.stride);
        joined.first = values;
        joined.table = arena_string(&tables->arena, joined.table);
        joined.name = arena_string(&tables->arena, joined.name);
        for (uint32_t part = 0; part < count; part++) {
            const ColumnView *column = &parts[part].columns.items[i];
            values = mempcpy(values, column->first, column->count * column->stride);
        }
        VECTOR_PUSH(&tables->columns, joined);
        tables->bytes += joined.count * joined.stride;
    }
    add_index(tables, first, parts, count);
    for (uint32_t part = 0; part < count; part++) packed_tables_free(&parts[part]);
}

void part_tables_add_none(PackedTables *tables, uint32_t first) {
    add_index(tables, first, NULL, 0);
}

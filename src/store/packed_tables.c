#include "store/packed_tables.h"

#include "base/hash.h"

static const size_t value_sizes[] = {[COLUMN_U8] = sizeof(uint8_t),
                                     [COLUMN_U32] = sizeof(uint32_t),
                                     [COLUMN_I64] = sizeof(int64_t),
                                     [COLUMN_F64] = sizeof(double),
                                     [COLUMN_HASH] = sizeof(Hash)};

static void pack_column(void *state, const ColumnView *column) {
    PackedTables *tables = state;
    size_t size = value_sizes[column->type];
    char *values = arena_reserve(&tables->arena, column->count, size);
    const char *first = column->first;
    if (column->stride == size && column->count)
        memcpy(values, first, column->count * size);
    else
        for (size_t row = 0; row < column->count; row++)
            memcpy(values + row * size, first + row * column->stride, size);

    VECTOR_PUSH(&tables->columns, (ColumnView){arena_string(&tables->arena, column->table),
                                               arena_string(&tables->arena, column->name),
                                               column->type, values, size, column->count});
    tables->bytes += column->count * size;
}

ColumnVisitor packed_tables_visitor(PackedTables *tables) {
    return (ColumnVisitor){pack_column, tables};
}

void packed_tables_free(PackedTables *tables) {
    VECTOR_FREE(&tables->columns);
    arena_free(&tables->arena);
    *tables = (PackedTables){0};
}

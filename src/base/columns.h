/* Columns that come from outside the process, and so are trusted in nothing but their extent. */
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "base/table.h"

static inline size_t column_value_size(ColumnType type) {
    return type == COLUMN_U8 ? 1 : type == COLUMN_U32 ? 4 : type == COLUMN_HASH ? sizeof(Hash) : 8;
}

/* Each is dense and aligned. */
typedef struct {
    const ColumnView *items;
    uint32_t count;
    uint32_t next; /* where the search starts: they are mostly asked for in order */
} Columns;

/* As the count of a wanted column: the first of its table. */
#define ANY_ROWS SIZE_MAX

/* Fills in the values and count of the column with this table, name, type and count. If there
 * is none of that name, it has no values, and its count stays. */
bool columns_find(Columns *columns, ColumnView *wanted, Error *error);

/* Says that a value of the column is wrong, and returns false. */
bool column_refuse(const ColumnView *column, size_t row, Error *error);

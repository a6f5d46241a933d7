/* Tables as columns (struct of arrays), declared once for memory and for storage:
 *
 *     #define EDGE_COLUMNS(COLUMN) COLUMN(OfferId, offer, U32) COLUMN(uint8_t, verdict, U8)
 *     DEFINE_TABLE(EdgeTable, edge_table, EDGE_COLUMNS)
 *
 * gives `edges.offer[row]`, `edges.count`, and edge_table_append, _visit and _free. */
#pragma once

#include "base/check.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef enum { COLUMN_U8, COLUMN_U32, COLUMN_I64, COLUMN_F64, COLUMN_HASH } ColumnType;

/* One column, wherever it lives: `stride` also covers a field in an array of structs. */
typedef struct {
    const char *table, *name;
    ColumnType type;
    const void *first;
    size_t stride, count;
} ColumnView;

typedef struct {
    void (*visit)(void *state, const ColumnView *column);
    void *state;
} ColumnVisitor;

static inline void visit_column(ColumnVisitor visitor, ColumnView column) {
    visitor.visit(visitor.state, &column);
}

/* Visits one field of a VECTOR of structs. */
#define VISIT_FIELD(visitor, table_name, vector, field, type)                                      \
    visit_column((visitor), (ColumnView){(table_name), #field, COLUMN_##type,                      \
                                         (vector)->count ? &(vector)->items[0].field : NULL,       \
                                         sizeof *(vector)->items, (vector)->count})

#define TABLE_FIELD(Type, name, type) Type *name;
#define TABLE_GROW(Type, name, type)                                                               \
    table->name = reallocate(table->name, table->capacity, sizeof(Type));
#define TABLE_ZERO(Type, name, type) memset(&table->name[table->count], 0, sizeof(Type));
#define TABLE_FREE(Type, name, type) free(table->name);
#define TABLE_VISIT(Type, name, type)                                                              \
    visit_column(visitor, (ColumnView){table_name, #name, COLUMN_##type, table->name,              \
                                       sizeof(Type), table->count});

/* A table that is never stored, so its columns may have any type. */
#define DEFINE_WORKING_TABLE(Table, prefix, COLUMNS)                                               \
    typedef struct {                                                                               \
        uint32_t count, capacity;                                                                  \
        COLUMNS(TABLE_FIELD)                                                                       \
    } Table;                                                                                       \
    /* Adds a zeroed row and returns its number. The columns may move. */                          \
    static inline uint32_t prefix##_append(Table *table) {                                         \
        if (table->count == table->capacity) {                                                     \
            CHECK(table->capacity < UINT32_MAX / 2);                                               \
            table->capacity = table->capacity ? 2 * table->capacity : 64;                          \
            COLUMNS(TABLE_GROW)                                                                    \
        }                                                                                          \
        COLUMNS(TABLE_ZERO)                                                                        \
        return table->count++;                                                                     \
    }                                                                                              \
    static inline void prefix##_free(Table *table) {                                               \
        COLUMNS(TABLE_FREE)                                                                        \
        *table = (Table){0};                                                                       \
    }

#define DEFINE_TABLE(Table, prefix, COLUMNS)                                                       \
    DEFINE_WORKING_TABLE(Table, prefix, COLUMNS)                                                   \
    static inline void prefix##_visit(const Table *table, const char *table_name,                  \
                                      ColumnVisitor visitor) {                                     \
        COLUMNS(TABLE_VISIT)                                                                       \
    }

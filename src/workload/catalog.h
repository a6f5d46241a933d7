/* The schemas of SQL tables. Strings and arrays live in the workload's arena. */
#pragma once

#include "base/map.h"
#include "base/vector.h"

typedef enum { TYPE_OTHER, TYPE_TIMESTAMP, TYPE_STRING, TYPE_INTEGER, TYPE_NUMBER } ColumnKind;

typedef struct {
    const char *name;
    ColumnKind type;
    bool nullable;
} TableColumn;

typedef struct {
    const char *name;
    const TableColumn *columns;
    uint32_t column_count;
    uint32_t time_column; /* the one that rows arrive by; NO_INDEX if none */
} Table;

typedef struct {
    VECTOR(Table) tables;
    Map table_by_name;
} Catalog;

/* A view lasts from its CREATE to its DROP, so each query holds the list that it sees. */
typedef struct View {
    const char *name;
    const char *statement; /* the whole CREATE VIEW; NULL once the name is dropped */
    const struct View *older;
    bool is_in_order; /* `older` is what stood when it was made; not so for other files' views */
} View;

/* NULL if the table has no schema. */
const Table *catalog_find(const Catalog *catalog, const char *name);

/* The name must be new. */
void catalog_add(Catalog *catalog, Table table);
void catalog_free(Catalog *catalog);

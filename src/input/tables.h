/* The schemas of SQL tables, each with the place that defines it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "workload/catalog.h"

struct Value;

typedef struct {
    Table table;
    Position position;
} TableDefinition;

/* Zeroed, it is empty. It does not own the definitions' strings and columns. */
typedef struct {
    VECTOR(TableDefinition) all;
    Map by_name;
} TableSet;

/* An equal definition may repeat. Another one under the same name fails, naming both places. */
bool tables_add(TableSet *tables, const TableDefinition *definition, Error *error);
bool tables_merge(TableSet *tables, const TableSet *more, Error *error);

/* Whether tables_merge would succeed. */
bool tables_agree(const TableSet *tables, const TableSet *more, Error *error);

/* Each adds the tables of a JSON list. */
bool tables_read(TableSet *tables, const struct Value *list, Arena *arena, Error *error);
bool tables_read_file(TableSet *tables, const char *path, Arena *arena, Error *error);

/* Adds one --sql-catalog-table argument. `place` is where a manifest has it, or NULL. */
bool tables_read_argument(TableSet *tables, const char *json, const Position *place, Arena *arena,
                          Error *error);

bool table_has_column(const Table *table, const char *name);

void tables_free(TableSet *tables);

/* What the queries say about the columns that they read, and so what rows would exercise them. */
#pragma once

#include "replay/sql/relation.h"

/* A value that a query tests a column against. */
typedef struct {
    Datum value;
    uint32_t query;
    bool is_bound; /* the values beside it matter too */
} Literal;

typedef struct FieldUse {
    struct FieldUse *compared_with; /* leads to the one that stands for all that are */
    DatumKind kind;
    VECTOR(Literal) literals;
    bool is_read, is_joined, is_key, is_measured, is_counted, is_divisor;
} FieldUse;

/* A query's scan of a table. */
typedef struct {
    uint32_t query;
    const Step *scan;
} Reading;

/* The work of a join or a window grows faster than its rows, and more so if it is correlated. */
typedef enum { UNPAIRED, PAIRED, CORRELATED } Pairing;

typedef struct {
    VECTOR(Reading) readings;
    Pairing pairing;
} TableUse;

typedef struct {
    FieldUse *fields; /* by their numbers */
    TableUse *tables; /* likewise */
    uint32_t field_count, table_count;
} Uses;

/* Of the queries, and of the plan for them, whose tests the rows should exercise too. */
Uses find_uses(Store *store, const Program *queries, const DataRequest *request);
void uses_free(Uses *uses);

/* The use that holds the literals of this field and of those compared with it. */
FieldUse *shared_use(const Uses *uses, const Field *field);

/* DATUM_NULL if nothing tells. */
DatumKind used_kind(const Uses *uses, const Field *field);

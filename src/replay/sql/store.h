/* What a row's key stands for, and what its cells are called. */
#pragma once

#include "replay/engine.h"
#include "replay/sql/datum.h"

typedef struct {
    /* Of the table's rows or the group that it came from. Ties are broken by it, so that every way
     * of computing a result chooses the same rows, whatever its estimates are. */
    uint64_t identity;
    uint64_t width;
    Datum cells[];
} Tuple;

/* A column of a table. */
typedef struct {
    const char *name;
    DatumKind kind; /* DATUM_NULL unless a schema tells */
    bool is_nullable, is_read, is_summed;
    bool is_time;    /* rows arrive by it */
    uint32_t number; /* among the fields of all tables */
} Field;

/* Without a schema, it has the fields that steps name. */
typedef struct {
    Symbol name;
    uint32_t number;
    bool has_schema;
    VECTOR(Field *) fields;
} SqlTable;

typedef struct {
    TermId name;
    Field *field;    /* that its values come from, or NULL */
    bool is_measure; /* it comes from an aggregate, so it may be rounded or estimated */
} HeadingColumn;

typedef struct {
    HeadingColumn *columns;
    uint32_t count;
    SqlTable *open_table; /* a table without a schema, whose fields follow the columns; or NULL */
    uint64_t order;       /* a hash of what the rows are sorted by, or 0 */
} Heading;

/* A row that a subquery may read, or the rows that a recursion last added. */
typedef struct Enclosing {
    const Heading *heading;
    const Tuple *row;
    const Rows *previous_rows;
    TermId recursion; /* the name by which those have been read */
    uint64_t serial;
    struct Enclosing *outer;
} Enclosing;

typedef struct {
    const char *text;
    double code;
} CodedText;

typedef struct {
    Replay *replay;
    Pool values, tuples;
    Map group_by_keys;
    KeyNumbers group_places; /* scratch */
    VECTOR(SqlTable *) tables;
    uint32_t field_count;
    VECTOR(CodedText) coded_texts; /* in order: see states.c */
    Enclosing *scope;
    uint64_t scopes_entered;
    Tuple *draft;
    uint32_t draft_capacity;
} Store;

void store_free(Store *store);

/* Keys that were given out before mean nothing after. */
void store_drop_rows(Store *store);

/* Adds it if it is new. */
SqlTable *store_table(Store *store, Symbol name);

/* The position of the field with this name, after adding it to a table without a schema; else
 * NO_INDEX. */
uint32_t store_field(Store *store, SqlTable *table, const char *name);

/* Room for one tuple, which lasts until the next call. */
Tuple *store_draft(Store *store, uint32_t width, uint64_t identity);

uint32_t store_keep(Store *store, const Tuple *tuple);

/* The same number for tuples of keys that are equal as SQL groups them. Sets the identity. */
uint32_t store_keep_group(Store *store, Tuple *keys);

static inline const Tuple *tuple_of(const Store *store, uint32_t key) {
    return store->tuples.kept.items[key];
}

/* A field that was first named after its table was filled is NULL. */
static inline Datum tuple_cell(const Tuple *tuple, uint32_t position) {
    return position < tuple->width ? tuple->cells[position] : NULL_DATUM;
}

void store_enter(Store *store, Enclosing *scope);
void store_leave(Store *store);

/* With room for `capacity` columns. */
Heading heading_new(Store *store, uint32_t capacity);
void heading_add_all(Heading *heading, const Heading *other);

/* NO_INDEX if it has no such column. */
uint32_t heading_find(Store *store, const Heading *heading, TermId name, HeadingColumn *column);

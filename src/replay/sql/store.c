#include "replay/sql/store.h"

void store_drop_rows(Store *store) {
    VECTOR_FREE(&store->coded_texts);
    pool_free(&store->tuples);
    map_free(&store->group_by_keys);
}

void store_free(Store *store) {
    for (uint32_t i = 0; i < store->tables.count; i++) VECTOR_FREE(&store->tables.items[i]->fields);
    VECTOR_FREE(&store->tables);
    store_drop_rows(store);
    pool_free(&store->values);
    key_numbers_free(&store->group_places);
    free(store->draft);
}

static Field *add_field(Store *store, SqlTable *table, const char *name) {
    Field *field = ARENA_NEW(&store->replay->arena, Field, 1);
    *field = (Field){arena_string(&store->replay->arena, name), .is_nullable = true,
                     .number = store->field_count++};
    VECTOR_PUSH(&table->fields, field);
    return field;
}

SqlTable *store_table(Store *store, Symbol name) {
    for (uint32_t i = 0; i < store->tables.count; i++)
        if (SAME_ID(store->tables.items[i]->name, name)) return store->tables.items[i];
    const Catalog *catalog = &store->replay->workload->catalog;
    const char *text = symbol_text(&store->replay->ir.symbols, name), *dot = strrchr(text, '.');
    const Table *schema = catalog_find(catalog, text);
    if (!schema && dot) schema = catalog_find(catalog, dot + 1);

    SqlTable *table = ARENA_NEW(&store->replay->arena, SqlTable, 1);
    *table = (SqlTable){.name = name, .number = store->tables.count, .has_schema = schema};
    for (uint32_t i = 0; schema && i < schema->column_count; i++) {
        Field *field = add_field(store, table, schema->columns[i].name);
        field->kind = datum_kind_of(schema->columns[i].type);
        field->is_nullable = schema->columns[i].nullable;
        field->is_time = i == schema->time_column;
    }
    VECTOR_PUSH(&store->tables, table);
    return table;
}

uint32_t store_field(Store *store, SqlTable *table, const char *name) {
    for (uint32_t i = 0; i < table->fields.count; i++)
        if (strcmp(table->fields.items[i]->name, name) == 0) return i;
    if (table->has_schema) return NO_INDEX;
    add_field(store, table, name);
    return table->fields.count - 1;
}

static size_t tuple_size(uint64_t width) { return sizeof(Tuple) + width * sizeof(Datum); }

Tuple *store_draft(Store *store, uint32_t width, uint64_t identity) {
    if (width >= store->draft_capacity) {
        store->draft_capacity = 2 * width + 1;
        store->draft = reallocate(store->draft, 1, tuple_size(store->draft_capacity));
    }
    *store->draft = (Tuple){identity, width};
    return store->draft;
}

uint32_t store_keep(Store *store, const Tuple *tuple) {
    return pool_keep(&store->tuples, tuple, tuple_size(tuple->width));
}

uint32_t store_keep_group(Store *store, Tuple *keys) {
    keys->identity = datums_hash(keys->cells, (uint32_t)keys->width);
    /* One query's 1 must not become another's 1.0. */
    uint64_t kinds = 0;
    for (uint32_t i = 0; i < keys->width; i++) kinds = 11 * kinds + keys->cells[i].kind;
    Hash key = {keys->identity, kinds};
    uint32_t known = map_find(&store->group_by_keys, key);
    return known != NO_INDEX ? known
                             : map_intern(&store->group_by_keys, key, store_keep(store, keys));
}

void store_enter(Store *store, Enclosing *scope) {
    scope->outer = store->scope;
    scope->serial = ++store->scopes_entered;
    store->scope = scope;
}

void store_leave(Store *store) { store->scope = store->scope->outer; }

Heading heading_new(Store *store, uint32_t capacity) {
    return (Heading){.columns = ARENA_NEW(&store->replay->arena, HeadingColumn, capacity)};
}

void heading_add_all(Heading *heading, const Heading *other) {
    for (uint32_t i = 0; i < other->count; i++)
        heading->columns[heading->count++] = other->columns[i];
}

uint32_t heading_find(Store *store, const Heading *heading, TermId name, HeadingColumn *column) {
    for (uint32_t i = 0; i < heading->count; i++) {
        *column = heading->columns[i];
        if (SAME_ID(column->name, name)) return i;
    }
    const Ir *ir = &store->replay->ir;
    if (!heading->open_table || term_of(ir, name)->kind != TERM_COLUMN) return NO_INDEX;
    uint32_t position = store_field(store, heading->open_table, term_text(ir, name));
    *column = (HeadingColumn){name, heading->open_table->fields.items[position], false};
    return heading->count + position;
}

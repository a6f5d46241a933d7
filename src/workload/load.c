#include "workload/columns.h"
#include "workload/fields.h"

typedef struct {
    Columns *columns;
    Arena arena; /* becomes the workload's */
    const char *text;
    size_t text_length;
    struct {
        char *rows;
        uint32_t count;
        bool is_allocated; /* by malloc, and not yet a vector's */
    } tables[RECORD_COUNT];
    Error *error;
} Loader;

static void set_pointer(char *member, const void *pointer) {
    memcpy(member, (const void *)&pointer, sizeof pointer);
}

static bool load_string(const Loader *loader, const Field *field, int64_t offset, char *member) {
    if (offset == -1) return field->kind == FIELD_OPTIONAL_STRING;
    if ((uint64_t)offset >= loader->text_length) return false;
    set_pointer(member, loader->text + offset);
    return true;
}

/* `limit` is the number of rows that it may refer to. */
static bool load_list(const Loader *loader, const Field *field, uint32_t first, uint32_t count,
                      uint32_t limit, char *row) {
    if (first == NO_INDEX) return field->kind == FIELD_ROW || count == 0;
    if (first > limit || count > limit - first) return false;
    set_pointer(row + field->offset,
                loader->tables[field->items].rows + first * workload_records[field->items].size);
    return true;
}

/* The first row that is out of range, or `end`. */
static size_t load_values(const Loader *loader, RecordId id, const Field *field, const void *values,
                          size_t at, size_t end) {
    size_t size = workload_records[id].size;
    char *row = loader->tables[id].rows + at * size;
    const uint8_t *bytes = values;
    const uint32_t *indexes = values;
    const int64_t *words = values;
    uint32_t items = loader->tables[field->items].count;
    switch (field->kind) {
    case FIELD_FLAG:
        for (; at < end && bytes[at] <= 1; at++, row += size) row[field->offset] = (char)bytes[at];
        break;
    case FIELD_ENUM:
        for (; at < end && bytes[at] <= field->greatest; at++, row += size)
            *(uint32_t *)(row + field->offset) = bytes[at];
        break;
    case FIELD_COUNT:
        for (; at < end; at++, row += size) *(uint32_t *)(row + field->offset) = indexes[at];
        break;
    case FIELD_STRING:
    case FIELD_OPTIONAL_STRING:
        while (at < end && load_string(loader, field, words[at], row + field->offset))
            at++, row += size;
        break;
    case FIELD_LIST:
        while (at < end && load_list(loader, field, indexes[at],
                                     *(uint32_t *)(row + field->count_offset), items, row))
            at++, row += size;
        break;
    case FIELD_ROW: /* a view that refers only upwards lies on no cycle */
        while (at < end && load_list(loader, field, indexes[at], 1,
                                     id == field->items ? (uint32_t)at : items, row))
            at++, row += size;
        break;
    default:
        for (; at < end; at++, row += size) memcpy(row + field->offset, bytes + at * 8, 8);
    }
    return at;
}

static bool is_a_vector(RecordId id) {
    const Record *root = &workload_records[RECORD_workload];
    for (uint32_t i = 0; i < root->field_count; i++)
        if (root->fields[i].kind == FIELD_WHOLE_TABLE && root->fields[i].items == id) return true;
    return false;
}

/* For a column that came after the run was written: 0, or none where it refers to something. */
static void fill_in(ColumnView *column, const Field *field, size_t count, Arena *scratch) {
    size_t size = column_value_size(column->type);
    bool refers = field->kind == FIELD_STRING || field->kind == FIELD_OPTIONAL_STRING ||
                  field->kind == FIELD_LIST || field->kind == FIELD_ROW;
    column->first = memset(arena_allocate(scratch, count, size), refers ? 0xFF : 0, count * size);
}

static bool find_columns(Loader *loader, RecordId id, ColumnView *columns, Arena *scratch) {
    const Record *record = &workload_records[id];
    size_t count = id == RECORD_workload ? 1 : ANY_ROWS;
    for (uint32_t i = 0; i < record->field_count; i++) {
        if (!field_has_column(&record->fields[i])) continue;
        columns[i] = field_column(record, &record->fields[i]);
        columns[i].count = count;
        TRY(columns_find(loader->columns, &columns[i], loader->error));
        count = columns[i].count;
    }
    if (count == ANY_ROWS) count = 0;
    if (count >= NO_INDEX / 2)
        return fail(loader->error, "the table %s is too long", record->table);
    for (uint32_t i = 0; count && i < record->field_count; i++)
        if (field_has_column(&record->fields[i]) && !columns[i].first)
            fill_in(&columns[i], &record->fields[i], count, scratch);
    loader->tables[id].count = (uint32_t)count;
    return true;
}

static bool load_table(Loader *loader, RecordId id, Arena *scratch) {
    const Record *record = &workload_records[id];
    ColumnView *columns = ARENA_NEW(scratch, ColumnView, record->field_count);
    TRY(find_columns(loader, id, columns, scratch));
    size_t count = loader->tables[id].count;
    loader->tables[id].is_allocated = is_a_vector(id);
    loader->tables[id].rows = loader->tables[id].is_allocated
                                  ? allocate_zeroed(count, record->size)
                                  : arena_allocate(&loader->arena, count, record->size);
    for (size_t start = 0; start < count; start += BLOCK_ROWS) {
        size_t end = MIN(start + BLOCK_ROWS, count);
        /* Backwards, since a list is checked against its count, which is declared after it. */
        for (uint32_t i = record->field_count; i-- > 0;) {
            if (!field_has_column(&record->fields[i])) continue;
            size_t row = load_values(loader, id, &record->fields[i], columns[i].first, start, end);
            if (row < end) return column_refuse(&columns[i], row, loader->error);
        }
    }
    return true;
}

static bool load_text(Loader *loader) {
    ColumnView text = {TEXT_TABLE, TEXT_COLUMN, COLUMN_U8, .count = ANY_ROWS};
    TRY(columns_find(loader->columns, &text, loader->error));
    if (text.count == ANY_ROWS) return fail(loader->error, "its text is missing");
    loader->text = arena_copy(&loader->arena, text.first, text.count);
    loader->text_length = text.count;
    return true;
}

static void hand_over(Loader *loader, Workload *workload) {
    const Record *root = &workload_records[RECORD_workload];
    char *row = loader->tables[RECORD_workload].rows;
    for (const Field *field = root->fields; field < root->fields + root->field_count; field++) {
        if (field->kind != FIELD_WHOLE_TABLE) continue;
        set_pointer(row + field->offset, loader->tables[field->items].rows);
        *(uint32_t *)(row + field->count_offset) = loader->tables[field->items].count;
        *(uint32_t *)(row + field->capacity_offset) = loader->tables[field->items].count;
        loader->tables[field->items].is_allocated = false;
    }
    *workload = *(Workload *)row;
}

static bool index_name(Map *map, const char *name, uint32_t row, const char *table, Error *error) {
    return (name && map_intern(map, hash_string(name), row) == row) ||
           fail(error, "row %u of the table %s has no name of its own", row, table);
}

static bool index_names(Workload *workload, Error *error) {
    DataFacts *facts = &workload->facts;
    for (uint32_t i = 0; i < facts->sources.count; i++)
        TRY(index_name(&facts->source_by_name, facts->sources.items[i].name, i, "source_facts",
                       error));
    Catalog *catalog = &workload->catalog;
    for (uint32_t i = 0; i < catalog->tables.count; i++) {
        const Table *table = &catalog->tables.items[i];
        TRY(index_name(&catalog->table_by_name, table->name, i, "schemas", error));
        if (table->time_column != NO_INDEX && table->time_column >= table->column_count)
            return column_refuse(&(ColumnView){.table = "schemas", .name = "time_column"}, i,
                                 error);
    }
    return true;
}

bool workload_load(Columns *columns, Workload *workload, Error *error) {
    Loader loader = {.columns = columns, .error = error};
    Arena scratch = {0};
    bool loaded = load_text(&loader);
    for (RecordId id = 0; loaded && id < RECORD_COUNT; id++)
        loaded = load_table(&loader, id, &scratch);
    if (loaded) hand_over(&loader, workload);
    workload->arena = loader.arena;
    for (RecordId id = 0; id < RECORD_COUNT; id++)
        if (loader.tables[id].is_allocated) free(loader.tables[id].rows);
    arena_free(&scratch);
    return loaded && index_names(workload, error);
}

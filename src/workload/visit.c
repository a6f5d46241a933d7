#include "workload/columns.h"
#include "workload/fields.h"

typedef struct {
    char *values;
    /* Neighbours mostly share their file, group and cohort, which are then stored once. */
    const char *last_string;
    int64_t last_offset;
} Column;

typedef struct {
    Column *columns; /* per field */
    uint32_t count, capacity;
} Rows;

typedef struct {
    Rows tables[RECORD_COUNT];
    Text text;
    Map row_by_address; /* of views and lists, so that what is shared stays shared */
    Arena arena;
} Writer;

static uint32_t add_rows(Writer *writer, RecordId id, const char *rows, uint32_t count);

static const void *pointer_at(const char *member) {
    const void *pointer;
    memcpy((void *)&pointer, member, sizeof pointer);
    return pointer;
}

static uint32_t count_of(const char *row, const Field *field) {
    return *(const uint32_t *)(row + field->count_offset);
}

static int64_t add_string(Writer *writer, Column *column, const char *string) {
    if (!string) return -1;
    if (!column->last_string || strcmp(string, column->last_string) != 0) {
        column->last_string = string;
        column->last_offset = (int64_t)writer->text.length;
        text_add_bytes(&writer->text, string, strlen(string) + 1);
    }
    return column->last_offset;
}

static Hash address_key(RecordId table, const void *items, uint32_t count) {
    return (Hash){(uintptr_t)items, (uint64_t)table << 32 | count};
}

static uint32_t add_list(Writer *writer, RecordId table, const void *items, uint32_t count) {
    if (!items) return NO_INDEX;
    if (!count) return 0;
    Hash key = address_key(table, items, count);
    uint32_t first = map_find(&writer->row_by_address, key);
    if (first != NO_INDEX) return first;
    return map_intern(&writer->row_by_address, key, add_rows(writer, table, items, count));
}

/* Oldest first, so that a view refers only to rows above it, and no long list recurses. */
static void add_views(Writer *writer, const View *newest) {
    VECTOR(const View *) waiting = {0};
    for (const View *view = newest;
         view && map_find(&writer->row_by_address, address_key(RECORD_views, view, 1)) == NO_INDEX;
         view = view->older)
        VECTOR_PUSH(&waiting, view);
    while (waiting.count) add_list(writer, RECORD_views, VECTOR_POP(&waiting), 1);
    VECTOR_FREE(&waiting);
}

static void add_value(Writer *writer, const Field *field, const char *row, Column *column,
                      size_t at) {
    const char *member = row + field->offset;
    uint32_t *indexes = (uint32_t *)column->values;
    switch (field->kind) {
    case FIELD_FLAG: column->values[at] = *member; break;
    case FIELD_ENUM: column->values[at] = (char)*(const uint32_t *)member; break;
    case FIELD_COUNT: indexes[at] = *(const uint32_t *)member; break;
    case FIELD_TIME:
    case FIELD_NUMBER: memcpy(column->values + at * 8, member, 8); break;
    case FIELD_STRING:
    case FIELD_OPTIONAL_STRING:
        ((int64_t *)column->values)[at] = add_string(writer, column, pointer_at(member));
        break;
    case FIELD_LIST:
        indexes[at] = add_list(writer, field->items, pointer_at(member), count_of(row, field));
        break;
    case FIELD_ROW:
        if (field->items == RECORD_views) add_views(writer, pointer_at(member));
        indexes[at] = add_list(writer, field->items, pointer_at(member), 1);
        break;
    case FIELD_WHOLE_TABLE:
        add_rows(writer, field->items, pointer_at(member), count_of(row, field));
        break;
    case FIELD_NOT_STORED: break;
    }
}

static void make_room(Writer *writer, const Record *record, Rows *table, uint32_t count) {
    CHECK(count < NO_INDEX / 2 - table->count);
    if (table->count + count <= table->capacity) return;
    table->capacity = MAX(table->count + count, 2 * table->capacity);
    for (uint32_t i = 0; i < record->field_count; i++) {
        if (!field_has_column(&record->fields[i])) continue;
        size_t size = field_column(record, &record->fields[i]).stride;
        char *values = arena_allocate(&writer->arena, table->capacity, size);
        if (table->count) memcpy(values, table->columns[i].values, table->count * size);
        table->columns[i].values = values;
    }
}

static uint32_t add_rows(Writer *writer, RecordId id, const char *rows, uint32_t count) {
    const Record *record = &workload_records[id];
    Rows *table = &writer->tables[id];
    make_room(writer, record, table, count);
    uint32_t first = table->count;
    table->count += count;
    for (size_t block = 0; block < count; block += BLOCK_ROWS)
        for (uint32_t i = 0; i < record->field_count; i++)
            for (size_t row = block; row < MIN(block + BLOCK_ROWS, count); row++)
                add_value(writer, &record->fields[i], rows + row * record->size, &table->columns[i],
                          first + row);
    return first;
}

void workload_visit(const Workload *workload, ColumnVisitor visitor) {
    Writer writer = {0};
    for (RecordId id = 0; id < RECORD_COUNT; id++)
        writer.tables[id].columns =
            ARENA_NEW(&writer.arena, Column, workload_records[id].field_count);
    add_rows(&writer, RECORD_workload, (const char *)workload, 1);

    visit_column(visitor, (ColumnView){TEXT_TABLE, TEXT_COLUMN, COLUMN_U8, writer.text.bytes, 1,
                                       writer.text.length});
    for (RecordId id = 0; id < RECORD_COUNT; id++) {
        const Record *record = &workload_records[id];
        for (uint32_t i = 0; i < record->field_count; i++) {
            if (!field_has_column(&record->fields[i])) continue;
            ColumnView column = field_column(record, &record->fields[i]);
            column.first = writer.tables[id].columns[i].values;
            column.count = writer.tables[id].count;
            visit_column(visitor, column);
        }
    }
    text_free(&writer.text);
    map_free(&writer.row_by_address);
    arena_free(&writer.arena);
}

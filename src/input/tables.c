#include "input/tables.h"

#include "input/json.h"

static bool same_schema(const Table *a, const Table *b) {
    if (a->column_count != b->column_count || a->time_column != b->time_column) return false;
    for (uint32_t i = 0; i < a->column_count; i++) {
        const TableColumn *left = &a->columns[i], *right = &b->columns[i];
        if (strcmp(left->name, right->name) != 0 || left->type != right->type ||
            left->nullable != right->nullable)
            return false;
    }
    return true;
}

bool table_has_column(const Table *table, const char *name) {
    for (uint32_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0) return true;
    return false;
}

static bool check_agrees(const TableSet *tables, const TableDefinition *definition, Error *error) {
    uint32_t index = map_find(&tables->by_name, hash_string(definition->table.name));
    if (index == NO_INDEX || same_schema(&tables->all.items[index].table, &definition->table))
        return true;
    Position other = tables->all.items[index].position;
    return fail_at(error, definition->position,
                   "the table \"%s\" conflicts with its definition at %s:%u:%u",
                   definition->table.name, other.file, other.line, other.column);
}

bool tables_add(TableSet *tables, const TableDefinition *definition, Error *error) {
    TRY(check_agrees(tables, definition, error));
    uint32_t next = tables->all.count;
    if (map_intern(&tables->by_name, hash_string(definition->table.name), next) == next)
        VECTOR_PUSH(&tables->all, *definition);
    return true;
}

bool tables_agree(const TableSet *tables, const TableSet *more, Error *error) {
    for (uint32_t i = 0; i < more->all.count; i++)
        TRY(check_agrees(tables, &more->all.items[i], error));
    return true;
}

bool tables_merge(TableSet *tables, const TableSet *more, Error *error) {
    for (uint32_t i = 0; i < more->all.count; i++)
        TRY(tables_add(tables, &more->all.items[i], error));
    return true;
}

static bool read_column(const Value *value, Map *seen, Arena *arena, TableColumn *column,
                        Error *error) {
    static const ColumnKind kinds[] = {TYPE_TIMESTAMP, TYPE_STRING,  TYPE_STRING, TYPE_NUMBER,
                                       TYPE_NUMBER,    TYPE_INTEGER, TYPE_INTEGER};
    Names types = NAMES("timestamp", "utf8", "string", "float64", "double", "int64", "bigint");
    TRY(value_check_object(value, NAMES("name", "type"), NAMES("nullable"), error));
    const Value *name = value_get(value, "name");
    TRY(value_name(name, &column->name, error));
    uint32_t next = seen->count;
    if (map_intern(seen, hash_string(column->name), next) != next)
        return fail_at(error, name->position, "the name \"%s\" is used twice", column->name);
    column->name = arena_string(arena, column->name);
    size_t type;
    TRY(value_choice(value_get(value, "type"), types, &type, error));
    column->type = kinds[type];
    column->nullable = true;
    return value_boolean(value_get(value, "nullable"), &column->nullable, error);
}

static bool read_columns(const Value *list, Arena *arena, Table *table, Error *error) {
    TRY(value_check_kind(list, VALUE_LIST, error));
    if (!list->count) return value_fail(list, error, "must not be empty");
    TableColumn *column = ARENA_NEW(arena, TableColumn, list->count);
    table->columns = column;
    table->column_count = list->count;
    Map seen = {0};
    bool sound = true;
    FOR_EACH_CHILD(item, list) {
        sound = sound && read_column(item, &seen, arena, column++, error);
    }
    map_free(&seen);
    return sound;
}

static bool add_table(TableSet *tables, const Value *value, Position place, Arena *arena,
                      Error *error) {
    TRY(value_check_object(value, NAMES("name", "columns"), NAMES("time_index"), error));
    Table table = {0};
    TRY(value_name(value_get(value, "name"), &table.name, error));
    table.name = arena_string(arena, table.name);
    TRY(read_columns(value_get(value, "columns"), arena, &table, error));
    double time_index = NO_INDEX;
    Range indexes = {.greatest = table.column_count - 1, .whole = true};
    TRY(value_number(value_get(value, "time_index"), indexes, &time_index, error));
    table.time_column = (uint32_t)time_index;
    return tables_add(tables, &(TableDefinition){table, place}, error);
}

bool tables_read(TableSet *tables, const Value *list, Arena *arena, Error *error) {
    TRY(value_check_kind(list, VALUE_LIST, error));
    FOR_EACH_CHILD(item, list) { TRY(add_table(tables, item, item->position, arena, error)); }
    return true;
}

bool tables_read_file(TableSet *tables, const char *path, Arena *arena, Error *error) {
    Arena tree = {0};
    const Value *root;
    bool sound =
        json_parse_file(path, &tree, &root, error) && tables_read(tables, root, arena, error);
    arena_free(&tree);
    return sound;
}

bool tables_read_argument(TableSet *tables, const char *json, const Position *place, Arena *arena,
                          Error *error) {
    const char *name = "--sql-catalog-table";
    if (!place && tables->all.count)
        name = arena_format(arena, "%s #%u", name, tables->all.count + 1);
    Arena tree = {0};
    Source source;
    const Value *root;
    bool sound = source_from_bytes(name, json, strlen(json), &source, error) &&
                 json_parse(&source, (JsonOptions){0}, &tree, &root, error) &&
                 add_table(tables, root, place ? *place : root->position, arena, error);
    arena_free(&tree);
    return sound;
}

void tables_free(TableSet *tables) {
    VECTOR_FREE(&tables->all);
    map_free(&tables->by_name);
}

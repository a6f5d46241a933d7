#include "input/tables.h"

#include "input/input.h"
#include "input/json.h"

/* Checks each item of a list of objects that have a "name", and that no two share it. */
static bool check_named_items(const Value *list, bool (*check)(const Value *, Error *),
                              Error *error) {
    TRY(value_check_kind(list, VALUE_LIST, error));
    Map seen = {0};
    bool sound = true;
    for (const Value *item = list ? list->first : NULL; item && sound; item = item->next) {
        const Value *name = value_get(item, "name");
        uint32_t next = seen.count;
        sound = check(item, error) &&
                (map_intern(&seen, hash_string(name->text), next) == next ||
                 fail_at(error, name->position, "the name \"%s\" is used twice", name->text));
    }
    map_free(&seen);
    return sound;
}

static bool check_column(const Value *column, Error *error) {
    Names types = NAMES("timestamp", "utf8", "string", "float64", "double", "int64", "bigint");
    const char *name;
    size_t type;
    bool nullable;
    return value_check_object(column, NAMES("name", "type"), NAMES("nullable"), error) &&
           value_name(value_get(column, "name"), &name, error) &&
           value_choice(value_get(column, "type"), types, &type, error) &&
           value_boolean(value_get(column, "nullable"), &nullable, error);
}

static bool check_table(const Value *table, Error *error) {
    TRY(value_check_object(table, NAMES("name", "columns"), NAMES("time_index"), error));
    const char *name;
    TRY(value_name(value_get(table, "name"), &name, error));
    const Value *columns = value_get(table, "columns");
    TRY(check_named_items(columns, check_column, error));
    if (!columns->count) return value_fail(columns, error, "must not be empty");
    double time_index;
    Range indexes = {.greatest = columns->count - 1, .whole = true};
    return value_number(value_get(table, "time_index"), indexes, &time_index, error);
}

bool tables_check(const Value *tables, Error *error) {
    return check_named_items(tables, check_table, error);
}

bool tables_check_file(const char *path, Error *error) {
    Arena tree = {0};
    const Value *root;
    bool sound = json_parse_file(path, &tree, &root, error) && tables_check(root, error);
    arena_free(&tree);
    return sound;
}

bool input_check_table(const char *json, Error *error) {
    Arena tree = {0};
    Source source;
    const Value *root;
    bool sound = source_from_bytes("--sql-catalog-table", json, strlen(json), &source, error) &&
                 json_parse(&source, (JsonOptions){0}, &tree, &root, error) &&
                 check_table(root, error);
    arena_free(&tree);
    return sound;
}

void input_warn_of_tables(Workload *workload) {
    const char *warning = "SQL tables have no effect: only PromQL queries are planned";
    Names warnings = {workload->warnings.items, workload->warnings.count};
    if (names_find(warnings, warning) == SIZE_MAX) VECTOR_PUSH(&workload->warnings, warning);
}

#include "input/rules/query_groups.h"

#include "input/entry.h"
#include "input/rules/group_schedule.h"

#include <ctype.h>
#include <math.h>

bool query_groups_are_in(const Value *root) { return value_get(root, "query_groups"); }

/* KEY is in seconds, and later versions write KEY_ms. */
static bool read_time(const Value *group, const char *key, int64_t *milliseconds, Error *error) {
    char later_key[32];
    snprintf(later_key, sizeof later_key, "%s_ms", key);
    return value_seconds_or_duration(value_get(group, key), false, milliseconds, error) &&
           value_duration(value_get(group, later_key), 0, milliseconds, error);
}

static bool read_schedule(const Value *group, Schedule *schedule, Error *error) {
    int64_t interval = 0, step = 0, span = 0;
    TRY(read_time(group, "repetition_delay", &interval, error));
    TRY(read_time(group, "step", &step, error));
    TRY(read_time(group, "range_duration", &span, error));
    if (interval) schedule->interval_ms = interval;
    if (!step || !span) return true;
    schedule->step_ms = step;
    schedule->span_ms = span - span % step;
    return schedule_check_evaluations(schedule, group, error);
}

/* 0 is what files have where nothing is asked. */
static bool read_requirements(const Value *options, Query *query, Error *error) {
    double accuracy = 0;
    int64_t latency_ms = 0;
    TRY(value_check_once(options, NAMES("accuracy_sla", "latency_sla"), error));
    TRY(value_number(value_get(options, "accuracy_sla"), (Range){.greatest = 1}, &accuracy, error));
    TRY(read_time(options, "latency_sla", &latency_ms, error));
    if (latency_ms) query->max_latency_ms = (StatedNumber){true, (double)latency_ms};
    double max_error = round((1 - accuracy) * 1e12) / 1e12; /* so that 0.99 gives just 0.01 */
    if (accuracy > 0 && max_error > 0)
        query->target = (Target){.error = max_error, .any_failure_probability = true};
    return true;
}

static bool starts_with_word(const char *text, const char *word) {
    text += strspn(text, " \t\r\n(");
    return strncasecmp(text, word, strlen(word)) == 0 && isspace((unsigned char)text[strlen(word)]);
}

static bool check_group(const Value *group, Error *error) {
    TRY(value_check_once(group, NAMES("queries", "repetition_delay", "controller_options"), error));
    const Value *queries = value_get(group, "queries");
    return queries ? value_check_kind(queries, VALUE_LIST, error)
                   : value_fail(group, error, "lacks the key \"queries\"");
}

static void read_group(WorkloadReader *reader, const Value *group, uint32_t place) {
    Workload *workload = reader->workload;
    Arena *arena = &workload->arena;
    Error fault, error;
    if (!check_group(group, &fault)) {
        reader_note_unread(reader, &fault);
        return;
    }
    const Value *id = value_get(group, "id"), *options = value_get(group, "controller_options");
    const char *name = id && id->text ? id->text : arena_format(arena, "%u", place);
    Query model = {.text = "", .schedule = input_default_schedule(reader->options)};
    model.schedule.cohort = reader_new_cohort(reader, name);
    bool sound =
        read_schedule(group, &model.schedule, &fault) && read_requirements(options, &model, &fault);
    const Value *accuracy = value_get(options, "accuracy_sla");
    bool states_accuracy = sound && accuracy && strtod(accuracy->text, NULL) > 0;
    uint32_t number = 0;
    FOR_EACH_CHILD(text, value_get(group, "queries")) {
        Query query = model;
        query.origin = text->position;
        query.id = reader_new_id(
            reader, arena_format(arena, "%s/%s.%u", reader_file_label(reader), name, ++number));
        if (text->text) query_take_text(&query, text, arena);
        if (starts_with_word(query.text, "SELECT") || starts_with_word(query.text, "WITH"))
            query.language = LANGUAGE_CLICKHOUSE;
        const char *checked;
        if (!value_name(text, &checked, &error))
            query_reject(&query, &error, arena);
        else if (!sound)
            query_reject(&query, &fault, arena);
        if (states_accuracy) VECTOR_PUSH(&reader->own_targets, workload->queries.count);
        VECTOR_PUSH(&workload->queries, query);
    }
}

static bool add_column(const Value *name, ColumnKind type, Arena *arena, TableColumn *columns,
                       Table *table, Error *error) {
    const char *text;
    TRY(value_name(name, &text, error));
    if (table_has_column(table, text))
        return fail_at(error, name->position, "the name \"%s\" is used twice", text);
    columns[table->column_count++] =
        (TableColumn){arena_string(arena, text), type, .nullable = type != TYPE_TIMESTAMP};
    return true;
}

static bool read_table(WorkloadReader *reader, const Value *value, Error *error) {
    Arena *arena = &reader->workload->arena;
    const Value *time = value_get(value, "time_column");
    const Value *strings = value_get(value, "metadata_columns");
    const Value *numbers = value_get(value, "value_columns");
    const char *name = value_peek_name(value, "name");
    if (!name) return value_fail(value, error, "lacks the key \"name\"");
    TRY(value_check_kind(strings, VALUE_LIST, error));
    TRY(value_check_kind(numbers, VALUE_LIST, error));
    /* Without both lists the schema would deny columns that the table has. */
    if (!strings || !numbers) return true;
    TableColumn *columns = ARENA_NEW(arena, TableColumn, 1 + strings->count + numbers->count);
    Table table = {arena_string(arena, name), columns, 0, time ? 0 : NO_INDEX};
    if (time) TRY(add_column(time, TYPE_TIMESTAMP, arena, columns, &table, error));
    FOR_EACH_CHILD(item, strings) {
        TRY(add_column(item, TYPE_STRING, arena, columns, &table, error));
    }
    FOR_EACH_CHILD(item, numbers) {
        TRY(add_column(item, TYPE_NUMBER, arena, columns, &table, error));
    }
    return tables_add(&reader->tables, &(TableDefinition){table, value->position}, error);
}

void query_groups_read(WorkloadReader *reader, const Value *root) {
    const Value *groups = value_get(root, "query_groups");
    Error error;
    if (!value_check_kind(groups, VALUE_LIST, &error)) {
        reader_note_unread(reader, &error);
        return;
    }
    uint32_t place = 0;
    FOR_EACH_CHILD(group, groups) { read_group(reader, group, ++place); }
    FOR_EACH_CHILD(table, value_get(root, "tables")) {
        if (!read_table(reader, table, &error)) reader_note_unread(reader, &error);
    }
}

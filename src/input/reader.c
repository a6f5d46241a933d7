#include "input/reader.h"

#include "frontend/sql/sql.h"
#include "input/accuracy_file.h"
#include "input/entry.h"
#include "input/facts/facts_file.h"
#include "input/log/query_log.h"
#include "input/mentions.h"
#include "input/path.h"
#include "input/query_ids.h"
#include "input/views.h"

enum { DEFAULT_INTERVAL_MS = 60 * 1000 };

typedef enum { NAME_OF_FILE, NAME_OF_QUERY, NAME_OF_COHORT, NAME_OF_RECORD } NameKind;

Schedule input_default_schedule(const InputOptions *options) {
    return (Schedule){.kind = SCHEDULE_INTERVAL,
                      .interval_ms =
                          options->interval_ms ? options->interval_ms : DEFAULT_INTERVAL_MS,
                      .has_phase = options->aligned};
}

WorkloadReader reader_begin(Workload *workload, const InputOptions *options) {
    WorkloadReader reader = {.workload = workload, .options = options};
    Error none; /* the reader has no tables to conflict with */
    tables_merge(&reader.tables, &options->tables, &none);
    return reader;
}

void reader_begin_file(WorkloadReader *reader, InputFile file) {
    map_intern(&reader->file_by_name, hash_string(file.name), reader->files.count);
    VECTOR_PUSH(&reader->files, file);
}

/* The first of that name, or NO_INDEX. */
static uint32_t find_file(const WorkloadReader *reader, const char *name) {
    return map_find(&reader->file_by_name, hash_string(name));
}

const InputFile *reader_file_of(const WorkloadReader *reader, const Query *query) {
    uint32_t index = find_file(reader, query->origin.file);
    return index == NO_INDEX ? NULL : &reader->files.items[index];
}

/* Counts this use too. */
static uint32_t count_uses(WorkloadReader *reader, NameKind kind, const char *name) {
    Hash hash = hash_string(name);
    uint32_t index = map_intern(&reader->name_index, HASH_WORDS(HASH_PARTS(hash), kind),
                                reader->name_uses.count);
    if (index == reader->name_uses.count) VECTOR_PUSH(&reader->name_uses, 0);
    return ++reader->name_uses.items[index];
}

static const char *unique_name(WorkloadReader *reader, NameKind kind, const char *wanted) {
    Arena *arena = &reader->workload->arena;
    uint32_t uses = count_uses(reader, kind, wanted);
    return uses == 1 ? arena_string(arena, wanted)
                     : unique_name(reader, kind, arena_format(arena, "%s~%u", wanted, uses));
}

const char *reader_file_label(WorkloadReader *reader) {
    InputFile *file = &VECTOR_LAST(&reader->files);
    if (file->label) return file->label;
    const char *path = file->is_called_by_path ? file->relative_path : path_name(file->name);
    file->label = path_without_extension(path, &reader->workload->arena);
    if (count_uses(reader, NAME_OF_FILE, file->label) > 1)
        file->label = unique_name(reader, NAME_OF_FILE, file->name);
    return file->label;
}

const char *reader_new_id(WorkloadReader *reader, const char *wanted) {
    return unique_name(reader, NAME_OF_QUERY, wanted);
}

const char *reader_new_cohort(WorkloadReader *reader, const char *group) {
    Arena *arena = &reader->workload->arena;
    return unique_name(reader, NAME_OF_COHORT,
                       arena_format(arena, "%s: %s", reader_file_label(reader), group));
}

bool reader_read_facts(WorkloadReader *reader, Error *error) {
    const StringVector *paths = &reader->options->facts_paths;
    for (uint32_t i = 0; i < paths->count; i++)
        TRY(facts_file_read(reader, &reader->scraped, paths->items[i], error));
    return true;
}

void reader_note_unread(WorkloadReader *reader, const Error *error) {
    Workload *workload = reader->workload;
    if (reader->files.count) VECTOR_LAST(&reader->files).has_fault = true;
    VECTOR_PUSH(&workload->unread, arena_string(&workload->arena, error->message));
}

void reader_warn(WorkloadReader *reader, const Error *warning) {
    Workload *workload = reader->workload;
    VECTOR_PUSH(&workload->warnings, arena_string(&workload->arena, warning->message));
}

bool reader_has_sql(const WorkloadReader *reader) {
    for (uint32_t i = 0; i < reader->workload->queries.count; i++)
        if (reader->workload->queries.items[i].language != LANGUAGE_PROMQL) return true;
    return false;
}

static void complete_queries(WorkloadReader *reader) {
    Workload *workload = reader->workload;
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        query->subquery_step_ms = reader->options->interval_ms;
        if (query->language == LANGUAGE_PROMQL || query->status != QUERY_PLANNED ||
            !sql_unavailable())
            continue;
        Error error;
        fail_at(&error, query->origin, "%s: %s", query->id, sql_unavailable());
        query_reject(query, &error, &workload->arena);
    }
}

/* Asking counts as a use, so a name with one writer then has two. */
static void find_sole_writers(WorkloadReader *reader) {
    Query *queries = reader->workload->queries.items;
    uint32_t count = reader->workload->queries.count;
    for (Query *query = queries; query < queries + count; query++)
        if (query->recorded_as) count_uses(reader, NAME_OF_RECORD, query->recorded_as);
    for (Query *query = queries; query < queries + count; query++)
        if (query->recorded_as && query->is_recorded_as_is)
            query->is_recorded_as_is = count_uses(reader, NAME_OF_RECORD, query->recorded_as) == 2;
}

static void warn_of_what_is_unused(WorkloadReader *reader) {
    Error warning;
    if (reader->tables.all.count && !reader_has_sql(reader)) {
        fail(&warning, "SQL tables have no effect: the workload has no SQL queries");
        reader_warn(reader, &warning);
    }
    if (reader->other_statements) {
        fail_at(&warning, reader->first_other_statement, "passed over %u SQL %s",
                reader->other_statements,
                reader->other_statements == 1
                    ? "statement that is no query, table or view"
                    : "statements that are no queries, tables or views; this is the first");
        reader_warn(reader, &warning);
    }
    if (reader->passed_over) {
        fail(&warning, "passed over %u JSON %s", reader->passed_over,
             reader->passed_over == 1 ? "file that is no workload" : "files that are no workloads");
        reader_warn(reader, &warning);
    }
}

static void count_files(WorkloadReader *reader) {
    Workload *workload = reader->workload;
    bool *has_query = ALLOCATE(bool, reader->files.count);
    const char *last = NULL;
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const char *name = workload->queries.items[i].origin.file;
        uint32_t file = name == last ? NO_INDEX : find_file(reader, name);
        if (file != NO_INDEX) has_query[file] = true;
        last = name;
    }
    workload->file_count = reader->files.count;
    for (uint32_t i = 0; i < reader->files.count; i++) {
        const InputFile *file = &reader->files.items[i];
        workload->files_without_queries +=
            !has_query[find_file(reader, file->name)] && !file->has_fault;
    }
    free(has_query);
}

static bool settle(WorkloadReader *reader, const char *path, Error *error) {
    Workload *workload = reader->workload;
    query_logs_finish(reader, &reader->logs);
    count_files(reader);
    TRY(reader_read_facts(reader, error));
    for (uint32_t i = 0; i < reader->tables.all.count; i++)
        catalog_add(&workload->catalog, reader->tables.all.items[i].table);
    query_ids_assign(reader);
    complete_queries(reader);
    find_sole_writers(reader);
    views_share(reader);
    mentions_settle(reader);
    facts_files_finish(reader, &reader->scraped);
    warn_of_what_is_unused(reader);
    const char *accuracy_path = reader->options->accuracy_path;
    if (workload->queries.count)
        return !accuracy_path || accuracy_file_apply(reader, accuracy_path, error);
    if (workload->unread.count)
        return fail(error, "%s (no query could be read)", workload->unread.items[0]);
    return fail(error, "%s: there are no queries", path);
}

/* Rule groups, dashboards and logged queries run against a server that is taking data in. */
static void imply_arrival(const WorkloadReader *reader) {
    Workload *workload = reader->workload;
    bool is_live = reader->has_log;
    for (uint32_t i = 0; i < workload->queries.count; i++)
        is_live |= workload->queries.items[i].schedule.cohort != NULL;
    if (!is_live || workload->facts.arrival != ARRIVAL_UNKNOWN) return;
    workload->facts.arrival = ARRIVAL_INGESTING;
    workload->facts.rate_is_unknown = true;
}

bool reader_finish(WorkloadReader *reader, bool sound, const char *path, Error *error) {
    Workload *workload = reader->workload;
    if (!workload->id) workload->id = path_stem(path, &workload->arena);
    sound = sound && settle(reader, path, error);
    imply_arrival(reader);
    reader_free(reader);
    return sound;
}

void reader_free(WorkloadReader *reader) {
    claims_free(&reader->claims);
    arena_free(&reader->tree);
    VECTOR_FREE(&reader->files);
    map_free(&reader->file_by_name);
    map_free(&reader->name_index);
    VECTOR_FREE(&reader->name_uses);
    VECTOR_FREE(&reader->own_targets);
    query_logs_free(&reader->logs);
    facts_files_free(&reader->scraped);
    tables_free(&reader->tables);
    VECTOR_FREE(&reader->mentions);
    VECTOR_FREE(&reader->scripts);
    VECTOR_FREE(&reader->standing_views);
    map_free(&reader->standing_view_by_name);
}

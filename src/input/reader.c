#include "input/reader.h"

#include "frontend/sql/sql.h"
#include "input/entry.h"
#include "input/mentions.h"
#include "input/path.h"
#include "input/query_ids.h"
#include "input/views.h"

WorkloadReader reader_begin(Workload *workload, const InputOptions *options) {
    WorkloadReader reader = {.workload = workload, .options = options};
    Error none; /* the reader has no tables to conflict with */
    tables_merge(&reader.tables, &options->tables, &none);
    return reader;
}

void reader_note_unread(WorkloadReader *reader, const Error *error) {
    Workload *workload = reader->workload;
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

static bool settle(WorkloadReader *reader, const char *path, Error *error) {
    Workload *workload = reader->workload;
    for (uint32_t i = 0; i < reader->tables.all.count; i++)
        catalog_add(&workload->catalog, reader->tables.all.items[i].table);
    query_ids_assign(reader);
    complete_queries(reader);
    views_share(reader);
    mentions_settle(reader);
    warn_of_what_is_unused(reader);
    if (workload->queries.count) return true;
    if (workload->unread.count)
        return fail(error, "%s (no query could be read)", workload->unread.items[0]);
    return fail(error, "%s: there are no queries", path);
}

bool reader_finish(WorkloadReader *reader, bool sound, const char *path, Error *error) {
    Workload *workload = reader->workload;
    if (!workload->id) workload->id = path_stem(path, &workload->arena);
    sound = sound && settle(reader, path, error);
    reader_free(reader);
    return sound;
}

void reader_free(WorkloadReader *reader) {
    claims_free(&reader->claims);
    arena_free(&reader->tree);
    tables_free(&reader->tables);
    VECTOR_FREE(&reader->mentions);
    VECTOR_FREE(&reader->scripts);
    VECTOR_FREE(&reader->standing_views);
    map_free(&reader->standing_view_by_name);
}

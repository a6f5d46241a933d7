#include "input/workload_file.h"

#include "input/data_workload.h"
#include "input/deployment_file.h"
#include "input/entry.h"
#include "input/format.h"
#include "input/input.h"
#include "input/json.h"
#include "input/tables.h"

static void add_entry(void *state, const Value *entry) {
    Workload *workload = state;
    bool is_batch = strcmp(entry->key, BATCH_KEY) == 0;
    VECTOR_PUSH(&workload->queries, entry_read(entry, is_batch, &workload->arena));
}

/* `skipped` becomes the language's name, unless it is read as PromQL. */
static bool read_language(const Value *value, const char **skipped, Error *error) {
    enum { PROMQL, METRICSQL, DATAFUSION, ELASTIC_DSL, SQL };
    Names names = NAMES("promql", "metricsql", "datafusion", "elastic_dsl", "sql");
    Names dialects = NAMES("datafusion_sql", "clickhouse_sql", "elastic_sql");
    Variant language;
    size_t dialect = 0;
    TRY(value_variant(value, names, SQL, &language, error));
    TRY(value_choice(language.payload, dialects, &dialect, error));
    if (language.index > METRICSQL)
        *skipped = language.index == SQL ? dialects.items[dialect] : names.items[language.index];
    return true;
}

bool workload_file_read_context(WorkloadReader *reader, uint32_t first, const Value *language,
                                const Value *data, Error *error) {
    Workload *workload = reader->workload;
    const char *skipped = NULL;
    TRY(read_language(language, &skipped, error));
    TRY(data_workload_read(data, !skipped, &reader->claims, workload, error));
    if (!skipped) return true;
    const char *reason = arena_format(
        &workload->arena, "the language is \"%s\", and only PromQL is planned", skipped);
    for (uint32_t i = first; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        if (query->status != QUERY_PLANNED) continue;
        query->status = QUERY_SKIPPED;
        query->reason = reason;
    }
    return true;
}

/* Reads all but the entries, which the parser has handed over already, from `first` on. */
static bool read_document(WorkloadReader *reader, const Value *root, uint32_t first, Error *error) {
    Workload *workload = reader->workload;
    Names optional =
        NAMES("data_workload", "id", "tables", "deployment_capabilities", "cost_inputs");
    TRY(value_check_object(root, NAMES("query_workload"), optional, error));
    const Value *queries = value_get(root, "query_workload");
    Names lists = ENTRY_LIST_KEYS;
    TRY(value_check_object(queries, NAMES("language"), lists, error));
    for (size_t i = 0; i < lists.count; i++)
        TRY(value_check_kind(value_get(queries, lists.items[i]), VALUE_LIST, error));
    const char *id = NULL;
    TRY(value_name(value_get(root, "id"), &id, error));
    const Value *tables = value_get(root, "tables");
    TRY(tables_check(tables, error));
    DeploymentReader settings = {
        .arena = &workload->arena, .claims = &reader->claims, .error = error};
    TRY(capabilities_read(&settings, value_get(root, "deployment_capabilities")));
    TRY(cost_inputs_read(&settings, value_get(root, "cost_inputs")));
    /* The last step that can fail, since facts cannot be taken back. */
    TRY(workload_file_read_context(reader, first, value_get(queries, "language"),
                                   value_get(root, "data_workload"), error));

    deployment_override(&workload->deployment, &settings.deployment);
    if (id && !workload->id) workload->id = arena_string(&workload->arena, id);
    if (tables && tables->count) input_warn_of_tables(workload);
    return true;
}

bool workload_file_read(WorkloadReader *reader, const Source *source, bool may_pass_over,
                        Error *error) {
    Workload *workload = reader->workload;
    uint32_t query_count = workload->queries.count, warning_count = workload->warnings.count;
    JsonOptions options = {
        .streamed_keys = ENTRY_LIST_KEYS, .take_item = add_entry, .state = workload};
    const Value *root;
    bool sound = json_parse(source, options, &reader->tree, &root, error);
    Format format = sound ? format_of_document(root) : FORMAT_WORKLOAD;
    bool passed_over = may_pass_over && format != FORMAT_WORKLOAD;
    if (passed_over)
        reader->passed_over++;
    else if (format == FORMAT_MANIFEST || format == FORMAT_QUERY_LIST)
        sound = fail_at(error, root->position,
                        "this is a corpus, not a workload; plan it with \"sketchplan run\"");
    else if (sound)
        sound = read_document(reader, root, query_count, error);

    if (!sound || passed_over) {
        workload->queries.count = query_count;
        workload->warnings.count = warning_count;
    }
    claims_settle(&reader->claims, sound);
    arena_reset(&reader->tree);
    return sound;
}

static void reject_repeated_ids(Workload *workload) {
    Map first_by_id = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        uint32_t first = map_intern(&first_by_id, hash_string(query->id), i);
        if (first == i || query->status == QUERY_UNREADABLE) continue;
        Position other = workload->queries.items[first].origin;
        Error error;
        fail_at(&error, query->origin, "the id \"%s\" already belongs to the query at %s:%u:%u",
                query->id, other.file, other.line, other.column);
        query_reject(query, &error, &workload->arena);
    }
    map_free(&first_by_id);
}

static void number_queries(Workload *workload) {
    bool has_own_ids = false;
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        has_own_ids |= query->id != NULL;
        if (!query->id) query->id = arena_format(&workload->arena, "q%u", i + 1);
    }
    if (has_own_ids) reject_repeated_ids(workload);
}

bool workload_reader_finish(WorkloadReader *reader, const char *name, Error *error) {
    Workload *workload = reader->workload;
    number_queries(workload);
    if (reader->passed_over)
        VECTOR_PUSH(&workload->warnings,
                    arena_format(&workload->arena, "passed over %u JSON %s", reader->passed_over,
                                 reader->passed_over == 1 ? "file that is no workload"
                                                          : "files that are no workloads"));
    if (workload->queries.count) return true;
    if (workload->unread.count)
        return fail(error, "%s (no query could be read)", workload->unread.items[0]);
    return fail(error, "%s: there are no queries", name);
}

void workload_reader_free(WorkloadReader *reader) {
    claims_free(&reader->claims);
    arena_free(&reader->tree);
}

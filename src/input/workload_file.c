#include "input/workload_file.h"

#include "input/data_workload.h"
#include "input/deployment_file.h"
#include "input/entry.h"
#include "input/format.h"
#include "input/json.h"

static void add_entry(void *state, const Value *entry) {
    Entries *entries = state;
    if (entry_states_target(entry)) VECTOR_PUSH(&entries->own_targets, entries->read.queries.count);
    bool is_batch = strcmp(entry->key, BATCH_KEY) == 0;
    VECTOR_PUSH(&entries->read.queries, entry_read(entry, is_batch, &entries->read.arena));
}

void entries_free(Entries *entries) {
    workload_free(&entries->read);
    VECTOR_FREE(&entries->own_targets);
}

static void take_entries(WorkloadReader *reader, Entries *entries) {
    Workload *workload = reader->workload, *read = &entries->read;
    for (uint32_t i = 0; reader->options->accuracy_path && i < entries->own_targets.count; i++)
        VECTOR_PUSH(&reader->own_targets, workload->queries.count + entries->own_targets.items[i]);
    VECTOR_RESERVE(&workload->queries, (size_t)workload->queries.count + read->queries.count);
    for (uint32_t i = 0; i < read->queries.count; i++)
        VECTOR_PUSH(&workload->queries, read->queries.items[i]);
    arena_adopt(&workload->arena, &read->arena);
}

/* `skipped` becomes the name of a language that is not planned. */
static bool read_language(const Value *value, Language *language, const char **skipped,
                          Error *error) {
    enum { PROMQL, METRICSQL, DATAFUSION, ELASTIC_DSL, SQL };
    enum { DATAFUSION_SQL, CLICKHOUSE_SQL, ELASTIC_SQL };
    Names names = NAMES("promql", "metricsql", "datafusion", "elastic_dsl", "sql");
    Names dialects = NAMES("datafusion_sql", "clickhouse_sql", "elastic_sql");
    Variant name = {.index = PROMQL};
    size_t dialect = DATAFUSION_SQL;
    TRY(value_variant(value, names, SQL, &name, error));
    TRY(value_choice(name.payload, dialects, &dialect, error));
    if (name.index == ELASTIC_DSL)
        *skipped = names.items[name.index];
    else if (dialect == ELASTIC_SQL)
        *skipped = dialects.items[dialect];
    else if (name.index > METRICSQL)
        *language = dialect == CLICKHOUSE_SQL ? LANGUAGE_CLICKHOUSE : LANGUAGE_POSTGRES;
    return true;
}

bool workload_file_read_context(WorkloadReader *reader, uint32_t first, const Value *language,
                                const Value *data, Error *error) {
    Workload *workload = reader->workload;
    const char *skipped = NULL, *reason = NULL;
    Language planned = LANGUAGE_PROMQL;
    TRY(read_language(language, &planned, &skipped, error));
    FactsUse use = skipped || planned != LANGUAGE_PROMQL ? FACTS_FOR_TABLES : FACTS_FOR_PROMQL;
    TRY(data_workload_read(reader, data, language ? use : FACTS_ALONE, error));
    if (skipped)
        reason = arena_format(&workload->arena, "the language \"%s\" is not planned", skipped);
    for (uint32_t i = first; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        query->language = planned;
        if (skipped) query_skip(query, reason);
    }
    return true;
}

/* Reads all but the entries, which the parser has handed over already, from `first` on. */
static bool read_document(WorkloadReader *reader, const Value *root, uint32_t first,
                          TableSet *tables, Error *error) {
    Workload *workload = reader->workload;
    Names keys = NAMES("query_workload", "id", CONTEXT_KEYS);
    size_t required = format_of_document(root) != FORMAT_CONTEXT;
    TRY(value_check_object(root, (Names){keys.items, required},
                           (Names){keys.items + required, keys.count - required}, error));
    const Value *queries = value_get(root, "query_workload");
    Names lists = ENTRY_LIST_KEYS;
    TRY(value_check_object(queries, NAMES("language"), lists, error));
    for (size_t i = 0; i < lists.count; i++)
        TRY(value_check_kind(value_get(queries, lists.items[i]), VALUE_LIST, error));
    const char *id = NULL;
    TRY(value_name(value_get(root, "id"), &id, error));
    TRY(tables_read(tables, value_get(root, "tables"), &workload->arena, error));
    TRY(tables_agree(&reader->tables, tables, error));
    DeploymentReader settings = {
        .arena = &workload->arena, .claims = &reader->claims, .error = error};
    TRY(capabilities_read(&settings, value_get(root, "deployment_capabilities")));
    TRY(cost_inputs_read(&settings, value_get(root, "cost_inputs")));
    /* The last step that can fail, since facts cannot be taken back. */
    TRY(workload_file_read_context(reader, first, value_get(queries, "language"),
                                   value_get(root, "data_workload"), error));

    deployment_override(&workload->deployment, &settings.deployment);
    if (id && !workload->id) workload->id = arena_string(&workload->arena, id);
    return tables_merge(&reader->tables, tables, error);
}

/* What a file that fails, or is passed over, goes back to. */
typedef struct {
    uint32_t queries, mentions, own_targets;
} Counts;

static Counts counts_of(const WorkloadReader *reader) {
    return (Counts){reader->workload->queries.count, reader->mentions.count,
                    reader->own_targets.count};
}

bool workload_file_add(WorkloadReader *reader, const Value *root, Entries *entries,
                       bool may_pass_over, Error *error) {
    Counts before = counts_of(reader);
    take_entries(reader, entries);
    TableSet tables = {0};
    bool sound = true;
    Format format = format_of_document(root);
    bool passed_over = may_pass_over && format != FORMAT_WORKLOAD && format != FORMAT_CONTEXT;
    if (passed_over)
        reader->passed_over++;
    else if (format == FORMAT_MANIFEST || format == FORMAT_QUERY_LIST)
        sound = fail_at(error, root->position,
                        "this is a corpus, not a workload; plan it with \"sketchplan run\"");
    else
        sound = read_document(reader, root, before.queries, &tables, error);

    if (!sound || passed_over) {
        reader->workload->queries.count = before.queries;
        reader->mentions.count = before.mentions;
        reader->own_targets.count = before.own_targets;
    }
    claims_settle(&reader->claims, sound);
    tables_free(&tables);
    return sound;
}

bool workload_file_parse(const Source *source, Arena *tree, const Value **root, Entries *entries,
                         Error *error) {
    JsonOptions options = {
        .streamed_keys = ENTRY_LIST_KEYS, .take_item = add_entry, .state = entries};
    return json_parse(source, options, tree, root, error);
}

bool workload_file_read(WorkloadReader *reader, const Source *source, bool may_pass_over,
                        Error *error) {
    Entries entries = {0};
    const Value *root;
    bool sound = workload_file_parse(source, &reader->tree, &root, &entries, error) &&
                 workload_file_add(reader, root, &entries, may_pass_over, error);
    entries_free(&entries);
    arena_reset(&reader->tree);
    return sound;
}

bool workload_file_read_tree(WorkloadReader *reader, const Value *root, bool may_pass_over,
                             Error *error) {
    Entries entries = {0};
    FOR_EACH_CHILD(list, value_get(root, "query_workload")) {
        if (list->kind != VALUE_LIST || list->is_item ||
            names_find(ENTRY_LIST_KEYS, list->key) == SIZE_MAX)
            continue;
        FOR_EACH_CHILD(entry, list) { add_entry(&entries, entry); }
    }
    bool sound = workload_file_add(reader, root, &entries, may_pass_over, error);
    entries_free(&entries);
    return sound;
}

/* A corpus that lists workload paths, each with a named deployment. */
#include "input/corpus.h"

#include "input/gather.h"
#include "input/path.h"

typedef enum { CAPABILITIES, COST_INPUTS, TABLE, IGNORE_GUARANTEES } Option;

static const char *const option_names[] = {"--deployment-capabilities", "--cost-inputs",
                                           "--sql-catalog-table", "--ignore-accuracy-guarantees"};

static const char *note_path(Corpus *corpus, const char *relative) {
    if (!relative) return NULL;
    VECTOR_PUSH(&corpus->named_paths, path_beside(corpus->path, relative, &corpus->arena));
    return VECTOR_LAST(&corpus->named_paths);
}

static bool apply_option(Corpus *corpus, Option option, const char *value, Position place,
                         CorpusDeployment *result, Error *error) {
    if (option == TABLE)
        return tables_read_argument(&result->tables, value, &place, &corpus->arena, error);
    const char *path = note_path(corpus, value);
    return option == CAPABILITIES
               ? input_read_capabilities(path, &corpus->arena, &result->deployment, error)
               : input_read_cost_inputs(path, &corpus->arena, &result->deployment, error);
}

static bool read_arguments(Corpus *corpus, const Value *arguments, CorpusDeployment *result,
                           Error *error) {
    TRY(value_check_kind(arguments, VALUE_LIST, error));
    FOR_EACH_CHILD(argument, arguments) {
        const char *text;
        TRY(value_string(argument, &text, error));
        size_t length = strcspn(text, "=");
        const char *name = arena_copy(&corpus->arena, text, length);
        const char *value = text[length] ? text + length + 1 : NULL;
        size_t option = names_find(NAMES_OF(option_names), name);
        if (option == SIZE_MAX)
            return fail_at(error, argument->position,
                           "\"%s\" is not supported in a deployment; the nearest option is \"%s\"",
                           name, names_nearest(NAMES_OF(option_names), name));
        if (option == IGNORE_GUARANTEES) {
            if (value) return fail_at(error, argument->position, "\"%s\" takes no value", name);
            result->ignore_guarantees = true;
            continue;
        }
        if (!value && argument->next) {
            argument = argument->next;
            TRY(value_string(argument, &value, error));
        }
        if (!value || !*value)
            return fail_at(error, argument->position, "\"%s\" needs a value", name);
        if (!apply_option(corpus, (Option)option, value, argument->position, result, error))
            return fail_at(error, argument->position, "%s", error->message);
    }
    return true;
}

void corpus_add_deployment(Corpus *corpus, const Value *arguments) {
    CorpusDeployment deployment = {0};
    Error error;
    source_watch(&deployment.key.content);
    if (!read_arguments(corpus, arguments, &deployment, &error))
        deployment.fault = arena_string(&corpus->arena, error.message);
    source_watch(NULL);
    key_add_value(&deployment.key.content, arguments);
    key_add_string(&deployment.key.content, deployment.fault);
    for (uint32_t i = 0; i < deployment.tables.all.count; i++)
        key_add_position(&deployment.key.paths, deployment.tables.all.items[i].position);
    VECTOR_PUSH(&corpus->deployments, deployment);
}

static bool find_deployment(const Corpus *corpus, const Value *name, CorpusDeployment *deployment,
                            Error *error) {
    if (!name) return true;
    TRY(value_check_kind(name, VALUE_STRING, error));
    uint32_t index = map_find(&corpus->deployment_by_name, hash_string(name->text));
    Names known = {corpus->deployment_names.items, corpus->deployment_names.count};
    if (index == NO_INDEX)
        return fail_unknown(error, name->position, "deployment", name->text, known);
    *deployment = corpus->deployments.items[index];
    return true;
}

static bool read_entry(CorpusReading *reading, Error *error) {
    const Corpus *corpus = reading->corpus;
    Workload *workload = reading->workload;
    const Value *entry = reading->item->entry;
    Names optional = NAMES("covers", "tables", "deployment", "accuracy_guarantees");
    TRY(value_check_object(entry, NAMES("id", "workload"), optional, error));
    const char *checked, *path, *tables = NULL;
    TRY(value_name(value_get(entry, "id"), &checked, error));
    TRY(value_string(value_get(entry, "covers"), &checked, error));
    TRY(value_name(value_get(entry, "workload"), &path, error));
    TRY(value_name(value_get(entry, "tables"), &tables, error));
    CorpusDeployment *deployment = &reading->deployment;
    TRY(find_deployment(corpus, value_get(entry, "deployment"), deployment, error));
    /* The entry is the more specific of the two, so what it states wins. */
    size_t ignored = deployment->ignore_guarantees;
    TRY(value_choice(value_get(entry, "accuracy_guarantees"), NAMES("enforced", "ignored"),
                     &ignored, error));
    deployment->ignore_guarantees = ignored;
    Arena *arena = &workload->arena;
    path = path_beside(corpus->path, path, arena);
    WorkloadReader reader = reader_begin(workload, &corpus->options);
    bool sound =
        tables_merge(&reader.tables, &deployment->tables, error) &&
        (!tables || tables_read_file(&reader.tables, path_beside(corpus->path, tables, arena),
                                     arena, error)) &&
        gather_relative(&reader, path, error);
    return reader_finish(&reader, sound, path, error);
}

static void describe_entry(const Corpus *corpus, const CorpusItem *item, CorpusKey *key) {
    key_add_value(&key->content, item->entry);
    key_add_layout(&key->place, item->entry);
    CorpusDeployment deployment = {0};
    Error error;
    if (!find_deployment(corpus, value_get(item->entry, "deployment"), &deployment, &error))
        key_add_string(&key->content, error.message);
    key_merge(key, &deployment.key);

    Arena arena = {0};
    const char *members[] = {"workload", "tables"};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        const char *name = value_peek_name(item->entry, members[i]);
        if (!name) continue;
        const char *path = path_beside(corpus->path, name, &arena);
        key_add_contents(key, path);
        key_add_string(&key->paths, path);
    }
    arena_free(&arena);
}

bool manifest_open(Corpus *corpus, Error *error) {
    corpus->read = read_entry;
    corpus->describe = describe_entry;
    TRY(value_check_object(corpus->root, NAMES("workloads"), NAMES("deployments"), error));
    const Value *deployments = value_get(corpus->root, "deployments");
    TRY(value_check_map(deployments, error));
    FOR_EACH_CHILD(arguments, deployments) {
        if (arguments->kind == VALUE_NULL) continue;
        map_intern(&corpus->deployment_by_name, hash_string(arguments->key),
                   corpus->deployments.count);
        VECTOR_PUSH(&corpus->deployment_names, arguments->key);
        corpus_add_deployment(corpus, arguments);
    }
    const Value *entries = value_get(corpus->root, "workloads");
    FOR_EACH_CHILD(entry, entries) {
        note_path(corpus, value_peek_name(entry, "workload"));
        note_path(corpus, value_peek_name(entry, "tables"));
    }
    return corpus_add_entries(corpus, entries, error);
}

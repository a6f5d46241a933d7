/* A corpus of single queries that share one entry and one `data_workload`. */
#include "input/corpus.h"

#include "input/entry.h"
#include "input/path.h"
#include "input/workload_file.h"

/* The shared entry with `text` as its query. */
static Query read_query(const Value *shared, const Value *text, Arena *arena) {
    Value member = *text, entry = *shared;
    member.next = shared->first;
    entry.first = &member;
    entry.count++;
    return entry_read(&entry, false, arena);
}

static bool read_item(CorpusReading *reading, Error *error) {
    const Corpus *corpus = reading->corpus;
    const CorpusItem *item = reading->item;
    Workload *workload = reading->workload;
    reading->deployment = corpus->deployments.items[0];
    TRY(value_check_object(item->entry, NAMES("id", "query"), NAMES("skip_reason"), error));
    const char *id, *skip_reason = NULL;
    TRY(value_name(value_get(item->entry, "id"), &id, error));
    TRY(value_name(value_get(item->entry, "skip_reason"), &skip_reason, error));
    const Value *queries = value_get(corpus->root, "query_workload");
    Query query = read_query(value_get(queries, "repeating_query"), value_get(item->entry, "query"),
                             &workload->arena);
    query.origin.file = path_name(corpus->path);
    if (skip_reason) {
        query.status = QUERY_SKIPPED;
        query.reason = arena_string(&workload->arena, skip_reason);
    }
    VECTOR_PUSH(&workload->queries, query);

    WorkloadReader reader = reader_begin(workload, &corpus->options);
    if (entry_states_target(value_get(queries, "repeating_query")))
        VECTOR_PUSH(&reader.own_targets, 0);
    bool sound = tables_merge(&reader.tables, &reading->deployment.tables, error) &&
                 workload_file_read_context(&reader, 0, value_get(queries, "language"),
                                            value_get(corpus->root, "data_workload"), error);
    return reader_finish(&reader, sound, corpus->path, error);
}

/* Origins are lines of the list, so the layout is content. */
static void add_part(CorpusKey *key, const Value *part) {
    key_add_value(&key->content, part);
    key_add_layout(&key->content, part);
}

static void describe_item(const Corpus *corpus, const CorpusItem *item, CorpusKey *key) {
    add_part(key, item->entry);
    key_add_string(&key->content, path_name(corpus->path));
    key_add_string(&key->paths, corpus->path);
    key_merge(key, &corpus->deployments.items[0].key);
}

bool query_list_open(Corpus *corpus, Error *error) {
    corpus->read = read_item;
    corpus->describe = describe_item;
    const Value *root = corpus->root, *queries = value_get(root, "query_workload");
    TRY(value_check_object(root, NAMES("query_workload", "queries"),
                           NAMES("source", "asap_planner_args", "data_workload"), error));
    TRY(value_check_object(queries, NAMES("language", "repeating_query"), NO_NAMES, error));
    TRY(value_check_kind(value_get(queries, "repeating_query"), VALUE_OBJECT, error));
    corpus_add_deployment(corpus, value_get(root, "asap_planner_args"));
    add_part(&corpus->common_key, queries);
    add_part(&corpus->common_key, value_get(root, "data_workload"));
    return corpus_add_entries(corpus, value_get(root, "queries"), error);
}

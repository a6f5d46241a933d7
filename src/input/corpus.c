#include "input/corpus.h"

#include "input/accuracy_file.h"
#include "input/format.h"
#include "input/gather.h"
#include "input/json.h"
#include "input/log/query_log.h"
#include "input/path.h"

#include <ctype.h>

bool corpus_add_item(Corpus *corpus, CorpusItem item, Error *error) {
    uint32_t first = map_intern(&corpus->item_by_id, hash_string(item.id), corpus->items.count);
    if (first == corpus->items.count) {
        VECTOR_PUSH(&corpus->items, item);
        return true;
    }
    Text other = {0};
    text_add_position(&other, corpus->items.items[first].position);
    fail_at(error, item.position, "the id \"%s\" already belongs to the workload at %s", item.id,
            text_string(&other));
    text_free(&other);
    return false;
}

/* An id names its snapshot, which has to land inside the snapshot folder. */
static bool can_name_a_file(const char *id) {
    for (const char *at = id; *at; at++)
        if (iscntrl((unsigned char)*at)) return false;
    for (const char *part = id;; part += strcspn(part, "/") + 1) {
        size_t length = strcspn(part, "/");
        if (length <= 2 && strspn(part, ".") == length) return false;
        if (!part[length]) return true;
    }
}

/* The id in `object`, if it has a usable one, replaces the item's. */
static bool add_described_item(Corpus *corpus, CorpusItem item, const Value *object, Error *error) {
    const char *id = value_peek_name(object, "id");
    if (id && can_name_a_file(id)) {
        item.id = arena_string(&corpus->arena, id);
    } else if (id) {
        Error fault;
        value_fail(value_get(object, "id"), &fault,
                   "must be usable as a relative path, without \"..\" or control characters");
        item.fault = arena_string(&corpus->arena, fault.message);
    }
    return corpus_add_item(corpus, item, error);
}

bool corpus_add_entries(Corpus *corpus, const Value *list, Error *error) {
    TRY(value_check_kind(list, VALUE_LIST, error));
    FOR_EACH_CHILD(entry, list) {
        CorpusItem item = {.position = entry->position, .entry = entry};
        item.id = arena_format(&corpus->arena, "entry-%u", corpus->items.count + 1);
        TRY(add_described_item(corpus, item, entry, error));
    }
    return true;
}

/* Origins say "ID:1", so that a plan stays the same when its line moves. A failure has no plan to
 * keep, so the line is read again for a message that names its true place. */
static bool read_line(CorpusReading *reading, Error *error) {
    Source alone = reading->item->text;
    alone.start = (Position){reading->workload->id, 1, 1};
    const InputOptions *options = &reading->corpus->options;
    if (gather_document(&alone, options, reading->workload, error)) return true;
    Workload discarded = {0};
    gather_document(&reading->item->text, options, &discarded, error);
    workload_free(&discarded);
    return false;
}

static bool open_lines(Corpus *corpus, Error *error) {
    corpus->read = read_line;
    Arena tree = {0};
    JsonOptions options = {.streamed_keys = ENTRY_LIST_KEYS, .last_key = "id"};
    bool sound = true;
    for (Source line = {0}; sound && source_next_line(&corpus->file.source, &line);) {
        const Value *start = NULL;
        Error ignored; /* reading the workload will report it */
        if (memmem(line.bytes, line.length, "\"id\"", 4))
            json_parse(&line, options, &tree, &start, &ignored);
        CorpusItem item = {.position = line.start, .text = line};
        item.id = arena_format(&corpus->arena, "line-%u", line.start.line);
        sound = add_described_item(corpus, item, start, error);
        arena_reset(&tree);
    }
    arena_free(&tree);
    return sound;
}

static bool read_whole(CorpusReading *reading, Error *error) {
    Source source = reading->item->text;
    source.start.file = path_name(source.start.file);
    return gather_document(&source, &reading->corpus->options, reading->workload, error);
}

static bool open_single(Corpus *corpus, Error *error) {
    corpus->read = folder_read_file;
    CorpusItem item = {.id = path_stem(corpus->path, &corpus->arena),
                       .position.file = corpus->path};
    return corpus_add_item(corpus, item, error);
}

static bool open_file(Corpus *corpus, Error *error) {
    const Source *source = &corpus->file.source;
    TRY(source_begin(corpus->path, corpus->path, &corpus->file, error));
    if (query_log_is(source->bytes, source->length)) return open_single(corpus, error);
    TRY(source_finish(corpus->path, &corpus->file, error));
    Syntax syntax = format_syntax(source);
    if (syntax == SYNTAX_JSON_LINES) return open_lines(corpus, error);
    if (syntax != SYNTAX_JSON) return open_single(corpus, error);
    JsonOptions options = {.streamed_keys = ENTRY_LIST_KEYS};
    TRY(json_parse(source, options, &corpus->arena, &corpus->root, error));
    switch (format_of_document(corpus->root)) {
    case FORMAT_MANIFEST: return manifest_open(corpus, error);
    case FORMAT_QUERY_LIST: return query_list_open(corpus, error);
    case FORMAT_WORKLOAD:
        corpus->read = read_whole;
        CorpusItem item = {.position = source->start, .text = *source};
        item.id = path_stem(corpus->path, &corpus->arena);
        return add_described_item(corpus, item, corpus->root, error);
    default:
        if (gather_finds_queries(corpus->path, &corpus->options)) return open_single(corpus, error);
        return fail_at(error, corpus->root->position,
                       "this is no corpus: expected an object with \"workloads\" (a manifest) or "
                       "with \"query_workload\"");
    }
}

/* A bad option is found here, and not once for each workload. */
static bool check_options(const InputOptions *options, Error *error) {
    Workload workload = {0};
    WorkloadReader reader = reader_begin(&workload, options);
    bool sound = reader_read_facts(&reader, error) &&
                 (!options->accuracy_path || accuracy_file_check(options->accuracy_path, error));
    reader_free(&reader);
    workload_free(&workload);
    return sound;
}

Corpus *corpus_open_with(const char *path, const InputOptions *options, Error *error) {
    Corpus *corpus = ALLOCATE(Corpus, 1);
    corpus->path = arena_string(&corpus->arena, path);
    corpus->options = *options;
    corpus->schema = reader_begin(&corpus->schema_workload, &corpus->options);
    bool sound = check_options(options, error) &&
                 (path_is_folder(path) ? folder_open(corpus, error) : open_file(corpus, error));
    corpus->options.is_one_of_many = corpus->items.count > 1;
    if (sound && (corpus->items.count || fail(error, "%s: there are no workloads", path)))
        return corpus;
    corpus_close(corpus);
    return NULL;
}

Corpus *corpus_open(const char *path, Error *error) {
    return corpus_open_with(path, &(InputOptions){0}, error);
}

size_t corpus_count(const Corpus *corpus) { return corpus->items.count; }

const char *corpus_id(const Corpus *corpus, size_t index, Arena *arena) {
    return arena_string(arena, corpus->items.items[index].id);
}

const StringVector *corpus_named_paths(const Corpus *corpus) { return &corpus->named_paths; }

size_t corpus_find(const Corpus *corpus, const char *id) {
    uint32_t index = map_find(&corpus->item_by_id, hash_string(id));
    return index == NO_INDEX ? SIZE_MAX : index;
}

bool corpus_read(const Corpus *corpus, size_t index, Workload *workload, bool *ignore_guarantees,
                 Error *error) {
    CHECK(index < corpus->items.count);
    const CorpusItem *item = &corpus->items.items[index];
    workload->id = arena_string(&workload->arena, item->id);
    *ignore_guarantees = false;
    if (item->fault) return fail(error, "%s", item->fault);
    CorpusReading reading = {.corpus = corpus, .item = item, .workload = workload};
    TRY(corpus->read(&reading, error));
    if (reading.deployment.fault) return fail(error, "%s", reading.deployment.fault);
    deployment_override(&workload->deployment, &reading.deployment.deployment);
    *ignore_guarantees = reading.deployment.ignore_guarantees;
    return true;
}

void corpus_close(Corpus *corpus) {
    if (!corpus) return;
    if (corpus->state) corpus->free_state(corpus->state);
    source_close(&corpus->file);
    VECTOR_FREE(&corpus->items);
    reader_free(&corpus->schema);
    workload_free(&corpus->schema_workload);
    VECTOR_FREE(&corpus->context_files);
    for (uint32_t i = 0; i < corpus->deployments.count; i++)
        tables_free(&corpus->deployments.items[i].tables);
    VECTOR_FREE(&corpus->deployments);
    VECTOR_FREE(&corpus->deployment_names);
    VECTOR_FREE(&corpus->named_paths);
    map_free(&corpus->item_by_id);
    map_free(&corpus->deployment_by_name);
    arena_free(&corpus->arena);
    free(corpus);
}

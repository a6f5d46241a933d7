#include "input/corpus.h"

#include "input/accuracy_file.h"
#include "input/format.h"
#include "input/gather.h"
#include "input/json.h"
#include "input/log/query_log.h"
#include "input/path.h"

#include <ctype.h>

static bool fail_taken(const char *id, Position position, Position first, Error *error) {
    Text other = {0};
    text_add_position(&other, first);
    fail_at(error, position, "the id \"%s\" already belongs to the workload at %s", id,
            text_string(&other));
    text_free(&other);
    return false;
}

bool corpus_add_item(Corpus *corpus, CorpusItem item, Error *error) {
    uint32_t first = map_intern(&corpus->item_by_id, hash_string(item.id), corpus->items.count);
    if (first != corpus->items.count)
        return fail_taken(item.id, item.position, corpus->items.items[first].position, error);
    VECTOR_PUSH(&corpus->items, item);
    return true;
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
static void take_id(Corpus *corpus, CorpusItem *item, const Value *object) {
    const char *id = value_peek_name(object, "id");
    if (id && can_name_a_file(id)) {
        item->id = arena_string(&corpus->arena, id);
    } else if (id) {
        Error fault;
        value_fail(value_get(object, "id"), &fault,
                   "must be usable as a relative path, without \"..\" or control characters");
        item->fault = arena_string(&corpus->arena, fault.message);
    }
}

static bool add_described_item(Corpus *corpus, CorpusItem item, const Value *object, Error *error) {
    take_id(corpus, &item, object);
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

static void describe_text(const Corpus *corpus, const CorpusItem *item, CorpusKey *key) {
    const Source *text = &item->text;
    /* A last line may gain a line break when another is added. Only a failure could tell. */
    size_t length = text->length;
    while (length && strchr("\r\n", text->bytes[length - 1])) length--;
    key_add(&key->content, hash_bytes(text->bytes, length));
    key_add(&key->place, hash_bytes(text->bytes + length, text->length - length));
    if (!corpus->lines.count) key_add_string(&key->content, path_name(corpus->path));
}

static Position line_position(const Corpus *corpus, uint32_t index) {
    return (Position){corpus->file.source.start.file, corpus->lines.items[index].number, 1};
}

static CorpusItem item_at(const Corpus *corpus, size_t index) {
    CHECK(index < corpus_count(corpus));
    if (!corpus->lines.count) return corpus->items.items[index];
    const CorpusLine *line = &corpus->lines.items[index];
    const Source *file = &corpus->file.source;
    Source text = {file->bytes + line->offset, file->length - line->offset,
                   line_position(corpus, (uint32_t)index)};
    const char *newline = memchr(text.bytes, '\n', text.length);
    if (newline) text.length = (size_t)(newline + 1 - text.bytes);
    source_pass(&corpus->file, &text);
    return (CorpusItem){.id = line->id, .position = text.start, .text = text, .fault = line->fault};
}

static int compare_lines(const void *left, const void *right, void *all) {
    const CorpusLine *lines = all;
    int order = strcmp(lines[*(const uint32_t *)left].id, lines[*(const uint32_t *)right].id);
    return order ? order : compare_indexes(left, right);
}

/* Sorting takes a tenth of the memory of a map. */
static bool check_distinct_lines(const Corpus *corpus, Error *error) {
    CorpusLine *lines = corpus->lines.items;
    uint32_t count = corpus->lines.count, *order = ALLOCATE(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) order[i] = i;
    qsort_r(order, count, sizeof *order, compare_lines, lines);
    uint32_t first = 0, repeat = NO_INDEX;
    for (uint32_t i = 1; i < count; i++) {
        if (order[i] > repeat || strcmp(lines[order[i - 1]].id, lines[order[i]].id) != 0) continue;
        first = order[i - 1];
        repeat = order[i];
    }
    free(order);
    return repeat == NO_INDEX || fail_taken(lines[repeat].id, line_position(corpus, repeat),
                                            line_position(corpus, first), error);
}

static bool open_lines(Corpus *corpus, Error *error) {
    corpus->read = read_line;
    corpus->describe = describe_text;
    const Source *file = &corpus->file.source;
    Arena tree = {0};
    JsonOptions options = {.streamed_keys = ENTRY_LIST_KEYS, .last_key = "id"};
    for (Source line = {0}; source_next_line(file, &line);) {
        const Value *start = NULL;
        Error ignored; /* reading the workload will report it */
        if (memmem(line.bytes, line.length, "\"id\"", 4))
            json_parse(&line, options, &tree, &start, &ignored);
        CorpusItem item = {0};
        take_id(corpus, &item, start);
        if (!item.id) item.id = arena_format(&corpus->arena, "line-%u", line.start.line);
        VECTOR_PUSH(&corpus->lines,
                    (CorpusLine){item.id, item.fault, (uint32_t)(line.bytes - file->bytes),
                                 line.start.line});
        source_pass(&corpus->file, &line);
        arena_reset(&tree);
    }
    arena_free(&tree);
    return check_distinct_lines(corpus, error);
}

static bool read_whole(CorpusReading *reading, Error *error) {
    Source source = reading->item->text;
    source.start.file = path_name(source.start.file);
    return gather_document(&source, &reading->corpus->options, reading->workload, error);
}

static bool open_single(Corpus *corpus, Error *error) {
    corpus->read = folder_read_file;
    corpus->describe = folder_describe_file;
    CorpusItem item = {.id = path_stem(corpus->path, &corpus->arena),
                       .position.file = corpus->path};
    return corpus_add_item(corpus, item, error);
}

static bool open_file(Corpus *corpus, Error *error) {
    const Source *source = &corpus->file.source;
    TRY(source_begin(corpus->path, corpus->path, &corpus->file, error));
    if (query_log_is(source->bytes, source->length)) return open_single(corpus, error);
    TRY(source_finish(corpus->path, &corpus->file, error));
    TRY(format_check_is_no_plan(source, error));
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
        corpus->describe = describe_text;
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

static CorpusKey options_key(const Corpus *corpus) {
    CorpusKey key = {0};
    key_add_options(&key, &corpus->options);
    return key;
}

static CorpusKey context_key(const Corpus *corpus) {
    CorpusKey key = {0};
    Arena arena = {0};
    for (uint32_t i = 0; i < corpus->context_files.count; i++) {
        key_add_string(&key.content, corpus->context_files.items[i]);
        key_add_contents(&key, path_inside(corpus->path, corpus->context_files.items[i], &arena));
    }
    arena_free(&arena);
    return key;
}

Corpus *corpus_open(const char *path, const InputOptions *options, Error *error) {
    Corpus *corpus = ALLOCATE(Corpus, 1);
    corpus->path = arena_string(&corpus->arena, path);
    corpus->options = *options;
    corpus->schema = reader_begin(&corpus->schema_workload, &corpus->options);
    bool sound = check_options(options, error) &&
                 (path_is_folder(path) ? folder_open(corpus, error) : open_file(corpus, error));
    corpus->options.is_one_of_many = corpus_count(corpus) > 1;
    if (sound && (corpus_count(corpus) || fail(error, "%s: there are no workloads", path))) {
        corpus->options_key = options_key(corpus);
        corpus->context_key = context_key(corpus);
        return corpus;
    }
    corpus_close(corpus);
    return NULL;
}

size_t corpus_count(const Corpus *corpus) { return corpus->items.count + corpus->lines.count; }

const char *corpus_id(const Corpus *corpus, size_t index) {
    return corpus->lines.count ? corpus->lines.items[index].id : corpus->items.items[index].id;
}

const StringVector *corpus_named_paths(const Corpus *corpus) { return &corpus->named_paths; }

size_t corpus_find(const Corpus *corpus, const char *id) {
    for (uint32_t i = 0; i < corpus->lines.count; i++)
        if (strcmp(corpus->lines.items[i].id, id) == 0) return i;
    uint32_t index = map_find(&corpus->item_by_id, hash_string(id));
    return index == NO_INDEX ? SIZE_MAX : index;
}

bool corpus_read(const Corpus *corpus, size_t index, Workload *workload, bool *ignore_guarantees,
                 Error *error) {
    CorpusItem item = item_at(corpus, index);
    workload->id = arena_string(&workload->arena, item.id);
    *ignore_guarantees = false;
    if (item.fault) return fail(error, "%s", item.fault);
    CorpusReading reading = {.corpus = corpus, .item = &item, .workload = workload};
    TRY(corpus->read(&reading, error));
    if (reading.deployment.fault) return fail(error, "%s", reading.deployment.fault);
    deployment_override(&workload->deployment, &reading.deployment.deployment);
    *ignore_guarantees = reading.deployment.ignore_guarantees;
    return true;
}

bool corpus_keys(const Corpus *corpus, size_t index, bool look_again, Hash keys[KEY_LEVEL_COUNT]) {
    TRY(corpus->describe);
    CorpusItem item = item_at(corpus, index);
    CorpusKey key = look_again ? options_key(corpus) : corpus->options_key;
    if (item.takes_context) {
        CorpusKey context = look_again ? context_key(corpus) : corpus->context_key;
        key_merge(&key, &context);
    }
    key_merge(&key, &corpus->common_key);
    key_add_string(&key.content, item.id);
    key_add_string(&key.content, item.fault);
    key_add_string(&key.place, corpus->path);
    key_add_position(&key.place, item.position);
    corpus->describe(corpus, &item, &key);
    /* Targets by folder are matched against whole paths. */
    if (corpus->options.accuracy_path) key_add(&key.content, key.paths);
    keys[KEY_CONTENT] = key.content;
    keys[KEY_PATHS] = hash_combine(key.content, key.paths);
    keys[KEY_PLACE] = hash_combine(keys[KEY_PATHS], key.place);
    return !key.is_unknown;
}

void corpus_close(Corpus *corpus) {
    if (!corpus) return;
    if (corpus->state) corpus->free_state(corpus->state);
    source_close(&corpus->file);
    VECTOR_FREE(&corpus->items);
    VECTOR_FREE(&corpus->lines);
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

/* A corpus that is a folder: each file with queries is a workload. */
#include "input/corpus.h"

#include "input/format.h"
#include "input/gather.h"
#include "input/path.h"
#include "input/script.h"

static bool read_context_files(const Corpus *corpus, WorkloadReader *reader, Error *error) {
    for (uint32_t i = 0; i < corpus->context_files.count; i++) {
        const char *name = corpus->context_files.items[i];
        InputFile file = {.path = path_inside(corpus->path, name, &reader->workload->arena),
                          .name = name,
                          .relative_path = name};
        TRY(gather_file(reader, file, error));
    }
    return true;
}

bool folder_read_file(CorpusReading *reading, Error *error) {
    const Corpus *corpus = reading->corpus;
    const CorpusItem *item = reading->item;
    const char *path = item->position.file;
    InputFile file = {.path = path,
                      .name = path_name(path),
                      .relative_path = item->relative_path ? item->relative_path : path};
    WorkloadReader reader = reader_begin(reading->workload, &corpus->options);
    bool sound = gather_file(&reader, file, error) &&
                 (!item->takes_context || read_context_files(corpus, &reader, error));
    if (sound && reader_has_sql(&reader)) script_inherit(&reader, &corpus->schema);
    return reader_finish(&reader, sound, path, error);
}

void folder_describe_file(const Corpus *corpus, const CorpusItem *item, CorpusKey *key) {
    key_add_string(&key->content, item->relative_path ? item->relative_path : corpus->path);
    key_add_string(&key->paths, corpus->path);
    key_add_contents(key, item->position.file);
}

/* False if the script has queries or cannot be read: either way it counts as a workload. */
static bool take_as_schema(Corpus *corpus, const char *path, const char *name) {
    SourceFile file;
    Error ignored;
    bool is_schema = source_open(path, name, &file, &ignored) &&
                     !script_has_query(&file.source, &corpus->options);
    if (is_schema) {
        script_read(&corpus->schema, &file.source, name);
        key_add_string(&corpus->common_key.content, name);
        key_add(&corpus->common_key.content, hash_bytes(file.source.bytes, file.source.length));
    }
    source_close(&file);
    return is_schema;
}

static bool add_file(Corpus *corpus, const char *name, Error *error) {
    const char *path = path_inside(corpus->path, name, &corpus->arena);
    CorpusItem item = {.id = path_without_extension(name, &corpus->arena),
                       .position.file = path,
                       .relative_path = name,
                       .takes_context = true};
    if (format_is_script_name(name))
        return take_as_schema(corpus, path, name) || corpus_add_item(corpus, item, error);
    switch (format_of_file(path)) {
    case FORMAT_WORKLOAD: item.takes_context = false; return corpus_add_item(corpus, item, error);
    case FORMAT_CONTEXT:
        if (!gather_is_facts_option(&corpus->options, path))
            VECTOR_PUSH(&corpus->context_files, name);
        return true;
    case FORMAT_OTHER:
        /* api.json and api.yml are often a service's dashboard and its rules. */
        if (corpus_find(corpus, item.id) != SIZE_MAX) item.id = name;
        return !gather_finds_queries(path, &corpus->options) ||
               corpus_add_item(corpus, item, error);
    default: return true;
    }
}

bool folder_open(Corpus *corpus, Error *error) {
    corpus->read = folder_read_file;
    corpus->describe = folder_describe_file;
    StringVector files = {0};
    bool sound =
        path_list_folder(corpus->path, format_is_input_name, &corpus->arena, &files, error);
    for (uint32_t i = 0; sound && i < files.count; i++)
        sound = add_file(corpus, files.items[i], error);
    VECTOR_FREE(&files);
    return sound;
}

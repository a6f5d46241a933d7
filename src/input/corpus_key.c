#include "input/corpus_key.h"

#include "input/format.h"
#include "input/path.h"

#include <errno.h>
#include <sys/stat.h>

void key_add(Hash *key, Hash more) { *key = hash_combine(*key, more); }

void key_add_string(Hash *key, const char *string) {
    key_add(key, string ? hash_string(string) : (Hash){0});
}

void key_add_position(Hash *key, Position position) {
    key_add_string(key, position.file);
    key_add(key, (Hash){position.line, position.column});
}

void key_add_value(Hash *key, const Value *value) {
    key_add(key, value ? map_key(value->kind, value->flaw, value->key_flaw, value->count + 1)
                       : (Hash){0});
    if (!value) return;
    key_add_string(key, value->key);
    key_add_string(key, value->text);
    FOR_EACH_CHILD(child, value) { key_add_value(key, child); }
}

void key_add_layout(Hash *key, const Value *value) {
    if (!value) return;
    key_add(key, map_key(value->position.line, value->position.column, value->key_line,
                         value->key_column));
    key_add_string(key, value->spelling);
    FOR_EACH_CHILD(child, value) { key_add_layout(key, child); }
}

static void add_file(CorpusKey *key, const char *path) {
    struct stat status;
    Hash bytes;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        key->is_unknown = true;
    else
        key_add(&key->content, hash_file(path, &bytes) ? bytes : (Hash){(uint64_t)errno, 0});
}

void key_add_contents(CorpusKey *key, const char *path) {
    if (!path_is_folder(path)) {
        add_file(key, path);
        return;
    }
    Arena arena = {0};
    StringVector names = {0};
    Error ignored; /* reading the workload will report it */
    bool listed = path_list_folder(path, format_is_input_name, &arena, &names, &ignored);
    key_add(&key->content, (Hash){listed, names.count});
    for (uint32_t i = 0; i < names.count; i++) {
        key_add_string(&key->content, names.items[i]);
        add_file(key, path_inside(path, names.items[i], &arena));
    }
    VECTOR_FREE(&names);
    arena_free(&arena);
}

static void add_table(Hash *key, const Table *table) {
    key_add_string(key, table->name);
    key_add(key, (Hash){table->column_count, table->time_column});
    for (uint32_t i = 0; i < table->column_count; i++) {
        key_add_string(key, table->columns[i].name);
        key_add(key, (Hash){table->columns[i].type, table->columns[i].nullable});
    }
}

/* Plans may name these files, so their paths count as content. */
static void add_option_file(CorpusKey *key, const char *path) {
    key_add_string(&key->content, path);
    if (path) key_add_contents(key, path);
}

void key_add_options(CorpusKey *key, const InputOptions *options) {
    key_add(&key->content, HASH_WORDS((uint64_t)options->interval_ms, options->aligned,
                                      options->clickhouse, options->tables.all.count,
                                      options->variables.count, options->facts_paths.count,
                                      options->accuracy_path && options->is_one_of_many));
    for (uint32_t i = 0; i < options->tables.all.count; i++) {
        add_table(&key->content, &options->tables.all.items[i].table);
        key_add_position(&key->content, options->tables.all.items[i].position);
    }
    for (uint32_t i = 0; i < options->variables.count; i++)
        key_add_string(&key->content, options->variables.items[i]);
    for (uint32_t i = 0; i < options->facts_paths.count; i++)
        add_option_file(key, options->facts_paths.items[i]);
    add_option_file(key, options->accuracy_path);
}

void key_merge(CorpusKey *key, const CorpusKey *more) {
    key_add(&key->content, more->content);
    key_add(&key->paths, more->paths);
    key_add(&key->place, more->place);
    key->is_unknown |= more->is_unknown;
}

#include "input/loaded.h"

#include "input/document.h"
#include "input/log/query_log.h"
#include "input/path.h"
#include "workload/columns.h"

static bool parse(const InputFile *file, Loaded *loaded) {
    const Source *source = &loaded->text.source;
    loaded->syntax = format_syntax(source);
    loaded->has_entries = loaded->syntax == SYNTAX_JSON && format_may_list_entries(source);
    if (loaded->has_entries)
        return workload_file_parse(source, &loaded->tree, &loaded->root, &loaded->entries,
                                   &loaded->error);
    bool is_tree = loaded->syntax == SYNTAX_YAML || loaded->syntax == SYNTAX_JSON;
    if (!is_tree ||
        document_parse(source, NULL, loaded->syntax, &loaded->tree, &loaded->root, &loaded->error))
        return true;
    /* A repository has much YAML that is for other programs, and templates of it. */
    loaded->syntax = SYNTAX_OTHER;
    return file->is_in_folder && !format_is_json_name(file->name) &&
           !document_was_meant_for_queries(source);
}

static bool load(const InputFile *file, Loaded *loaded) {
    SourceFile *text = &loaded->text;
    bool is_guess = file->is_in_folder && !format_is_certain_name(file->name);
    loaded->syntax = SYNTAX_NONE;
    if (!source_begin(file->path, file->name, text, &loaded->error))
        return is_guess && !path_is_folder(file->path);
    if (query_log_is(text->source.bytes, text->source.length)) {
        loaded->syntax = SYNTAX_QUERY_LOG;
        return true;
    }
    if (is_guess && !format_starts_like_document(&text->source)) return true;
    TRY(source_finish(file->path, text, &loaded->error));
    /* One in UTF-16 shows only now, and has been read whole. */
    if (!query_log_is(text->source.bytes, MIN(text->source.length, (size_t)LOG_START_BYTES)))
        return parse(file, loaded);
    loaded->syntax = SYNTAX_QUERY_LOG;
    loaded->is_whole = true;
    return true;
}

void load_file(const InputFile *file, Loaded *loaded) { loaded->sound = load(file, loaded); }

void load_bytes(const InputFile *file, const char *bytes, size_t length, Loaded *loaded) {
    loaded->sound =
        source_from_bytes(file->name, bytes, length, &loaded->text.source, &loaded->error) &&
        parse(file, loaded);
}

void unload(Loaded *loaded) {
    entries_free(&loaded->entries);
    source_close(&loaded->text);
    arena_free(&loaded->tree);
}

static void pack_optional(Text *bytes, const char *string) {
    if (string) text_add_bytes(bytes, string, strlen(string) + 1);
}

/* The pointers only say what is there. */
static void pack_value(Text *bytes, const Value *value) {
    PACK(bytes, *value);
    pack_optional(bytes, value->key);
    pack_optional(bytes, value->text);
    pack_optional(bytes, value->spelling);
    FOR_EACH_CHILD(child, value) { pack_value(bytes, child); }
}

static void unpack_optional(Unpacker *from, const char **string) {
    if (!*string) return;
    *string = from->at;
    from->at += strlen(from->at) + 1;
}

static Value *unpack_value(Unpacker *from, const char *file, Arena *arena) {
    Value *value = ARENA_NEW(arena, Value, 1);
    UNPACK(from, *value);
    value->position.file = file;
    unpack_optional(from, &value->key);
    unpack_optional(from, &value->text);
    unpack_optional(from, &value->spelling);
    for (const Value **link = &value->first; *link;) {
        Value *child = unpack_value(from, file, arena);
        *link = child;
        link = &child->next;
    }
    return value;
}

/* A packed query needs an id, and no file can give an empty one. */
static void mark_missing_ids(Workload *entries, bool as_empty) {
    for (uint32_t i = 0; i < entries->queries.count; i++) {
        const char **id = &entries->queries.items[i].id;
        if (!*id || !**id) *id = as_empty ? "" : NULL;
    }
}

typedef struct {
    uint64_t tree_bytes, entry_bytes;
    Syntax syntax;
    uint32_t own_targets;
} Header;

void loaded_pack(Loaded *loaded, Text *bytes) {
    Header header = {.syntax = loaded->syntax, .own_targets = loaded->entries.own_targets.count};
    size_t start = bytes->length;
    PACK(bytes, header);
    if (!loaded->sound || !loaded->root) return;
    pack_value(bytes, loaded->root);
    text_add_bytes(bytes, (const char *)loaded->entries.own_targets.items,
                   header.own_targets * sizeof(uint32_t));
    while (bytes->length % 8) text_add_char(bytes, '\0');
    header.tree_bytes = bytes->length - start - sizeof header;
    mark_missing_ids(&loaded->entries.read, true);
    if (loaded->has_entries) workload_pack(&loaded->entries.read, bytes);
    header.entry_bytes = bytes->length - start - sizeof header - header.tree_bytes;
    memcpy(bytes->bytes + start, &header, sizeof header);
}

void loaded_unpack(const InputFile *file, Unpacker *from, Loaded *loaded) {
    Header header;
    UNPACK(from, header);
    if (!header.tree_bytes) {
        load_file(file, loaded);
        return;
    }
    const char *entries = from->at + header.tree_bytes;
    loaded->sound = true;
    loaded->syntax = header.syntax;
    loaded->root = unpack_value(from, file->name, &loaded->tree);
    for (uint32_t i = 0, query; i < header.own_targets; i++) {
        UNPACK(from, query);
        VECTOR_PUSH(&loaded->entries.own_targets, query);
    }
    loaded->has_entries = header.entry_bytes > 0;
    CHECK(!loaded->has_entries ||
          workload_unpack(entries, header.entry_bytes, &loaded->entries.read, &loaded->error));
    mark_missing_ids(&loaded->entries.read, false);
    from->at = entries + header.entry_bytes;
}

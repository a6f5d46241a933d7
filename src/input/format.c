#include "input/format.h"

#include "input/json.h"
#include "input/path.h"

#include <ctype.h>
#include <string.h>

enum { SNIFFED_BYTES = 4096, MOST_SLIPS = 3 };

static bool has_extension(const char *path, const char *extension) {
    return strcasecmp(path_extension(path), extension) == 0;
}

static bool is_json_lines_name(const char *name) {
    return has_extension(name, ".jsonl") || has_extension(name, ".ndjson");
}

bool format_is_script_name(const char *name) { return has_extension(name, ".sql"); }

bool format_is_input_name(const char *name) {
    return has_extension(name, ".json") || is_json_lines_name(name) || format_is_script_name(name);
}

Syntax format_syntax(const Source *source) {
    if (format_is_script_name(source->start.file)) return SYNTAX_SQL;
    if (is_json_lines_name(source->start.file)) return SYNTAX_JSON_LINES;
    if (has_extension(source->start.file, ".json")) return SYNTAX_JSON;
    /* A pipe has no extension, but in one JSON document no "{" can follow a "}". */
    Source line = {0};
    if (!source_next_line(source, &line)) return SYNTAX_JSON;
    const char *last = line.bytes + line.length - 1;
    while (isspace((unsigned char)*last)) last--;
    bool repeats = *last == '}' && source_next_line(source, &line) && line.bytes[0] == '{';
    return repeats ? SYNTAX_JSON_LINES : SYNTAX_JSON;
}

Format format_of_document(const Value *root) {
    if (root->kind != VALUE_OBJECT) return FORMAT_OTHER;
    const Value *queries = value_get(root, "query_workload");
    if (value_get(queries, "repeating_query") && value_get(root, "queries"))
        return FORMAT_QUERY_LIST;
    bool has_context = false, has_other = false;
    FOR_EACH_CHILD(member, root) {
        if (names_distance(member->key, "query_workload") <= MOST_SLIPS ||
            names_find(ENTRY_LIST_KEYS, member->key) != SIZE_MAX)
            return FORMAT_WORKLOAD;
        bool is_context = names_find(NAMES(CONTEXT_KEYS), member->key) != SIZE_MAX;
        has_context |= is_context;
        has_other |= !is_context && strcmp(member->key, "id") != 0;
    }
    if (has_other && value_get(root, "data_workload")) return FORMAT_WORKLOAD;
    bool lists_workloads = value_get(root, "workloads") || value_get(root, "deployments");
    return lists_workloads ? FORMAT_MANIFEST : has_context ? FORMAT_CONTEXT : FORMAT_OTHER;
}

Format format_of_file(const char *path) {
    char start[SNIFFED_BYTES + 1];
    start[source_read_start(path, start, SNIFFED_BYTES)] = '\0';
    if (strstr(start, "\"query_workload\"") && strstr(start, "\"repeating_queries\""))
        return FORMAT_WORKLOAD;

    SourceFile file;
    Arena tree = {0};
    const Value *root;
    Error ignored; /* reading it as a workload will report the same */
    JsonOptions options = {.streamed_keys = ENTRY_LIST_KEYS};
    bool sound = source_open(path, path, &file, &ignored) &&
                 json_parse(&file.source, options, &tree, &root, &ignored);
    Format format = sound ? format_of_document(root) : FORMAT_WORKLOAD;
    arena_free(&tree);
    source_close(&file);
    return format;
}

#include "input/format.h"

#include "input/dashboard/dashboard.h"
#include "input/json.h"
#include "input/path.h"

#include <ctype.h>
#include <string.h>

enum { SNIFFED_BYTES = 4096, PLAN_START_BYTES = 64, MOST_SLIPS = 3 };

static bool has_extension(const char *path, Names extensions) {
    for (size_t i = 0; i < extensions.count; i++)
        if (strcasecmp(path_extension(path), extensions.items[i]) == 0) return true;
    return false;
}

static bool is_json_lines_name(const char *name) {
    return has_extension(name, NAMES(".jsonl", ".ndjson"));
}

bool format_is_script_name(const char *name) { return has_extension(name, NAMES(".sql")); }
bool format_is_json_name(const char *name) { return has_extension(name, NAMES(".json")); }

bool format_is_rules_name(const char *name) {
    return has_extension(name, NAMES(".rules", ".rule", ".alerts"));
}

bool format_is_document_name(const char *name) {
    return has_extension(name, NAMES(".json", ".yml", ".yaml")) || format_is_rules_name(name);
}

bool format_is_certain_name(const char *name) {
    return format_is_document_name(name) || is_json_lines_name(name) || format_is_script_name(name);
}

/* Such as query.log.1 and query.log-20270101. Packed logs start like no log. */
static bool is_log_name(const char *name) {
    const char *log = strstr(path_name(name), ".log");
    return log && !isalpha((unsigned char)log[strlen(".log")]);
}

bool format_is_input_name(const char *name) {
    return format_is_certain_name(name) || is_log_name(name) ||
           has_extension(name, NAMES("", ".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl",
                                     ".template"));
}

/* Past any white space; NUL at the end. */
static char next_visible(const Source *source, size_t *offset) {
    while (*offset < source->length && isspace((unsigned char)source->bytes[*offset])) ++*offset;
    return (char)(*offset < source->length ? source->bytes[(*offset)++] : '\0');
}

Syntax format_of_text(const Source *source) {
    size_t offset = 0;
    char first = next_visible(source, &offset), second = next_visible(source, &offset);
    bool is_json = first == '{' ? second == '"' || second == '}' : first == '[' || !first;
    if (first == '[' && second == '{') is_json = next_visible(source, &offset) == '"';
    return is_json ? SYNTAX_JSON : SYNTAX_YAML;
}

bool format_starts_like_document(const Source *start) {
    size_t offset = bytes_start_with(start->bytes, start->length, BYTE_ORDER_MARK)
                        ? strlen(BYTE_ORDER_MARK)
                        : 0;
    Source text = {.bytes = start->bytes + offset, .length = start->length - offset};
    if (is_log_name(start->start.file) || bytes_start_with(text.bytes, text.length, "#!"))
        return false;
    char first = next_visible(start, &offset), second = next_visible(start, &offset);
    if (first == '{' && second == '"') return true;
    for (Source line = {0}; source_next_line(&text, &line);)
        if (bytes_start_with(line.bytes, line.length, "groups:") ||
            bytes_start_with(line.bytes, line.length, "apiVersion:"))
            return true;
    return false;
}

bool format_may_list_entries(const Source *source) {
    return source_contains_any(source, ENTRY_LIST_KEYS);
}

bool format_starts_like_plan(const Source *source) {
    Source start = {source->bytes, .length = MIN(source->length, PLAN_START_BYTES)};
    return source_contains_any(&start, NAMES("\"sketchplan-plan/1\"")) && *start.bytes != '[';
}

bool format_check_is_no_plan(const Source *source, Error *error) {
    return !format_starts_like_plan(source) ||
           fail(error, "%s holds plans, and no workloads; to use a run, name its folder",
                source->start.file);
}

bool format_is_for_monitoring(const Value *root) {
    return value_get(root, "groups") || value_get(root, "apiVersion") || dashboard_is(root);
}

Syntax format_syntax(const Source *source) {
    const char *name = source->start.file;
    if (format_is_script_name(name)) return SYNTAX_SQL;
    if (is_json_lines_name(name)) return SYNTAX_JSON_LINES;
    if (format_is_json_name(name)) return SYNTAX_JSON;
    if (format_is_document_name(name) || format_of_text(source) == SYNTAX_YAML) return SYNTAX_YAML;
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
    if (format_starts_like_plan(&(Source){start, .length = strlen(start)})) return FORMAT_PLAN;
    if (strstr(start, "\"query_workload\"") && strstr(start, "\"repeating_queries\""))
        return FORMAT_WORKLOAD;

    if (!format_is_json_name(path)) return FORMAT_OTHER;
    SourceFile file;
    Arena tree = {0};
    const Value *root;
    Error ignored; /* reading it as a workload will report the same */
    JsonOptions options = {.streamed_keys = ENTRY_LIST_KEYS};
    bool sound = source_open(path, path, &file, &ignored) &&
                 json_parse(&file.source, options, &tree, &root, &ignored);
    Format format = sound ? format_of_document(root) : FORMAT_OTHER;
    arena_free(&tree);
    source_close(&file);
    return format;
}

#include "input/accuracy_file.h"

#include "input/document.h"
#include "input/entry.h"
#include "input/query_sources.h"

#include <fnmatch.h>

/* In order of precedence, lowest first. */
typedef enum { BY_FOLDER, BY_METRIC, BY_NAME, SELECTOR_COUNT } Selector;

#define SELECTOR_KEYS "folder", "metric", "name"

typedef struct {
    const Value *patterns[SELECTOR_COUNT]; /* each a string, a list of them, or NULL */
    unsigned precedence;
    Target target;
    Position position;
    bool has_matched;
} Entry;

typedef struct {
    Arena tree;
    VECTOR(Entry) entries;
    bool selects_metrics;
} AccuracyFile;

static bool check_patterns(const Value *patterns, Error *error) {
    if (!patterns) return true;
    const char *checked;
    if (patterns->kind != VALUE_LIST)
        return patterns->kind == VALUE_NUMBER || value_name(patterns, &checked, error);
    FOR_EACH_CHILD(pattern, patterns) { TRY(check_patterns(pattern, error)); }
    return true;
}

static bool read_entry(AccuracyFile *file, const Value *value, Error *error) {
    Names selectors = NAMES(SELECTOR_KEYS);
    TRY(value_check_object(value, NAMES("max_error"), NAMES(SELECTOR_KEYS, OPTIONAL_TARGET_KEYS),
                           error));
    /* Elsewhere null is absent, but here that would widen the entry to every query. */
    FOR_EACH_CHILD(member, value) {
        if (names_find(selectors, member->key) != SIZE_MAX) TRY(check_patterns(member, error));
    }
    Entry entry = {.position = value->position};
    for (Selector selector = 0; selector < SELECTOR_COUNT; selector++) {
        entry.patterns[selector] = value_get(value, selectors.items[selector]);
        if (entry.patterns[selector]) entry.precedence |= 1U << selector;
    }
    file->selects_metrics |= entry.patterns[BY_METRIC] != NULL;
    TRY(target_read(value, &entry.target, error));
    VECTOR_PUSH(&file->entries, entry);
    return true;
}

static bool read_document(AccuracyFile *file, const Value *root, Error *error) {
    if (root->kind == VALUE_NULL) return true;
    if (root->kind != VALUE_LIST) {
        TRY(value_check_object(root, NO_NAMES, NAMES("targets"), error));
        root = value_get(root, "targets");
        TRY(value_check_kind(root, VALUE_LIST, error));
    }
    FOR_EACH_CHILD(entry, root) { TRY(read_entry(file, entry, error)); }
    return true;
}

static bool read_source(AccuracyFile *file, const Source *source, Error *error) {
    Syntax syntax = format_syntax(source) == SYNTAX_JSON ? SYNTAX_JSON : SYNTAX_YAML;
    const Value *root;
    TRY(document_parse(source, NULL, syntax, &file->tree, &root, error));
    if (syntax == SYNTAX_JSON) return read_document(file, root, error);
    FOR_EACH_CHILD(document, root) { TRY(read_document(file, document, error)); }
    return true;
}

static bool read_file(AccuracyFile *file, const char *path, Error *error) {
    SourceFile text;
    bool sound = source_open(path, path, &text, error) && read_source(file, &text.source, error);
    source_close(&text);
    return sound;
}

static void free_file(AccuracyFile *file) {
    VECTOR_FREE(&file->entries);
    arena_free(&file->tree);
}

bool accuracy_file_check(const char *path, Error *error) {
    AccuracyFile file = {0};
    bool sound = read_file(&file, path, error);
    free_file(&file);
    return sound;
}

static const char *without_leading_dot(const char *path) {
    while (strncmp(path, "./", 2) == 0) path += 2;
    return path;
}

static bool is_in_folder(const char *pattern, const char *path) {
    pattern = without_leading_dot(pattern);
    size_t length = strlen(pattern);
    while (length && pattern[length - 1] == '/') length--;
    if (strspn(pattern, "./") == strlen(pattern) && length <= 1) return true;
    Text folder = {0};
    text_add_bytes(&folder, pattern, length);
    bool is_inside = fnmatch(text_string(&folder), without_leading_dot(path), FNM_LEADING_DIR) == 0;
    text_free(&folder);
    return is_inside;
}

static bool matches(const Value *patterns, Selector selector, const char *subject) {
    if (!patterns) return true;
    if (!subject) return false;
    FOR_EACH_CHILD(pattern, patterns) {
        if (matches(pattern, selector, subject)) return true;
    }
    if (!patterns->text) return false;
    if (selector == BY_FOLDER) return is_in_folder(patterns->text, subject);
    /* Titles such as "Latency [p99]" are no patterns. */
    return strcmp(patterns->text, subject) == 0 || fnmatch(patterns->text, subject, 0) == 0;
}

/* `metric` is NULL if the query reads none, or if no entry asks. */
static Target target_for(AccuracyFile *file, const InputFile *input, const Query *query,
                         const char *metric) {
    const Entry *best = NULL;
    for (uint32_t i = 0; i < file->entries.count; i++) {
        Entry *entry = &file->entries.items[i];
        const Value *folder = entry->patterns[BY_FOLDER], *name = entry->patterns[BY_NAME];
        if (!matches(entry->patterns[BY_METRIC], BY_METRIC, metric) ||
            !(matches(name, BY_NAME, query->name) || matches(name, BY_NAME, query->id)) ||
            !(matches(folder, BY_FOLDER, input ? input->relative_path : NULL) ||
              matches(folder, BY_FOLDER, input ? input->path : NULL)))
            continue;
        entry->has_matched = true;
        if (!best || entry->precedence >= best->precedence) best = entry;
    }
    return best ? best->target : (Target){0};
}

/* A target that meets both. Errors in different metrics cannot be compared, so only the exact
 * answer meets those. */
static Target stricter(Target a, Target b) {
    if (!a.error || !b.error || (a.metric && b.metric && a.metric != b.metric)) return (Target){0};
    a.metric = a.metric ? a.metric : b.metric;
    a.error = MIN(a.error, b.error);
    if (a.any_failure_probability ||
        (!b.any_failure_probability && b.failure_probability < a.failure_probability)) {
        a.failure_probability = b.failure_probability;
        a.any_failure_probability = b.any_failure_probability;
    }
    if (a.scope != b.scope) a.scope = SCOPE_WHOLE_RESULT;
    a.group_share = a.scope == SCOPE_LARGE_GROUPS ? MIN(a.group_share, b.group_share) : 0;
    return a;
}

static Target target_of_query(AccuracyFile *file, const Workload *workload, const InputFile *input,
                              const Query *query) {
    Arena arena = {0};
    StringVector metrics = {0};
    if (file->selects_metrics) query_list_sources(workload, query, &arena, &metrics);
    Target target = target_for(file, input, query, metrics.count ? metrics.items[0] : NULL);
    for (uint32_t i = 1; i < metrics.count; i++)
        target = stricter(target, target_for(file, input, query, metrics.items[i]));
    VECTOR_FREE(&metrics);
    arena_free(&arena);
    return target;
}

static void set_targets(AccuracyFile *file, WorkloadReader *reader) {
    Workload *workload = reader->workload;
    bool *is_stated = ALLOCATE(bool, workload->queries.count);
    for (uint32_t i = 0; i < reader->own_targets.count; i++)
        is_stated[reader->own_targets.items[i]] = true;
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        if (query->status == QUERY_PLANNED && !is_stated[i])
            query->target = target_of_query(file, workload, reader_file_of(reader, query), query);
    }
    free(is_stated);
}

static Error unmatched_warning(const Entry *entry) {
    Error warning;
    fail_at(&warning, entry->position,
            "this target has no effect: it matches no query that lacks one");
    return warning;
}

bool accuracy_file_apply(WorkloadReader *reader, const char *path, Error *error) {
    AccuracyFile file = {0};
    bool sound = read_file(&file, path, error);
    if (sound) set_targets(&file, reader);
    for (uint32_t i = 0; sound && i < file.entries.count; i++) {
        if (file.entries.items[i].has_matched) {
            VECTOR_PUSH(&reader->workload->matched_targets, i);
        } else if (!reader->options->is_one_of_many) {
            Error warning = unmatched_warning(&file.entries.items[i]);
            reader_warn(reader, &warning);
        }
    }
    free_file(&file);
    return sound;
}

void input_warn_of_unmatched_targets(const char *path, const Map *matched, Text *text) {
    AccuracyFile file = {0};
    bool sound = read_file(&file, path, &(Error){0});
    for (uint32_t i = 0; sound && i < file.entries.count; i++) {
        if (map_find(matched, map_key(i, 0, 0, 0)) != NO_INDEX) continue;
        Error warning = unmatched_warning(&file.entries.items[i]);
        text_format(text, "warning: %s\n", warning.message);
    }
    free_file(&file);
}

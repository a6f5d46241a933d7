#include "input/search.h"

#include "input/dashboard/dashboard.h"
#include "input/document.h"
#include "input/path.h"
#include "input/rules/query_groups.h"
#include "input/rules/rules.h"

/* Of files inside the strings of other files. */
enum { DEEPEST_EMBEDDING = 3 };

typedef struct {
    WorkloadReader *reader;
    RuleReader rules;
    uint32_t embedding;
} Search;

static void search_value(Search *search, const Value *value, const Value *parent);

static bool has_key(const Value *value, Names keys) {
    return value && value->key && names_find(keys, value->key) != SIZE_MAX;
}

/* In a ConfigMap the key is a file's name. Grafana's operator and chart call it "json". */
static bool is_embedded_file(const Value *string, const Value *parent) {
    if (!string->key || string->is_item) return false;
    if (format_is_document_name(string->key) || has_key(string, NAMES("json"))) return true;
    return has_key(parent, NAMES("data", "stringData")) && !*path_extension(string->key);
}

static void search_embedded_file(Search *search, const Value *string) {
    Source source = {string->text, strlen(string->text), value_text_position(string)};
    Syntax syntax = format_of_text(&source);
    Arena tree = {0};
    const Value *root;
    Error error;
    search->embedding++;
    if (document_parse(&source, string->spelling, syntax, &tree, &root, &error))
        search_value(search, root, NULL);
    else if (document_was_meant_for_queries(&source))
        reader_note_unread(search->reader, &error);
    search->embedding--;
    arena_free(&tree);
}

static bool lists_rule_groups(const Value *list) {
    FOR_EACH_CHILD(item, list) {
        if (rule_group_is(item)) return true;
    }
    return false;
}

static void search_object(Search *search, const Value *object) {
    if (dashboard_is(object)) {
        uint32_t count = search->reader->workload->queries.count;
        dashboard_read(search->reader, object);
        if (search->reader->workload->queries.count > count) return;
    }
    rules_note_manifest(&search->rules, object);
    /* What stands beside "groups" is there for its anchors, and "metadata" may hold a copy of the
     * whole manifest. */
    bool is_rule_file = lists_rule_groups(value_get(object, "groups"));
    FOR_EACH_CHILD(member, object) {
        if (is_rule_file ? has_key(member, NAMES("groups")) : !has_key(member, NAMES("metadata")))
            search_value(search, member, object);
    }
}

static void search_value(Search *search, const Value *value, const Value *parent) {
    if (value->kind == VALUE_STRING) {
        if (search->embedding < DEEPEST_EMBEDDING && is_embedded_file(value, parent))
            search_embedded_file(search, value);
    } else if (value->kind == VALUE_LIST) {
        FOR_EACH_CHILD(item, value) { search_value(search, item, value); }
    } else if (rule_group_is(value)) {
        rules_read_group(&search->rules, value);
    } else if (rule_is(value)) {
        rules_read_loose_rule(&search->rules, value);
    } else if (query_groups_are_in(value)) {
        query_groups_read(search->reader, value);
    } else if (value->kind == VALUE_OBJECT) {
        search_object(search, value);
    }
}

void search_for_queries(WorkloadReader *reader, const Value *root) {
    Search search = {.reader = reader, .rules = {.whole = reader}};
    search_value(&search, root, NULL);
    rules_finish(&search.rules);
}

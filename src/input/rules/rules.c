#include "input/rules/rules.h"

#include "input/document.h"
#include "input/entry.h"
#include "input/path.h"
#include "input/rules/group_schedule.h"

typedef struct {
    const char *name;
    Schedule schedule;
    const char *language; /* vmalert's name for it, or NULL */
    const Error *fault;
    const Value *value; /* NULL for the rules outside any group */
} Group;

/* YAML takes `expr: 1` and `alert: 404` for numbers, but Prometheus reads their text. */
static const char *scalar_text(const Value *object, const char *key) {
    const Value *member = value_get(object, key);
    return member && member->text && *member->text ? member->text : NULL;
}

/* As /api/v1/rules lists it. */
static bool is_listed_rule(const Value *rule) {
    const char *type = value_peek_name(rule, "type");
    return type && names_find(NAMES("alerting", "recording"), type) != SIZE_MAX &&
           value_get(rule, "query");
}

static bool is_grafana_rule(const Value *rule) {
    const Value *data = value_get(rule, "data");
    return data && value_get(data->first, "model") && value_get(rule, "title");
}

static const char *name_of(const Value *rule) {
    if (is_listed_rule(rule)) return scalar_text(rule, "name");
    if (is_grafana_rule(rule)) return scalar_text(rule, "title");
    return scalar_text(rule, "record") ? scalar_text(rule, "record") : scalar_text(rule, "alert");
}

bool rule_is(const Value *value) { return value_get(value, "expr") && name_of(value); }

bool rule_group_is(const Value *value) {
    const Value *rules = value_get(value, "rules");
    if (!rules || rules->kind != VALUE_LIST) return rule_is(rules);
    /* Firewalls and DNS zones have "rules" too, so elsewhere half a rule is no proof. */
    bool is_in_groups = value->key && strcmp(value->key, "groups") == 0;
    FOR_EACH_CHILD(rule, rules) {
        if (rule_is(rule) || is_listed_rule(rule) || is_grafana_rule(rule) ||
            (is_in_groups && (name_of(rule) || value_get(rule, "expr"))))
            return true;
    }
    return false;
}

static bool check_rule(const Value *rule, const Value *text, Error *error) {
    TRY(value_check_once(rule, NAMES("alert", "record", "expr"), error));
    if (!name_of(rule)) return fail_at(error, rule->position, "needs \"alert\" or \"record\"");
    if (scalar_text(rule, "alert") && scalar_text(rule, "record"))
        return fail_at(error, rule->position, "has both \"alert\" and \"record\"");
    if (!text) return fail_at(error, rule->position, "lacks the key \"expr\"");
    const char *checked;
    return text->kind == VALUE_NUMBER || value_name(text, &checked, error);
}

/* Names the rule after the place that starts the message. */
static void reject(Query *query, const Error *cause, Arena *arena) {
    const char *message = cause->message;
    size_t place = strnlen(message, strlen(query->origin.file));
    place += strspn(message + place, ":0123456789");
    Error named;
    fail(&named, "%.*s %s:%s", (int)place, message, query->name ? query->name : "a rule",
         message + place);
    query_reject(query, &named, arena);
}

static uint64_t distinction_of(const Group *group, const Value *rule) {
    uint64_t sum = hash_string(group->name).low; /* a sum, since labels have no order */
    FOR_EACH_CHILD(label, value_get(rule, "labels")) {
        if (label->text) sum += hash_combine(hash_string(label->key), hash_string(label->text)).low;
    }
    return sum;
}

static void show_rule(const WorkloadReader *reader, const Group *group, const Value *rule) {
    const InputOptions *options = reader->options;
    if (!options->see_rule) return;
    const InputFile *file = &VECTOR_LAST(&reader->files);
    options->see_rule(
        options->viewer,
        (SeenRule){rule, group->value, is_listed_rule(rule), group->schedule,
                   reader->workload->queries.count - 1, file->path,
                   file->is_called_by_path ? file->relative_path : path_name(file->path)});
}

/* Labels may overwrite a result's own, and over a limit nothing is written. */
static bool changes_results(const Value *rule_or_group) {
    const Value *labels = value_get(rule_or_group, "labels");
    const char *limit = scalar_text(rule_or_group, "limit");
    return (labels && labels->first) || (limit && strcmp(limit, "0") != 0);
}

static void read_rule(RuleReader *reader, const Group *group, const Value *rule) {
    Workload *workload = reader->whole->workload;
    Arena *arena = &workload->arena;
    bool is_listed = is_listed_rule(rule);
    const char *name = name_of(rule), *type = value_peek_name(rule, "type");
    const char *language = type && !is_listed ? type : group->language;
    Query query = {.name = name ? arena_string(arena, name) : NULL,
                   .text = "",
                   .origin = rule->position,
                   .group_name = arena_string(arena, group->name),
                   .schedule = group->schedule};
    if (scalar_text(rule, "record") || (type && strcmp(type, "recording") == 0))
        query.recorded_as = query.name;
    query.is_recorded_as_is =
        query.recorded_as && !changes_results(rule) && !changes_results(group->value);
    const Value *text = value_get(rule, is_listed ? "query" : "expr");
    if (text && text->text) query_take_text(&query, text, arena);

    size_t offset;
    RuleNote note = {workload->queries.count, distinction_of(group, rule),
                     expression_kind(query.text, &offset)};
    Error error;
    if (is_grafana_rule(rule)) {
        query_skip(&query, "rules that Grafana manages are not planned");
    } else if (language && names_find(NAMES("graphite", "vlogs"), language) != SIZE_MAX) {
        query_skip(&query, arena_format(arena, "rules of type \"%s\" are not planned", language));
    } else if (note.kind == EXPRESSION_TEMPLATE) {
        fail_at(&error, input_locate(&query, offset), TEMPLATE_CAUSE);
        reject(&query, &error, arena);
    } else if (!check_rule(rule, text, &error)) {
        reject(&query, &error, arena);
    } else if (group->fault) {
        reject(&query, group->fault, arena);
    }
    reader->is_for_loki |= note.kind == EXPRESSION_LOGQL && query.status == QUERY_PLANNED;
    VECTOR_PUSH(&reader->notes, note);
    VECTOR_PUSH(&workload->queries, query);
    show_rule(reader->whole, group, rule);
}

void rules_read_group(RuleReader *reader, const Value *value) {
    const char *name = scalar_text(value, "name");
    Group group = {
        .name = name ? name : "", .language = value_peek_name(value, "type"), .value = value};
    Error fault;
    if (!value_check_once(value, NAMES("name", "rules"), &fault) ||
        !group_schedule_read(value, reader->whole->options, &group.schedule, &fault))
        group.fault = &fault;
    group.schedule.cohort = reader_new_cohort(reader->whole, group.name);
    FOR_EACH_CHILD(rules, value) {
        if (strcmp(rules->key, "rules") != 0) continue;
        if (rules->kind == VALUE_OBJECT) {
            read_rule(reader, &group, rules);
            continue;
        }
        FOR_EACH_CHILD(rule, rules) {
            if (rule->kind != VALUE_NULL) read_rule(reader, &group, rule);
        }
    }
}

void rules_read_loose_rule(RuleReader *reader, const Value *rule) {
    if (!reader->loose_cohort) reader->loose_cohort = reader_new_cohort(reader->whole, "");
    Group group = {.name = "", .schedule = input_default_schedule(reader->whole->options)};
    group.schedule.cohort = reader->loose_cohort;
    read_rule(reader, &group, rule);
}

void rules_note_manifest(RuleReader *reader, const Value *object) {
    const char *version = value_peek_name(object, "apiVersion");
    if (!version) return;
    reader->is_for_loki |=
        strstr(version, "loki.grafana.com/") ||
        value_get(value_get(value_get(object, "metadata"), "labels"), "loki_rule");
}

static const char *label_of(const Query *query) { return query->name ? query->name : "unnamed"; }

/* An id depends only on the rule and on whether its file has another of that name. */
static void assign_ids(RuleReader *reader) {
    Workload *workload = reader->whole->workload;
    bool *repeats = ALLOCATE(bool, reader->notes.count);
    Map first_by_name = {0};
    for (uint32_t i = 0; i < reader->notes.count; i++) {
        const Query *query = &workload->queries.items[reader->notes.items[i].query];
        uint32_t first = map_intern(&first_by_name, hash_string(label_of(query)), i);
        if (first != i) repeats[first] = repeats[i] = true;
    }
    Text id = {0};
    for (uint32_t i = 0; i < reader->notes.count; i++) {
        const RuleNote *note = &reader->notes.items[i];
        Query *query = &workload->queries.items[note->query];
        text_clear(&id);
        text_format(&id, "%s/%s", reader_file_label(reader->whole), label_of(query));
        if (repeats[i]) text_format(&id, "-%06x", (unsigned)(note->distinction & 0xFFFFFF));
        query->id = reader_new_id(reader->whole, text_string(&id));
    }
    text_free(&id);
    map_free(&first_by_name);
    free(repeats);
}

void rules_finish(RuleReader *reader) {
    assign_ids(reader);
    for (uint32_t i = 0; reader->is_for_loki && i < reader->notes.count; i++) {
        const RuleNote *note = &reader->notes.items[i];
        if (note->kind == EXPRESSION_LOGQL || note->kind == EXPRESSION_EITHER)
            query_skip(&reader->whole->workload->queries.items[note->query],
                       "it is a Loki rule, and LogQL is not planned");
    }
    VECTOR_FREE(&reader->notes);
}

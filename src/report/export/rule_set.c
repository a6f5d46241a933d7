#include "report/export/rule_set.h"

#include "input/path.h"
#include "input/rules/group_schedule.h"

const char *rule_label(RuleLabels labels, const char *name) {
    for (uint32_t i = 0; i < labels.count; i++)
        if (strcmp(labels.items[i].name, name) == 0) return labels.items[i].value;
    return NULL;
}

/* ---- Copies that outlast their file's tree ---- */

typedef struct {
    Value *value, *last;
} Parent;

static Parent new_parent(RuleSet *set, ValueKind kind) {
    Value *value = ARENA_NEW(&set->arena, Value, 1);
    value->kind = kind;
    return (Parent){value, NULL};
}

static void adopt(Parent *parent, const char *key, Value *child) {
    child->key = key;
    *(parent->last ? &parent->last->next : &parent->value->first) = child;
    parent->last = child;
}

/* The member `hollow`, if one is named, is copied without what it holds. */
static Value *copy_value(RuleSet *set, const Value *model, const char *hollow) {
    Parent copy = new_parent(set, model->kind);
    copy.value->position = model->position;
    copy.value->is_quoted = model->is_quoted;
    if (model->text) copy.value->text = arena_string(&set->arena, model->text);
    copy.value->flaw = model->flaw ? model->flaw : model->key_flaw;
    if (copy.value->flaw && !set->flawed) set->flawed = copy.value;
    FOR_EACH_CHILD(child, model) {
        const char *key = model->kind == VALUE_OBJECT ? arena_string(&set->arena, child->key) : "";
        if (!hollow || strcmp(key, hollow) != 0)
            adopt(&copy, key, copy_value(set, child, NULL));
        else if (!value_get(copy.value, hollow))
            adopt(&copy, key, new_parent(set, VALUE_LIST).value);
    }
    return copy.value;
}

static void add_string(RuleSet *set, Parent *object, const char *key, const char *text) {
    Value *member = new_parent(set, VALUE_STRING).value;
    member->text = arena_string(&set->arena, text);
    adopt(object, key, member);
}

/* ---- From what /api/v1/rules lists, which names things otherwise and adds their state ---- */

static void take_member(RuleSet *set, Parent *object, const char *key, const Value *member) {
    if (member && (member->text || member->first))
        adopt(object, key, copy_value(set, member, NULL));
}

static void take_seconds(RuleSet *set, Parent *object, const char *key, const Value *seconds) {
    int64_t milliseconds = 0;
    Error unused;
    if (!value_seconds_or_duration(seconds, false, &milliseconds, &unused))
        take_member(set, object, key, seconds);
    if (!milliseconds) return;
    Text text = {0};
    text_add_duration(&text, milliseconds);
    add_string(set, object, key, text_string(&text));
    text_free(&text);
}

static const Value *rule_from_listing(RuleSet *set, const Value *listed, bool records) {
    Parent rule = new_parent(set, VALUE_OBJECT);
    take_member(set, &rule, records ? "record" : "alert", value_get(listed, "name"));
    take_member(set, &rule, "expr", value_get(listed, "query"));
    take_seconds(set, &rule, "for", value_get(listed, "duration"));
    take_seconds(set, &rule, "keep_firing_for", value_get(listed, "keepFiringFor"));
    take_member(set, &rule, "labels", value_get(listed, "labels"));
    take_member(set, &rule, "annotations", value_get(listed, "annotations"));
    return rule.value;
}

/* ---- Groups and rules ---- */

static const Value *settings_of(RuleSet *set, SeenRule seen, const char *name) {
    if (seen.group && !seen.is_listed) return copy_value(set, seen.group, "rules");
    Parent group = new_parent(set, VALUE_OBJECT);
    add_string(set, &group, "name", name);
    take_seconds(set, &group, "interval", value_get(seen.group, "interval"));
    const Value *limit = value_get(seen.group, "limit");
    if (limit && limit->text && strcmp(limit->text, "0") != 0)
        take_member(set, &group, "limit", limit);
    adopt(&group, "rules", new_parent(set, VALUE_LIST).value);
    return group.value;
}

static RuleLabels labels_over(RuleSet *set, const Value *owner, RuleLabels inherited) {
    const Value *stated = value_get(owner, "labels");
    if (!stated) return inherited;
    uint32_t most = inherited.count;
    FOR_EACH_CHILD(label, stated) { most++; }
    RuleLabel *items = ARENA_NEW(&set->arena, RuleLabel, most);
    uint32_t count = 0;
    FOR_EACH_CHILD(label, stated) {
        items[count++] =
            (RuleLabel){label->key, label->text && label->kind != VALUE_NULL ? label->text : ""};
    }
    RuleLabels own = {items, count};
    for (uint32_t i = 0; i < inherited.count; i++)
        if (!rule_label(own, inherited.items[i].name)) items[count++] = inherited.items[i];
    return (RuleLabels){items, count};
}

static void add_group(RuleSet *set, SeenRule seen, const char *name) {
    RuleGroup group = {.path = seen.path, .file_name = seen.name, .schedule = seen.schedule};
    group.name = *name ? name : path_without_extension(path_name(seen.name), &set->arena);
    group.settings = settings_of(set, seen, group.name);
    group.labels = labels_over(set, group.settings, (RuleLabels){0});
    const Value *limit = value_get(group.settings, "limit");
    group.has_limit = limit && !(limit->text && strcmp(limit->text, "0") == 0);
    Names known = NAMES("name", "interval", "query_offset", "limit", "labels", "rules", THANOS_KEY);
    group.has_thanos_key = value_get(group.settings, THANOS_KEY);
    FOR_EACH_CHILD(member, group.settings) {
        if (names_find(known, member->key) == SIZE_MAX) group.foreign_key = member->key;
    }
    VECTOR_PUSH(&set->groups, group);
}

static void add_writer(RuleSet *set, const char *name, RulePlace place) {
    uint32_t list = map_intern(&set->writers_by_name, hash_string(name), set->writers.count);
    if (list == set->writers.count) VECTOR_PUSH(&set->writers, (RulePlaces){0});
    VECTOR_PUSH(&set->writers.items[list], place);
}

static void add_rule(void *viewer, SeenRule seen) {
    RuleSet *set = viewer;
    const Query *query = &set->workload->queries.items[seen.query];
    uint32_t number =
        map_intern(&set->group_by_cohort, hash_string(seen.schedule.cohort), set->groups.count);
    if (number == set->groups.count) add_group(set, seen, query->group_name);
    RuleGroup *group = &set->groups.items[number];
    Rule rule = {.record = query->recorded_as, .query = seen.query};
    rule.value = seen.is_listed ? rule_from_listing(set, seen.rule, rule.record)
                                : copy_value(set, seen.rule, NULL);
    rule.labels = labels_over(set, rule.value, group->labels);
    if (rule.record) add_writer(set, rule.record, (RulePlace){number, group->rules.count});
    VECTOR_PUSH(&group->rules, rule);
}

void rule_set_watch(RuleSet *set, const Workload *workload, InputOptions *options) {
    set->workload = workload;
    options->see_rule = add_rule;
    options->viewer = set;
}

bool group_is_for_prometheus(const RuleSet *set, uint32_t group) {
    for (uint32_t i = 0; i < set->groups.items[group].rules.count; i++)
        if (query_at(set, (RulePlace){group, i})->status != QUERY_SKIPPED) return true;
    return false;
}

const RulePlaces *rule_set_writers(const RuleSet *set, const char *name) {
    uint32_t list = map_find(&set->writers_by_name, hash_string(name));
    return list == NO_INDEX ? NULL : &set->writers.items[list];
}

void rule_set_free(RuleSet *set) {
    for (uint32_t i = 0; i < set->groups.count; i++) VECTOR_FREE(&set->groups.items[i].rules);
    for (uint32_t i = 0; i < set->writers.count; i++) VECTOR_FREE(&set->writers.items[i]);
    VECTOR_FREE(&set->groups);
    VECTOR_FREE(&set->writers);
    map_free(&set->group_by_cohort);
    map_free(&set->writers_by_name);
    arena_free(&set->arena);
}

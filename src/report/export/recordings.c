/* Which of the user's rules may be read, and which results a new rule may record. */
#include "report/export/chooser.h"

/* Telling one rule's series from the others' takes time in proportion to their number. */
enum { MOST_WRITERS = 1000 };

/* Storage refuses samples that are an hour old, and a group's are as old as its query_offset. */
enum { LONGEST_DELAY_MS = 30 * 60 * 1000 };

/* A rule over its limit fails. Its labels must overwrite none, so that they can be taken off. */
static bool can_record_with(const Chooser *chooser, GroupId result, RuleLabels labels) {
    for (uint32_t i = 0; i < labels.count; i++)
        if (!*labels.items[i].name ||
            !surely_lacks_label(chooser->memo, result, labels.items[i].name))
            return false;
    const RuleGroup *group = group_at_hand(chooser);
    return !group->has_limit && group->schedule.delay_ms <= LONGEST_DELAY_MS;
}

static bool differ_in_a_label(RuleLabels a, RuleLabels b) {
    for (uint32_t i = 0; i < a.count; i++) {
        const char *other = rule_label(b, a.items[i].name);
        if (other && strcmp(other, a.items[i].value) != 0) return true;
    }
    return false;
}

/* Whether its name and labels select only what it writes. A name without a colon may be scraped
 * too, and one that its own rules read comes from another server as well. */
static bool has_series_to_itself(const RuleSet *rules, const Rule *rule) {
    const RulePlaces *writers = rule_set_writers(rules, rule->record);
    if (!strchr(rule->record, ':') || writers->count > MOST_WRITERS) return false;
    for (uint32_t i = 0; i < writers->count; i++) {
        const Rule *writer = rule_at(rules, writers->items[i]);
        if ((writer != rule && !differ_in_a_label(rule->labels, writer->labels)) ||
            strstr(query_at(rules, writers->items[i])->text, rule->record))
            return false;
    }
    return true;
}

static bool is_permitted(const Chooser *chooser, const char *name, bool is_new) {
    const Map *permitted = chooser->scope->setting->permitted;
    return !permitted || map_find(permitted, change_key(name, is_new, chooser->place)) != NO_INDEX;
}

uint32_t add_recording(Chooser *chooser, Recording recording) {
    VECTOR_PUSH(&chooser->scope->recordings, recording);
    return chooser->scope->recordings.count - 1;
}

uint32_t own_recording(Chooser *chooser, GroupId result, int64_t staleness_ms) {
    const RuleSet *rules = chooser->scope->setting->rules;
    const Rule *rule = rule_at(rules, chooser->place);
    if (!rule->record || !can_record_with(chooser, result, rule->labels) ||
        !is_permitted(chooser, rule->record, false) || !has_series_to_itself(rules, rule))
        return NO_INDEX;
    return add_recording(chooser, (Recording){result,
                                              chooser->place,
                                              rule->record,
                                              rule->labels,
                                              NO_INDEX,
                                              NO_INDEX,
                                              staleness_ms,
                                              {0}});
}

static const char *free_name_for(Chooser *chooser, GroupId result) {
    ExportScope *scope = chooser->scope;
    for (uint32_t attempt = scope->setting->first_attempt[chooser->place.group];;) {
        const char *name = metric_name_for(chooser->memo, result, group_at_hand(chooser), attempt,
                                           &scope->changes.arena);
        Hash hash = hash_string(name);
        uint32_t fresh = chooser->names.count;
        if (map_find(scope->setting->taken_names, hash) == NO_INDEX &&
            map_intern(&chooser->names, hash, fresh) == fresh)
            return name;
        /* An expression can have a site for each rule, which must not try all the others' names. */
        attempt += attempt ? chooser->place.position + 1 : 1;
    }
}

bool name_new_rule(Chooser *chooser, Recording *recording) {
    ExportScope *scope = chooser->scope;
    if (!can_record_with(chooser, recording->result, recording->labels)) return false;
    recording->name = free_name_for(chooser, recording->result);
    NewSeries series = {chooser->memo, recording->result, recording->name, recording->labels};
    const OpenSelector *obstacle = find_onlookers(scope->setting->open_selectors, series,
                                                  &recording->onlookers, &scope->changes.arena);
    if (obstacle) scope->changes.obstacle = obstacle;
    return !obstacle && is_permitted(chooser, recording->name, true);
}

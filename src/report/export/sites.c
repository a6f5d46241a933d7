/* Where an expression has one value, and how many could read it there. */
#include "report/export/chooser.h"

/* The first rule of the stretch that the rule at hand is in. */
static uint32_t stretch_of(Chooser *chooser, GroupId group) {
    const Memo *memo = chooser->memo;
    Spread *spread = &chooser->spreads[group.index];
    if (spread->stretch_rule == chooser->rule + 1) return spread->stretch;
    uint32_t stretch = chooser->rule - chooser->place.position;
    const Operation *operation = group_operation(memo, group);
    if (operation->kind == OPERATOR_SCAN)
        stretch = operation->source.index
                      ? MAX(stretch, chooser->last_write[memo->groups.source[group.index].index])
                      : chooser->rule;
    else if (chooser->scope->behaviours[group.index].reads_rules)
        FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index]) {
            uint32_t of_input = stretch_of(chooser, memo->inputs.group[input.index]);
            stretch = MAX(stretch, of_input);
        }
    spread->stretch_rule = chooser->rule + 1;
    return spread->stretch = stretch;
}

static Hash site_key(Chooser *chooser, GroupId group) {
    return map_key(group.index, stretch_of(chooser, group), 0, 0);
}

static void note_write(Chooser *chooser, const char *metric) {
    uint32_t source = source_of_metric(chooser->memo, metric);
    if (source != NO_INDEX) chooser->last_write[source] = chooser->rule + 1;
}

void for_each_rule(Chooser *chooser, void (*visit)(Chooser *chooser, ScopeRule *rule)) {
    ExportScope *scope = chooser->scope;
    for (uint32_t i = 0; i < chooser->memo->sources.count; i++) chooser->last_write[i] = 0;
    for (uint32_t i = 0; i < chooser->memo->groups.count; i++) chooser->spreads[i].stretch_rule = 0;
    for (chooser->rule = 0; chooser->rule < scope->rules.count; chooser->rule++) {
        ScopeRule *rule = &scope->rules.items[chooser->rule];
        chooser->place = rule->place;
        if (HAS_ID(rule->root)) visit(chooser, rule);
        const char *record = rule_at(scope->setting->rules, rule->place)->record;
        note_write(chooser, record ? record : ALERTS_METRIC);
        if (!record) note_write(chooser, ALERT_STATE_METRIC);
    }
}

static void count_use(Chooser *chooser, GroupId group, bool occurs) {
    if (!can_be_recorded(chooser->memo, chooser->scope->behaviours, group)) return;
    uint32_t number =
        map_intern(&chooser->site_by_stretch, site_key(chooser, group), chooser->sites.count);
    if (number == chooser->sites.count)
        VECTOR_PUSH(&chooser->sites, (Site){.added = NO_INDEX, .own = NO_INDEX});
    Site *site = &chooser->sites.items[number];
    site->uses++;
    site->occurrences += occurs;
    Spread *spread = &chooser->spreads[group.index];
    if (spread->first_group == NO_INDEX) spread->first_group = chooser->place.group;
    /* Staleness would add up along a chain of rules, so only what reads no rule is read stale. */
    spread->is_in_several |= spread->first_group != chooser->place.group &&
                             !chooser->scope->behaviours[group.index].reads_rules;
}

static void count_uses(Chooser *chooser, GroupId group) {
    const Memo *memo = chooser->memo;
    count_use(chooser, group, true);
    Rollup rollup;
    FOR_EACH_CANDIDATE (candidate, memo, group)
        if (rollup_of(chooser->scope, candidate, &rollup)) count_use(chooser, rollup.fine, false);
    if (!chooser->scope->behaviours[group.index].takes_stand_ins) return;
    FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index])
        count_uses(chooser, memo->inputs.group[input.index]);
}

static void count_uses_in(Chooser *chooser, ScopeRule *rule) { count_uses(chooser, rule->root); }

void count_sites(Chooser *chooser) { for_each_rule(chooser, count_uses_in); }

bool serves_others(const Chooser *chooser, GroupId group) {
    return chooser->spreads[group.index].is_in_several &&
           group_can_serve_others(chooser->scope->setting, chooser->place.group);
}

Site *shared_site_of(Chooser *chooser, GroupId group) {
    uint32_t number = map_find(&chooser->site_by_stretch, site_key(chooser, group));
    Site *site = number == NO_INDEX ? NULL : &chooser->sites.items[number];
    return site && (site->uses > 1 || serves_others(chooser, group)) ? site : NULL;
}

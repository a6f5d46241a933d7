/* The ways in which each occurrence of an expression can be had. */
#include "report/export/scope.h"

/* Telling one rule's series from the others' takes time in proportion to their number. */
enum { MOST_WRITERS = 1000 };

/* Storage refuses samples that are an hour old, and a group's are as old as its query_offset. */
enum { LONGEST_DELAY_MS = 30 * 60 * 1000 };

/* An occurrence: a result of the graph, or else what it costs as written. */
typedef struct {
    uint32_t result;
    double cost;
    int64_t staleness_ms; /* the most that any of its ways has */
} Part;

/* The stretch of a group in which an expression has one value: no rule in it writes what the
 * expression reads. */
typedef struct {
    uint32_t uses, occurrences; /* a use is an occurrence, or a rollup that could read it */
    bool is_defined, is_claimed;
    Part definition;
    uint32_t added, own; /* recordings, by a new rule and by an earlier one of the user's */
} Site;

/* An expression, across the groups. */
typedef struct {
    uint32_t first_group;
    bool is_in_several;
    uint32_t added, own;            /* the recordings that other groups read */
    uint32_t stretch, stretch_rule; /* of the rule at hand, if that is stretch_rule - 1 */
} Spread;

typedef struct {
    Move move;
    double cost;
    uint32_t inputs[MAX_INPUTS], input_count;
} Way;

typedef struct {
    ExportScope *scope;
    const Memo *memo;
    VECTOR(Site) sites;
    Map site_by_stretch, names;
    Spread *spreads;      /* per group of the memo */
    VECTOR(Way) ways;     /* of the results that are being built */
    uint32_t *last_write; /* per source: the rule after the last that wrote it */

    /* The rule at hand. */
    uint32_t rule;
    RulePlace place;
    int64_t allowed_staleness_ms;
} Chooser;

static const RuleGroup *group_at_hand(const Chooser *chooser) {
    return &chooser->scope->setting->rules->groups.items[chooser->place.group];
}

/* ---- Sites ---- */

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

/* NULL if it cannot be recorded. Sites move only while uses are counted. */
static Site *site_of(Chooser *chooser, GroupId group) {
    if (!can_be_recorded(chooser->memo, chooser->scope->behaviours, group)) return NULL;
    uint32_t site =
        map_intern(&chooser->site_by_stretch,
                   map_key(group.index, stretch_of(chooser, group), 0, 0), chooser->sites.count);
    if (site == chooser->sites.count)
        VECTOR_PUSH(&chooser->sites, (Site){.added = NO_INDEX, .own = NO_INDEX});
    return &chooser->sites.items[site];
}

static void note_write(Chooser *chooser, const char *metric) {
    const Memo *memo = chooser->memo;
    uint32_t symbol = map_find(&memo->ir.symbols.by_hash, hash_string(metric));
    uint32_t source = map_find(&memo->source_by_name, map_key(symbol, false, 0, 0));
    if (source != NO_INDEX) chooser->last_write[source] = chooser->rule + 1;
}

static void for_each_rule(Chooser *chooser, void (*visit)(Chooser *chooser, ScopeRule *rule)) {
    ExportScope *scope = chooser->scope;
    for (uint32_t i = 0; i < chooser->memo->sources.count; i++) chooser->last_write[i] = 0;
    for (uint32_t i = 0; i < chooser->memo->groups.count; i++) chooser->spreads[i].stretch_rule = 0;
    for (chooser->rule = 0; chooser->rule < scope->rules.count; chooser->rule++) {
        ScopeRule *rule = &scope->rules.items[chooser->rule];
        chooser->place = rule->place;
        if (HAS_ID(rule->root)) visit(chooser, rule);
        const char *record = rule_at(scope->setting->rules, rule->place)->record;
        note_write(chooser, record ? record : "ALERTS");
        if (!record) note_write(chooser, "ALERTS_FOR_STATE");
    }
}

static void count_use(Chooser *chooser, GroupId group, bool occurs) {
    Site *site = site_of(chooser, group);
    if (!site) return;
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
        if (rollup_of(memo, candidate, &rollup)) count_use(chooser, rollup.fine, false);
    if (!lets_inputs_be_replaced(memo, group)) return;
    FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index])
        count_uses(chooser, memo->inputs.group[input.index]);
}

static void count_uses_in(Chooser *chooser, ScopeRule *rule) { count_uses(chooser, rule->root); }

static bool serves_others(const Chooser *chooser, GroupId group) {
    return chooser->spreads[group.index].is_in_several &&
           group_can_serve_others(chooser->scope->setting, chooser->place.group);
}

/* NULL unless it can be recorded, and something else could then read it. */
static Site *shared_site_of(Chooser *chooser, GroupId group) {
    if (!can_be_recorded(chooser->memo, chooser->scope->behaviours, group)) return NULL;
    uint32_t number =
        map_find(&chooser->site_by_stretch, map_key(group.index, stretch_of(chooser, group), 0, 0));
    Site *site = number == NO_INDEX ? NULL : &chooser->sites.items[number];
    return site && (site->uses > 1 || serves_others(chooser, group)) ? site : NULL;
}

/* ---- Recordings ---- */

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

static uint32_t add_recording(Chooser *chooser, Recording recording) {
    VECTOR_PUSH(&chooser->scope->recordings, recording);
    return chooser->scope->recordings.count - 1;
}

/* NO_INDEX unless the rule at hand records `result` in a way that others can read. */
static uint32_t own_recording(Chooser *chooser, GroupId result, int64_t staleness_ms) {
    const RuleSet *rules = chooser->scope->setting->rules;
    const Rule *rule = rule_at(rules, chooser->place);
    if (!rule->record || !can_record_with(chooser, result, rule->labels) ||
        !is_permitted(chooser, rule->record, false) || !has_series_to_itself(rules, rule))
        return NO_INDEX;
    return add_recording(chooser, (Recording){result, chooser->place, rule->record, rule->labels,
                                              NO_INDEX, NO_INDEX, staleness_ms});
}

/* NULL if no new rule may record it here. */
static const char *name_new_rule(Chooser *chooser, GroupId result) {
    ExportScope *scope = chooser->scope;
    const Setting *setting = scope->setting;
    const RuleGroup *group = group_at_hand(chooser);
    if (!can_record_with(chooser, result, group->labels)) return NULL;
    const char *name;
    for (uint32_t attempt = setting->first_attempt[chooser->place.group];;) {
        name = metric_name_for(chooser->memo, result, group, attempt, &scope->changes.arena);
        Hash hash = hash_string(name);
        uint32_t fresh = chooser->names.count;
        if (map_find(&setting->names->taken, hash) == NO_INDEX &&
            map_intern(&chooser->names, hash, fresh) == fresh)
            break;
        /* One expression can have a site for each rule, which must not try all the others' names.
         */
        attempt += attempt ? chooser->place.position + 1 : 1;
    }
    const char *selector =
        selector_that_may_match(setting->names, chooser->memo, result, name, group->labels);
    if (selector) scope->changes.obstacle = selector;
    return !selector && is_permitted(chooser, name, true) ? name : NULL;
}

/* ---- Ways ---- */

static double per_second(const Chooser *chooser, double price) {
    return price * evaluations_per_second(chooser->scope, chooser->place);
}

/* Makes a result of the ways from `first` on. */
static uint32_t end_result(Chooser *chooser, uint32_t first) {
    ExportScope *scope = chooser->scope;
    for (uint32_t i = first; i < chooser->ways.count; i++) {
        const Way *way = &chooser->ways.items[i];
        choice_graph_add_way(&scope->graph, way->cost, way->inputs, way->input_count);
        VECTOR_PUSH(&scope->moves, way->move);
    }
    chooser->ways.count = first;
    return choice_graph_end_result(&scope->graph);
}

static void add_input(Way *way, Part input) {
    way->cost += input.cost;
    if (input.result != NO_INDEX) way->inputs[way->input_count++] = input.result;
}

/* `through` is the rollup that reads it, or has no id. */
static void offer_reading(Chooser *chooser, uint32_t number, CandidateId through, Part *part) {
    if (number == NO_INDEX) return;
    const ExportScope *scope = chooser->scope;
    const Recording *recording = &scope->recordings.items[number];
    int64_t staleness = recording->staleness_ms;
    if (recording->place.group != chooser->place.group) {
        const Schedule *theirs = group_schedule(scope->setting->rules, recording->place.group);
        if (theirs->delay_ms !=
            group_schedule(scope->setting->rules, chooser->place.group)->delay_ms)
            return;
        staleness += theirs->interval_ms;
    }
    if (staleness > chooser->allowed_staleness_ms) return;
    part->staleness_ms = MAX(part->staleness_ms, staleness);

    Rollup rollup = {.selected = recording->result};
    if (HAS_ID(through)) rollup_of(chooser->memo, through, &rollup);
    double price = price_of_reading(&scope->prices, rollup.selected, recording->labels.count) +
                   (rollup.aggregates ? price_of_operator(&scope->prices, through) : 0);
    Way way = {.move = {MOVE_READ, through, number, .price = price}};
    add_input(&way, (Part){recording->recorded, per_second(chooser, price), 0});
    VECTOR_PUSH(&chooser->ways, way);
}

/* `site` may be NULL. The user's own rule makes a new one useless. */
static void offer_readings(Chooser *chooser, GroupId group, const Site *site, CandidateId through,
                           bool offers_added, Part *part) {
    if (site && (site->own != NO_INDEX || offers_added))
        offer_reading(chooser, site->own != NO_INDEX ? site->own : site->added, through, part);
    const Spread *spread = &chooser->spreads[group.index];
    const uint32_t elsewhere[] = {spread->own, spread->added};
    for (size_t i = 0; i < COUNT_OF(elsewhere); i++)
        if (elsewhere[i] != NO_INDEX &&
            chooser->scope->recordings.items[elsewhere[i]].place.group != chooser->place.group)
            offer_reading(chooser, elsewhere[i], through, part);
}

static Part occurrence_of(Chooser *chooser, GroupId group);
static void define(Chooser *chooser, GroupId group, Site *site);

/* The way as written, and the rollups. */
static void offer_computations(Chooser *chooser, GroupId group, Part *part) {
    const Memo *memo = chooser->memo;
    const Prices *prices = &chooser->scope->prices;
    CandidateId written = memo->groups.first_candidate[group.index];
    Way way = {.move = {MOVE_COMPUTE, .inputs = {NO_INDEX, NO_INDEX, NO_INDEX}},
               .cost = per_second(chooser, prices->as_written[group.index])};
    if (lets_inputs_be_replaced(memo, group)) {
        way.cost = per_second(chooser, price_of_operator(prices, written));
        for (uint32_t i = 0; i < memo->candidates.input_count[written.index]; i++) {
            Part input = occurrence_of(chooser, group_input(memo, group, i));
            add_input(&way, input);
            way.move.inputs[i] = input.result;
            part->staleness_ms = MAX(part->staleness_ms, input.staleness_ms);
        }
    }
    VECTOR_PUSH(&chooser->ways, way);
    FOR_EACH_CANDIDATE (candidate, memo, group) {
        Rollup rollup;
        if (!rollup_of(memo, candidate, &rollup)) continue;
        Site *site = shared_site_of(chooser, rollup.fine);
        if (site && !site->is_defined) define(chooser, rollup.fine, site);
        offer_readings(chooser, rollup.fine, site, candidate, true, part);
    }
}

static Part end_part(Chooser *chooser, uint32_t first, Part part) {
    const Way *way = &chooser->ways.items[first];
    if (chooser->ways.count == first + 1 && !way->input_count) {
        chooser->ways.count = first;
        return (Part){NO_INDEX, way->cost, 0};
    }
    part.result = end_result(chooser, first);
    return part;
}

static void define(Chooser *chooser, GroupId group, Site *site) {
    site->is_defined = true;
    uint32_t first = chooser->ways.count;
    offer_computations(chooser, group, &site->definition);
    site->definition.result = end_result(chooser, first);
    const char *name = name_new_rule(chooser, group);
    if (!name) return;

    /* The occurrence that doubles as the definition has to read the result back too. */
    ExportScope *scope = chooser->scope;
    RuleLabels labels = group_at_hand(chooser)->labels;
    int64_t interval = group_schedule(scope->setting->rules, chooser->place.group)->interval_ms;
    double price = price_of_recording(&scope->prices, group, interval) +
                   (site->occurrences ? price_of_reading(&scope->prices, group, labels.count) : 0);
    Way way = {.move = {MOVE_RECORD}, .cost = per_second(chooser, price)};
    add_input(&way, site->definition);
    VECTOR_PUSH(&chooser->ways, way);
    site->added = add_recording(
        chooser, (Recording){group, chooser->place, name, labels, site->definition.result,
                             end_result(chooser, first), site->definition.staleness_ms});
    Spread *spread = &chooser->spreads[group.index];
    if (spread->added == NO_INDEX && serves_others(chooser, group)) spread->added = site->added;
}

static Part occurrence_of(Chooser *chooser, GroupId group) {
    Site *site = shared_site_of(chooser, group);
    if (site && !site->is_defined) define(chooser, group, site);
    Part part = {0};
    uint32_t first = chooser->ways.count;
    bool claims =
        site && !site->is_claimed && site->definition.staleness_ms <= chooser->allowed_staleness_ms;
    if (claims) {
        site->is_claimed = true;
        part.staleness_ms = site->definition.staleness_ms;
        Way way = {.move = {MOVE_DEFINE,
                            NO_ID(CandidateId),
                            site->added,
                            {site->definition.result},
                            price_of_reading(&chooser->scope->prices, group,
                                             group_at_hand(chooser)->labels.count)}};
        add_input(&way, site->definition);
        VECTOR_PUSH(&chooser->ways, way);
    } else {
        offer_computations(chooser, group, &part);
    }
    offer_readings(chooser, group, site, NO_ID(CandidateId), !claims, &part);
    return end_part(chooser, first, part);
}

/* ---- Rules ---- */

static void find_rule_for_others(Chooser *chooser, ScopeRule *rule) {
    Spread *spread = &chooser->spreads[rule->root.index];
    if (spread->own == NO_INDEX && serves_others(chooser, rule->root))
        spread->own = own_recording(chooser, rule->root, 0);
}

static bool is_read_by_others(const Chooser *chooser, const ScopeRule *rule) {
    uint32_t own = chooser->spreads[rule->root.index].own;
    if (own == NO_INDEX) return false;
    RulePlace place = chooser->scope->recordings.items[own].place;
    return place.group == rule->place.group && place.position == rule->place.position;
}

static void offer_for_rule(Chooser *chooser, ScopeRule *rule) {
    ExportScope *scope = chooser->scope;
    /* What other groups read is kept fresh, so no two rules come to read each other. */
    bool is_read = is_read_by_others(chooser, rule);
    chooser->allowed_staleness_ms = is_read ? 0 : scope->setting->max_staleness_ms;
    Part part = occurrence_of(chooser, rule->root);
    rule->result = part.result;
    if (part.result != NO_INDEX) VECTOR_PUSH(&scope->graph.required, part.result);
    Site *site = shared_site_of(chooser, rule->root);
    if (!site || site->own != NO_INDEX) return;
    site->own = is_read ? chooser->spreads[rule->root.index].own
                        : own_recording(chooser, rule->root, part.staleness_ms);
}

void list_choices(ExportScope *scope) {
    const Memo *memo = &scope->memo;
    Chooser chooser = {.scope = scope,
                       .memo = memo,
                       .spreads = ALLOCATE(Spread, memo->groups.count),
                       .last_write = ALLOCATE(uint32_t, memo->sources.count)};
    for (uint32_t i = 0; i < memo->groups.count; i++)
        chooser.spreads[i] = (Spread){.first_group = NO_INDEX, .added = NO_INDEX, .own = NO_INDEX};
    for_each_rule(&chooser, count_uses_in);
    for_each_rule(&chooser, find_rule_for_others);
    for_each_rule(&chooser, offer_for_rule);
    VECTOR_FREE(&chooser.sites);
    VECTOR_FREE(&chooser.ways);
    map_free(&chooser.site_by_stretch);
    map_free(&chooser.names);
    free(chooser.spreads);
    free(chooser.last_write);
}

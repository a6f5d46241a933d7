/* The ways in which each occurrence of an expression can be had. */
#include "report/export/chooser.h"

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
        if (theirs->delay_ms != group_at_hand(chooser)->schedule.delay_ms) return;
        staleness += theirs->interval_ms;
    }
    if (staleness > chooser->allowed_staleness_ms) return;
    part->staleness_ms = MAX(part->staleness_ms, staleness);

    Rollup rollup = {.selected = recording->result};
    if (HAS_ID(through)) rollup_of(scope, through, &rollup);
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
    if (chooser->scope->behaviours[group.index].takes_stand_ins) {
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
        if (!rollup_of(chooser->scope, candidate, &rollup)) continue;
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
    RuleLabels labels = group_at_hand(chooser)->labels;
    Recording recording = {.result = group,
                           .place = chooser->place,
                           .labels = labels,
                           .definition = site->definition.result,
                           .staleness_ms = site->definition.staleness_ms};
    if (!name_new_rule(chooser, &recording)) return;

    /* The occurrence that doubles as the definition has to read the result back too. */
    ExportScope *scope = chooser->scope;
    int64_t interval = group_at_hand(chooser)->schedule.interval_ms;
    double price = price_of_recording(&scope->prices, group, interval) +
                   (site->occurrences ? price_of_reading(&scope->prices, group, labels.count) : 0);
    Way way = {.move = {MOVE_RECORD}, .cost = per_second(chooser, price)};
    add_input(&way, site->definition);
    VECTOR_PUSH(&chooser->ways, way);
    recording.recorded = end_result(chooser, first);
    site->added = add_recording(chooser, recording);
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
    count_sites(&chooser);
    for_each_rule(&chooser, find_rule_for_others);
    for_each_rule(&chooser, offer_for_rule);
    VECTOR_FREE(&chooser.sites);
    VECTOR_FREE(&chooser.ways);
    map_free(&chooser.site_by_stretch);
    map_free(&chooser.names);
    free(chooser.spreads);
    free(chooser.last_write);
}

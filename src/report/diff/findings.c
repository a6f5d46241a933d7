/* Every field of every record is compared, so no change goes unnoticed. One that mostly follows
 * from another, such as a node's id, is minor: it is told only where nothing else is. */
#include "report/diff/findings.h"

#include "report/diff/ledger.h"
#include "report/diff/words.h"
#include "report/page_words.h"

/* The way from a node to its source is no longer in any real plan. */
enum { LONGEST_WAY_TO_SOURCE = 1000 };

typedef struct {
    const ReadPlan *plans;
    const Symbols *symbols;
    Pairing pairing;
    Ledger major, minor, estimates;
    uint32_t *visit[SIDE_COUNT]; /* per node: the last walk that reached it */
    bool *claimed[SIDE_COUNT];   /* per node without a partner: its cost is in a finding */
    uint32_t walks;
    IndexVector route, pending;
    Text scratch;
} Comparison;

/* Steps through the fields that differ between two records. */
typedef struct {
    const Field *next[SIDE_COUNT], *end[SIDE_COUNT];
    const Field *before, *after, *either; /* the first two may be NULL */
} FieldChanges;

static FieldChanges field_changes(const ReadPlan *plans, const Record *was, const Record *is) {
    const Field *before = record_fields(&plans[BEFORE], was),
                *after = record_fields(&plans[AFTER], is);
    return (FieldChanges){.next = {before, after},
                          .end = {before + was->field_count, after + is->field_count}};
}

static bool next_change(FieldChanges *changes) {
    for (const Field **next = changes->next;;) {
        bool has_before = next[BEFORE] < changes->end[BEFORE];
        bool has_after = next[AFTER] < changes->end[AFTER];
        if (!has_before && !has_after) return false;
        int order = has_before && has_after ? field_compare(next[BEFORE], next[AFTER])
                                            : has_after - has_before;
        changes->before = order <= 0 ? next[BEFORE]++ : NULL;
        changes->after = order >= 0 ? next[AFTER]++ : NULL;
        changes->either = order >= 0 ? changes->after : changes->before;
        if (fields_differ(changes->before, changes->after)) return true;
    }
}

static bool change_is_in(const Comparison *comparison, const FieldChanges *changes, Names keys) {
    return names_find(keys, symbol_text(comparison->symbols, changes->either->key)) != SIZE_MAX;
}

static void note_field(const Comparison *comparison, Ledger *ledger, const FieldChanges *changes,
                       FindingKind kind, const char *subject) {
    describe_field_change(comparison->symbols, changes->before, changes->after, &ledger->words);
    ledger_note(ledger, kind, subject, 0);
}

static void note_words(Ledger *ledger, FindingKind kind, const char *words, const char *subject,
                       double cost_change) {
    text_add(&ledger->words, words);
    ledger_note(ledger, kind, subject, cost_change);
}

static bool is_estimate(const FieldChanges *changes) {
    return changes->before && changes->after && changes->before->kind == FIELD_ESTIMATE &&
           changes->after->kind == FIELD_ESTIMATE;
}

static bool is_unread_input(const Symbols *symbols, const Field *field) {
    return field && field->kind == FIELD_MEMBER &&
           strcmp(symbol_text(symbols, field->key), "unread_files") == 0;
}

static void compare_heads(Comparison *comparison) {
    const ReadPlan *plans = comparison->plans;
    for (FieldChanges changes = field_changes(plans, &plans[BEFORE].head, &plans[AFTER].head);
         next_change(&changes);) {
        /* Other files of a repository come and go without touching its plan. */
        if (change_is_in(comparison, &changes, NAMES("files_without_queries"))) continue;
        bool fails = is_unread_input(comparison->symbols, changes.after);
        note_field(comparison, is_estimate(&changes) ? &comparison->estimates : &comparison->major,
                   &changes, fails ? FINDING_FAILING : FINDING_PLAN, "");
    }
}

static const char *source_of(const ReadPlan *plan, const Record *node) {
    for (int i = 0; i < LONGEST_WAY_TO_SOURCE && node->input_count; i++) {
        if (record_input(plan, node, 0) == NO_INDEX) break;
        node = &plan->nodes.items[record_input(plan, node, 0)];
    }
    const char *source = record_text(plan, node, "source");
    return *source ? source : record_text(plan, node, "expression");
}

/* The part of a query's route that only one plan has, less what earlier queries have claimed. */
typedef struct {
    uint32_t count;
    double cost;
} Claim;

/* Leaves the query's nodes in `route`, each before its inputs. */
static Claim claim_route(Comparison *comparison, int side, const Record *query) {
    const ReadPlan *plan = &comparison->plans[side];
    IndexVector *pending = &comparison->pending;
    Claim claim = {0};
    comparison->route.count = 0;
    comparison->walks++;
    for (const Record *record = query; record;) {
        for (uint32_t i = 0; i < record->input_count; i++) {
            uint32_t node = record_input(plan, record, i);
            if (node == NO_INDEX || comparison->visit[side][node] == comparison->walks) continue;
            comparison->visit[side][node] = comparison->walks;
            VECTOR_PUSH(pending, node);
            VECTOR_PUSH(&comparison->route, node);
            if (comparison->pairing.nodes[side][node] != NO_INDEX) continue;
            claim.count++;
            if (!comparison->claimed[side][node]) claim.cost += plan->nodes.items[node].cost;
            comparison->claimed[side][node] = true;
        }
        record = pending->count ? &plan->nodes.items[VECTOR_POP(pending)] : NULL;
    }
    return claim;
}

static bool inputs_are_partners(const Comparison *comparison, const Record *was, const Record *is) {
    for (uint32_t i = 0; i < MIN(was->input_count, is->input_count); i++) {
        uint32_t before = record_input(&comparison->plans[BEFORE], was, i);
        uint32_t after = record_input(&comparison->plans[AFTER], is, i);
        if (before == NO_INDEX
                ? after != NO_INDEX
                : after == NO_INDEX || comparison->pairing.nodes[BEFORE][before] != after)
            return false;
    }
    return was->input_count == is->input_count;
}

static void compare_routes(Comparison *comparison, const Record *was, const Record *is) {
    const ReadPlan *plans = comparison->plans;
    const char *id = record_id(&plans[AFTER], is);
    bool is_paired = inputs_are_partners(comparison, was, is);
    uint32_t root = was->input_count ? record_input(&plans[BEFORE], was, 0) : NO_INDEX;
    /* A node's id covers all that it rests on. */
    if (is_paired && (root == NO_INDEX ||
                      SAME_ID(plans[BEFORE].nodes.items[root].id,
                              plans[AFTER].nodes.items[record_input(&plans[AFTER], is, 0)].id)))
        return;
    Text *before = &comparison->major.words, *after = &comparison->scratch;
    Claim dropped = claim_route(comparison, BEFORE, was);
    describe_nodes(&plans[BEFORE], &comparison->route, before);
    Claim taken = claim_route(comparison, AFTER, is);
    text_clear(after);
    describe_nodes(&plans[AFTER], &comparison->route, after);
    if (is_paired && !dropped.count && !taken.count) {
        text_clear(before);
        return;
    }
    if (strcmp(text_string(before), text_string(after)) != 0)
        text_format(before, " became %s", text_string(after));
    else
        text_add(before, ", by other steps");
    ledger_note(&comparison->major, FINDING_ROUTE, id, taken.cost - dropped.cost);
}

static bool query_fails(const ReadPlan *plan, const Record *query) {
    return !record_says(plan, query, "status", "planned") &&
           !record_says(plan, query, "status", "skipped");
}

/* A reason starts with the id of its query, which may have shifted. */
static const char *reason_of(const ReadPlan *plan, const Record *query) {
    const char *reason = record_text(plan, query, "reason"), *id = record_id(plan, query);
    size_t length = strlen(id);
    bool is_named = strncmp(reason, id, length) == 0 && strncmp(reason + length, ": ", 2) == 0;
    return is_named ? reason + length + 2 : reason;
}

static void note_failing(Ledger *ledger, const ReadPlan *plan, const Record *query,
                         const char *lead, double cost_change) {
    const char *reason = reason_of(plan, query); /* further lines only point into the query */
    text_format(&ledger->words, "%s%s: %.*s", lead, record_text(plan, query, "status"),
                (int)strcspn(reason, "\n"), reason);
    ledger_note(ledger, FINDING_FAILING, record_id(plan, query), cost_change);
}

static void note_new_status(Comparison *comparison, const Record *was, const Record *is) {
    const ReadPlan *plans = comparison->plans;
    Ledger *ledger = &comparison->major;
    double cost_change = -claim_route(comparison, BEFORE, was).cost;
    cost_change += claim_route(comparison, AFTER, is).cost;
    if (query_fails(&plans[AFTER], is)) {
        note_failing(ledger, &plans[AFTER], is, "now ", cost_change);
        return;
    }
    text_format(&ledger->words, "%s, and no longer %s", record_text(&plans[AFTER], is, "status"),
                record_text(&plans[BEFORE], was, "status"));
    ledger_note(ledger, query_fails(&plans[BEFORE], was) ? FINDING_RECOVERED : FINDING_QUERY,
                record_id(&plans[AFTER], is), cost_change);
}

static void compare_queries(Comparison *comparison, const Record *was, const Record *is) {
    const ReadPlan *plans = comparison->plans;
    Ledger *ledger = &comparison->major;
    const char *id = record_id(&plans[AFTER], is);
    if (!SAME_ID(was->id, is->id)) {
        text_clear(&comparison->scratch);
        text_format(&comparison->scratch, "%s (was %s)", id, record_id(&plans[BEFORE], was));
        note_words(ledger, FINDING_QUERY, "renamed", text_string(&comparison->scratch), 0);
    }
    bool has_new_status =
        !record_says(&plans[AFTER], is, "status", record_text(&plans[BEFORE], was, "status"));
    if (has_new_status)
        note_new_status(comparison, was, is);
    else
        compare_routes(comparison, was, is);
    for (FieldChanges changes = field_changes(plans, was, is); next_change(&changes);) {
        if (has_new_status && !change_is_in(comparison, &changes, NAMES("text"))) continue;
        if (!SAME_ID(was->id, is->id) && change_is_in(comparison, &changes, NAMES("reason")) &&
            strcmp(reason_of(&plans[BEFORE], was), reason_of(&plans[AFTER], is)) == 0)
            continue;
        note_field(comparison, is_estimate(&changes) ? &comparison->estimates : ledger, &changes,
                   FINDING_QUERY, id);
    }
}

static void compare_all_queries(Comparison *comparison) {
    const ReadPlan *before = &comparison->plans[BEFORE], *after = &comparison->plans[AFTER];
    Ledger *ledger = &comparison->major;
    /* These claim first, since they are the likelier cause of the steps that came and went. */
    for (uint32_t i = 0; i < after->queries.count; i++) {
        const Record *query = &after->queries.items[i];
        if (comparison->pairing.queries[AFTER][i] != NO_INDEX) continue;
        double cost = claim_route(comparison, AFTER, query).cost;
        if (query_fails(after, query))
            note_failing(ledger, after, query, "added, and ", cost);
        else
            note_words(ledger, FINDING_QUERY_ADDED, "added", record_id(after, query), cost);
    }
    for (uint32_t i = 0; i < before->queries.count; i++) {
        const Record *query = &before->queries.items[i];
        if (comparison->pairing.queries[BEFORE][i] == NO_INDEX)
            note_words(ledger, FINDING_QUERY_REMOVED, "removed", record_id(before, query),
                       -claim_route(comparison, BEFORE, query).cost);
    }
    for (uint32_t i = 0; i < after->queries.count; i++) {
        uint32_t partner = comparison->pairing.queries[AFTER][i];
        if (partner != NO_INDEX)
            compare_queries(comparison, &before->queries.items[partner], &after->queries.items[i]);
    }
}

/* What a node's changed fields come to. */
typedef struct {
    const Record *was, *is;
    double unexplained; /* of its change in cost */
    bool has_new_cost, has_new_family;
} NodeChange;

static void note_step(Comparison *comparison, NodeChange *change) {
    ledger_note(&comparison->major, FINDING_STEP, source_of(&comparison->plans[AFTER], change->is),
                change->unexplained);
    change->unexplained = 0;
}

/* All the nodes that pass on one sketch say this alike, and so become one finding. */
static void compare_summaries(Comparison *comparison, NodeChange *change) {
    const ReadPlan *plans = comparison->plans;
    Text *words = &comparison->major.words;
    const char *family = record_text(&plans[AFTER], change->is, "summary.family");
    if (!record_says(&plans[BEFORE], change->was, "summary.family", family)) {
        change->has_new_family = true;
        describe_summary(&plans[BEFORE], change->was, words);
        text_add(words, words->length ? " became " : "raw rows became ");
        describe_summary(&plans[AFTER], change->is, words);
        if (!*family) text_add(words, "raw rows");
    }
    for (FieldChanges changes = field_changes(plans, change->was, change->is);
         !change->has_new_family && next_change(&changes);) {
        if (!field_is_of_summary(comparison->symbols, changes.either)) continue;
        text_format(words, "%s ", words->length ? "," : family);
        describe_field_change(comparison->symbols, changes.before, changes.after, words);
    }
    if (words->length) note_step(comparison, change);
}

static void compare_settings(Comparison *comparison, NodeChange *change) {
    const ReadPlan *plans = comparison->plans;
    Text *words = &comparison->major.words;
    bool has_new_expression = false;
    for (FieldChanges changes = field_changes(plans, change->was, change->is);
         next_change(&changes);) {
        if (field_is_of_summary(comparison->symbols, changes.either)) continue;
        if (is_estimate(&changes)) {
            change->has_new_cost = true;
        } else if (change_is_in(comparison, &changes, NAMES("expression"))) {
            has_new_expression = true;
        } else if (change_is_in(comparison, &changes, NAMES("lifetime"))) {
            note_field(comparison, &comparison->minor, &changes, FINDING_STEP,
                       source_of(&plans[AFTER], change->is));
        } else {
            const char *name = record_text(&plans[AFTER], change->is, "operator");
            if (strcmp(name, "SummaryTumblingWindowChain") == 0)
                text_format(words, words->length ? "," : "%s chain",
                            record_text(&plans[AFTER], change->is, "summary.family"));
            else
                text_add(words, words->length ? "," : name);
            text_add_char(words, ' ');
            describe_field_change(comparison->symbols, changes.before, changes.after, words);
        }
    }
    if (has_new_expression && !words->length && !change->has_new_family)
        text_format(words, "\"%s\" became \"%s\"",
                    record_text(&plans[BEFORE], change->was, "expression"),
                    record_text(&plans[AFTER], change->is, "expression"));
    if (words->length) note_step(comparison, change);
}

static void compare_nodes(Comparison *comparison, const Record *was, const Record *is,
                          NumberVector *drifts) {
    NodeChange change = {was, is, .unexplained = is->cost - was->cost};
    FieldChanges changes = field_changes(comparison->plans, was, is);
    if (next_change(&changes)) {
        compare_summaries(comparison, &change);
        compare_settings(comparison, &change);
    }
    VECTOR_PUSH(drifts, change.has_new_cost ? change.unexplained : 0);
    const char *words = !inputs_are_partners(comparison, was, is) ? "a step reads other inputs"
                        : !SAME_ID(was->id, is->id)
                            ? "the same steps have other ids, as under another schedule"
                            : NULL;
    if (words)
        note_words(&comparison->minor, FINDING_STEP, words,
                   source_of(&comparison->plans[AFTER], is), 0);
}

static void note_unclaimed_nodes(Comparison *comparison, int side) {
    const ReadPlan *plan = &comparison->plans[side];
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        const Record *node = &plan->nodes.items[i];
        if (comparison->pairing.nodes[side][i] != NO_INDEX || comparison->claimed[side][i])
            continue;
        text_format(&comparison->major.words, "%s %s", record_text(plan, node, "operator"),
                    side == AFTER ? "added" : "removed");
        ledger_note(&comparison->major, FINDING_STEP, source_of(plan, node),
                    side == AFTER ? node->cost : -node->cost);
    }
}

static void note_drifts(Comparison *comparison, const NumberVector *drifts) {
    const ReadPlan *plan = &comparison->plans[AFTER];
    for (uint32_t i = 0; i < drifts->count; i++)
        if (drifts->items[i] != 0)
            note_words(&comparison->major, FINDING_ESTIMATE,
                       drifts->items[i] > 0 ? "the same steps cost more"
                                            : "the same steps cost less",
                       source_of(plan, &plan->nodes.items[i]), drifts->items[i]);
}

/* Closes all three ledgers. */
static Findings choose_findings(Comparison *comparison, const NumberVector *drifts,
                                bool ignores_estimates) {
    if (!comparison->major.entries.count) {
        Ledger empty = comparison->major;
        comparison->major = comparison->minor;
        comparison->minor = empty;
    }
    if (comparison->major.entries.count || !ignores_estimates) note_drifts(comparison, drifts);
    bool tells_estimates = !comparison->major.entries.count && !ignores_estimates;
    Findings findings = ledger_close(&comparison->major);
    Findings estimates = ledger_close(&comparison->estimates);
    ledger_close(&comparison->minor);
    return tells_estimates ? estimates : findings;
}

Findings find_changes(const ReadPlan plans[SIDE_COUNT], bool ignores_estimates, Arena *arena) {
    Comparison comparison = {plans,
                             plans[AFTER].symbols,
                             pair_plans(plans),
                             .major.arena = arena,
                             .minor.arena = arena,
                             .estimates.arena = arena};
    for (int side = 0; side < SIDE_COUNT; side++) {
        comparison.visit[side] = ALLOCATE(uint32_t, plans[side].nodes.count);
        comparison.claimed[side] = ALLOCATE(bool, plans[side].nodes.count);
    }
    compare_heads(&comparison);
    compare_all_queries(&comparison);
    NumberVector drifts = {0}; /* per new node: a change in cost that nothing explains */
    for (uint32_t i = 0; i < plans[AFTER].nodes.count; i++) {
        uint32_t partner = comparison.pairing.nodes[AFTER][i];
        if (partner == NO_INDEX)
            VECTOR_PUSH(&drifts, 0);
        else
            compare_nodes(&comparison, &plans[BEFORE].nodes.items[partner],
                          &plans[AFTER].nodes.items[i], &drifts);
    }
    note_unclaimed_nodes(&comparison, BEFORE);
    note_unclaimed_nodes(&comparison, AFTER);
    Findings findings = choose_findings(&comparison, &drifts, ignores_estimates);
    for (int side = 0; side < SIDE_COUNT; side++) {
        free(comparison.visit[side]);
        free(comparison.claimed[side]);
    }
    VECTOR_FREE(&drifts);
    VECTOR_FREE(&comparison.route);
    VECTOR_FREE(&comparison.pending);
    text_free(&comparison.scratch);
    pairing_free(&comparison.pairing);
    return findings;
}

Findings find_failures(const ReadPlan *plan, Arena *arena) {
    Ledger ledger = {.arena = arena};
    if (record_says(plan, &plan->head, "status", "failed"))
        note_words(&ledger, FINDING_FAILING, record_text(plan, &plan->head, "reason"), "", 0);
    for (uint32_t i = 0; i < plan->head.field_count; i++) {
        const Field *field = record_fields(plan, &plan->head) + i;
        if (!is_unread_input(plan->symbols, field)) continue;
        describe_field_change(plan->symbols, NULL, field, &ledger.words);
        ledger_note(&ledger, FINDING_FAILING, "", 0);
    }
    for (uint32_t i = 0; i < plan->queries.count; i++)
        if (query_fails(plan, &plan->queries.items[i]))
            note_failing(&ledger, plan, &plan->queries.items[i], "", 0);
    return ledger_close(&ledger);
}

void describe_finding(const Finding *finding, uint32_t most_subjects, Text *text) {
    uint32_t count = finding->subject_count, named = MIN(count, most_subjects);
    if (count && !finding_is_about_sources(finding))
        text_add(text, count == 1 ? "query " : "queries ");
    for (uint32_t i = 0; i < named; i++)
        text_format(text, "%s%s", page_separator(i, count), finding->subjects[i]);
    if (named < count) text_format(text, " and %u more", count - named);
    bool is_verb = finding->kind == FINDING_QUERY_ADDED || finding->kind == FINDING_QUERY_REMOVED;
    text_format(text, "%s%s", !count ? "" : is_verb ? " " : ": ", finding->words);
}

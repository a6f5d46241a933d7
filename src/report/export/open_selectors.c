#include "report/export/open_selectors.h"

#include "frontend/promql/literal.h"
#include "frontend/promql/promql.h"
#include "replay/promql/patterns.h"
#include "report/export/changes.h"
#include "report/export/semantics.h"
#include "report/export/templates.h"

/* Each of a new series' onlookers comes to hold its name, so this bounds the output's size. */
enum { MOST_NARROWED = 16 };

/* ---- Matching ---- */

struct LabelTest {
    const char *label, *value;
    Pattern *pattern; /* NULL for an equality */
    bool is_negated;
};

static void add_test(OpenSelector *selector, const Ir *ir, TermId id, Arena *arena) {
    const Term *term = term_of(ir, id);
    if (term->traits & TERM_HAS_VARIABLE) return;
    Function function = term->function;
    LabelTest test = {.label = arena_string(arena, term_text(ir, test_label(ir, id))),
                      .value = arena_string(arena, symbol_text(&ir->symbols, test_value(ir, id))),
                      .is_negated = function == FUNCTION_LABEL_NOT_EQUAL ||
                                    function == FUNCTION_LABEL_NOT_MATCHES};
    if (function == FUNCTION_LABEL_MATCHES || function == FUNCTION_LABEL_NOT_MATCHES) {
        test.pattern = pattern_compile(test.value, strlen(test.value));
        if (!test.pattern) return;
    }
    selector->tests[selector->test_count++] = test;
}

static bool surely_fails(const LabelTest *test, const char *value) {
    if (!test->pattern) return (strcmp(test->value, value) == 0) == test->is_negated;
    bool matches;
    return pattern_decides(test->pattern, value, &matches) && matches == test->is_negated;
}

static bool is_on_name(const LabelTest *test) {
    return strcmp(test->label, METRIC_NAME_LABEL) == 0;
}

/* With `or_its_kind`, false holds for all of its kind, whatever values they ask for. */
static bool may_match(const OpenSelector *selector, NewSeries series, bool or_its_kind) {
    for (uint32_t i = 0; i < selector->test_count; i++) {
        const LabelTest *test = &selector->tests[i];
        const char *value = rule_label(series.labels, test->label);
        if (is_on_name(test))
            value = series.name;
        else if (value && or_its_kind)
            continue;
        if (!value && surely_lacks_label(series.memo, series.result, test->label)) value = "";
        if (value && surely_fails(test, value)) return false;
    }
    return true;
}

const OpenSelector *find_onlookers(const OpenSelectors *all, NewSeries series, Onlookers *onlookers,
                                   Arena *arena) {
    const OpenSelector *items = all->items.items, *obstacle = NULL;
    uint32_t found[MOST_NARROWED], count = 0, uses = 0;
    IntegerVector firsts = word_index_find(&all->firsts_by_name, series.name);
    for (uint32_t kind = 0; !obstacle && kind < firsts.count; kind++) {
        uint32_t i = (uint32_t)firsts.items[kind];
        if (!may_match(&items[i], series, true)) continue;
        for (; !obstacle && i != NO_INDEX; i = items[i].next) {
            if (!may_match(&items[i], series, false)) continue;
            uses += items[i].uses;
            if (items[i].is_fixed || uses > MOST_NARROWED)
                obstacle = &items[i];
            else
                found[count++] = i;
        }
    }
    VECTOR_FREE(&firsts);
    if (obstacle) return obstacle;
    *onlookers = (Onlookers){ARENA_NEW(arena, uint32_t, count), count};
    for (uint32_t i = 0; i < count; i++) onlookers->items[i] = found[i];
    return NULL;
}

/* So that a new series need not be tried on every selector. */
static void add_to_kind(OpenSelectors *all, OpenSelector *selector, uint32_t number) {
    Hash kind = {0};
    const char *name_pattern = "";
    for (uint32_t i = 0; i < selector->test_count; i++) {
        const LabelTest *test = &selector->tests[i];
        if (is_on_name(test)) {
            Hash value = hash_string(test->value);
            kind =
                HASH_WORDS(HASH_PARTS(kind), HASH_PARTS(value), test->is_negated, !test->pattern);
            if (test->pattern && !test->is_negated) name_pattern = test->value;
        } else if (surely_fails(test, "")) {
            kind = hash_combine(kind, hash_string(test->label));
        }
    }
    uint32_t first = map_intern(&all->first_by_kind, kind, number);
    if (first == number) {
        word_index_add(&all->firsts_by_name, name_pattern, number);
        return;
    }
    selector->next = all->items.items[first].next;
    all->items.items[first].next = number;
}

/* ---- Finding them ---- */

uint32_t open_selector_number(const OpenSelectors *all, const Ir *ir, OperationId scan) {
    return map_find(&all->by_scan, operation_of(ir, scan)->hash);
}

static void add_use(OpenSelectors *all, const Ir *ir, OperationId scan, const Query *query,
                    bool is_fixed) {
    uint32_t number = map_intern(&all->by_scan, operation_of(ir, scan)->hash, all->items.count);
    if (number == all->items.count) {
        TermId tests = operation_of(ir, scan)->predicate;
        OpenSelector fresh = {.text = expression_text(ir, &(Node){.operation = scan}, &all->arena),
                              .tests = ARENA_NEW(&all->arena, LabelTest, term_count(ir, tests)),
                              .next = NO_INDEX};
        for (uint32_t i = 0; i < term_count(ir, tests); i++)
            add_test(&fresh, ir, term_child(ir, tests, i), &all->arena);
        add_to_kind(all, &fresh, number);
        VECTOR_PUSH(&all->items, fresh);
    }
    OpenSelector *selector = &all->items.items[number];
    if (!selector->uses++ || (is_fixed && !selector->is_fixed)) selector->query = query->id;
    selector->is_fixed |= is_fixed;
}

static void add_uses_in(OpenSelectors *all, const Memo *memo, GroupId group, const Query *query,
                        bool is_fixed) {
    CandidateId written = memo->groups.first_candidate[group.index];
    const Operation *operation = candidate_operation(memo, written);
    if (operation->kind == OPERATOR_SCAN && !operation->source.index)
        add_use(all, &memo->ir, memo->candidates.operation[written.index], query, is_fixed);
    FOR_EACH_INPUT (input, memo, written)
        add_uses_in(all, memo, memo->inputs.group[input.index], query,
                    is_fixed || is_absence(operation->function));
}

/* The first `wanted` outside strings and comments; else the end of the text. */
static const char *find_in_code(const char *at, char wanted) {
    while (*at && *at != wanted)
        at = is_quote(*at) ? promql_skip_string(at) : at + (*at == '#' ? strcspn(at, "\r\n") : 1);
    return at;
}

/* A variable in the place of a label or a matcher could ask for any series. */
static Node *lower_selector(Ir *ir, const char *text, Arena *scratch) {
    PromqlError unused;
    Node *tree = promql_lower(ir, scratch, text, (PromqlRequest){0}, &unused);
    if (tree || !strstr(text, "${")) return tree;
    return promql_lower(ir, scratch, "{" METRIC_NAME_LABEL "=~\".+\"}", (PromqlRequest){0},
                        &unused);
}

static void add_uses_in_text(OpenSelectors *all, Memo *memo, const char *text, const Query *query,
                             Arena *scratch) {
    for (const char *start = text; *(start = find_in_code(start, '{'));) {
        const char *end = find_in_code(start, '}');
        if (!*end) return;
        const char *selector = arena_copy(scratch, start, (size_t)(end + 1 - start));
        Node *tree =
            promql_follows_name(text, start) ? NULL : lower_selector(&memo->ir, selector, scratch);
        if (tree) add_uses_in(all, memo, memo_add_tree(memo, tree), query, true);
        start = end;
    }
}

static void add_uses_in_templates(OpenSelectors *all, Memo *memo, const Rule *rule,
                                  const Query *query, Arena *scratch) {
    StringVector texts = {0};
    templates_add_queries(rule, &texts, scratch);
    memo->ir.has_variables = true;
    for (uint32_t i = 0; i < texts.count; i++)
        add_uses_in_text(all, memo, texts.items[i], query, scratch);
    VECTOR_FREE(&texts);
}

OpenSelectors open_selectors_find(Memo *memo, const RuleSet *rules) {
    const Workload *workload = rules->workload;
    bool *may_be_edited = ALLOCATE(bool, workload->queries.count);
    OpenSelectors all = {0};
    Arena scratch = {0};
    for (uint32_t i = 0; i < rules->groups.count; i++) {
        const RuleGroup *group = &rules->groups.items[i];
        for (uint32_t j = 0; j < group->rules.count; j++, arena_reset(&scratch)) {
            const Rule *rule = &group->rules.items[j];
            const Query *query = &workload->queries.items[rule->query];
            may_be_edited[rule->query] = !group->foreign_key;
            if (query->status != QUERY_SKIPPED)
                add_uses_in_templates(&all, memo, rule, query, &scratch);
        }
    }
    for (uint32_t i = 0; i < workload->queries.count; i++, arena_reset(&scratch)) {
        const Query *query = &workload->queries.items[i];
        if (query->language != LANGUAGE_PROMQL || query->status == QUERY_SKIPPED) continue;
        memo->ir.has_variables = query->has_variables;
        /* A query that is unreadable here may still run, as behind a feature flag. */
        if (HAS_ID(memo->roots.items[i]))
            add_uses_in(&all, memo, memo->roots.items[i], query, !may_be_edited[i]);
        else
            add_uses_in_text(&all, memo, query->text, query, &scratch);
    }
    arena_free(&scratch);
    free(may_be_edited);
    return all;
}

void open_selectors_free(OpenSelectors *all) {
    for (uint32_t i = 0; i < all->items.count; i++)
        for (uint32_t j = 0; j < all->items.items[i].test_count; j++)
            pattern_free(all->items.items[i].tests[j].pattern);
    VECTOR_FREE(&all->items);
    map_free(&all->by_scan);
    map_free(&all->first_by_kind);
    word_index_free(&all->firsts_by_name);
    arena_free(&all->arena);
}

#include "report/export/open_selectors.h"

#include "frontend/promql/promql.h"
#include "report/export/changes.h"
#include "report/export/metric_names.h"
#include "report/export/semantics.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Each of a new series' onlookers comes to hold its name, so this bounds the output's size. */
enum { MOST_NARROWED = 16 };

/* ---- Matching ---- */

struct LabelTest {
    const char *label, *value;
    pcre2_code *pattern; /* NULL for an equality */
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
        int status;
        PCRE2_SIZE offset;
        test.pattern = pcre2_compile((PCRE2_SPTR)test.value, PCRE2_ZERO_TERMINATED,
                                     PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL | PCRE2_UTF,
                                     &status, &offset, NULL);
        if (!test.pattern) return;
    }
    selector->tests[selector->test_count++] = test;
}

static bool surely_fails(const LabelTest *test, const char *value) {
    if (!test->pattern) return (strcmp(test->value, value) == 0) == test->is_negated;
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    CHECK(match);
    int status =
        pcre2_match(test->pattern, (PCRE2_SPTR)value, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
    pcre2_match_data_free(match);
    return test->is_negated ? status >= 0 : status == PCRE2_ERROR_NOMATCH;
}

static bool may_match(const OpenSelector *selector, NewSeries series) {
    for (uint32_t i = 0; i < selector->test_count; i++) {
        const LabelTest *test = &selector->tests[i];
        const char *value = strcmp(test->label, METRIC_NAME_LABEL) == 0
                                ? series.name
                                : rule_label(series.labels, test->label);
        if (!value && surely_lacks_label(series.memo, series.result, test->label)) value = "";
        if (value && surely_fails(test, value)) return false;
    }
    return true;
}

/* The key of the letters with which every name that it matches starts. */
static Hash prefix_key(const OpenSelector *selector) {
    for (uint32_t i = 0; i < selector->test_count; i++) {
        const LabelTest *test = &selector->tests[i];
        if (test->is_negated || strcmp(test->label, METRIC_NAME_LABEL) != 0 ||
            strchr(test->value, '|'))
            continue;
        size_t length = 0;
        while (is_name_character(test->value[length])) length++;
        /* Anything else may make the last letter optional. */
        if (length && test->value[length] != '.') length--;
        return hash_bytes(test->value, length);
    }
    return hash_bytes("", 0);
}

const OpenSelector *find_onlookers(const OpenSelectors *all, NewSeries series, Onlookers *onlookers,
                                   Arena *arena) {
    uint32_t found[MOST_NARROWED], count = 0, uses = 0;
    for (size_t length = 0; all->items.count; length++) {
        uint32_t i = map_find(&all->first_by_prefix, hash_bytes(series.name, length));
        for (; i != NO_INDEX; i = all->items.items[i].next) {
            const OpenSelector *selector = &all->items.items[i];
            if (!may_match(selector, series)) continue;
            uses += selector->uses;
            if (selector->is_fixed || uses > MOST_NARROWED) return selector;
            found[count++] = i;
        }
        if (!is_name_character(series.name[length])) break;
    }
    *onlookers = (Onlookers){ARENA_NEW(arena, uint32_t, count), count};
    for (uint32_t i = 0; i < count; i++) onlookers->items[i] = found[i];
    return NULL;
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
        uint32_t first = map_intern(&all->first_by_prefix, prefix_key(&fresh), number);
        if (first != number) {
            fresh.next = all->items.items[first].next;
            all->items.items[first].next = number;
        }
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

static const char *closing_brace(const char *at) {
    for (char quote = 0; *at && (quote || *at != '}'); at++) {
        if (quote && quote != '`' && *at == '\\' && at[1])
            at++;
        else if (quote ? *at == quote : strchr("\"'`", *at) != NULL)
            quote = quote ? '\0' : *at;
    }
    return at;
}

/* A query that is unreadable here may still run, as behind a feature flag. */
static void add_uses_in_text(OpenSelectors *all, Memo *memo, const Query *query, Arena *scratch) {
    const char *text = query->text;
    memo->ir.has_variables = query->has_variables;
    for (const char *start = text; (start = strchr(start, '{'));) {
        const char *end = closing_brace(start);
        if (!*end) return;
        PromqlError unused;
        Node *tree = start > text && is_name_character(start[-1])
                         ? NULL
                         : promql_lower(&memo->ir, scratch,
                                        arena_copy(scratch, start, (size_t)(end + 1 - start)),
                                        (PromqlRequest){0}, &unused);
        if (tree) add_uses_in(all, memo, memo_add_tree(memo, tree), query, true);
        arena_reset(scratch);
        start = end;
    }
}

OpenSelectors open_selectors_find(Memo *memo, const RuleSet *rules) {
    const Workload *workload = rules->workload;
    bool *may_be_edited = ALLOCATE(bool, workload->queries.count);
    for (uint32_t i = 0; i < rules->groups.count; i++) {
        const RuleGroup *group = &rules->groups.items[i];
        for (uint32_t j = 0; j < group->rules.count; j++)
            may_be_edited[group->rules.items[j].query] = !group->foreign_key;
    }
    OpenSelectors all = {0};
    Arena scratch = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        if (query->language != LANGUAGE_PROMQL || query->status == QUERY_SKIPPED) continue;
        if (HAS_ID(memo->roots.items[i]))
            add_uses_in(&all, memo, memo->roots.items[i], query, !may_be_edited[i]);
        else
            add_uses_in_text(&all, memo, query, &scratch);
    }
    arena_free(&scratch);
    free(may_be_edited);
    return all;
}

void open_selectors_free(OpenSelectors *all) {
    for (uint32_t i = 0; i < all->items.count; i++)
        for (uint32_t j = 0; j < all->items.items[i].test_count; j++)
            pcre2_code_free(all->items.items[i].tests[j].pattern);
    VECTOR_FREE(&all->items);
    map_free(&all->by_scan);
    map_free(&all->first_by_prefix);
    arena_free(&all->arena);
}

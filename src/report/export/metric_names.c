#include "report/export/metric_names.h"

#include "frontend/promql/promql.h"
#include "report/export/semantics.h"

#include <ctype.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* ---- Selectors without a name ---- */

typedef struct {
    const char *label, *value;
    pcre2_code *pattern; /* NULL for an equality */
    bool is_negated;
} LabelTest;

struct OpenSelector {
    const char *text;
    LabelTest *tests; /* without those that only a request, or only Go, could decide */
    uint32_t test_count;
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

static void add_open_selector(MetricNames *names, const Ir *ir, OperationId scan) {
    TermId tests = operation_of(ir, scan)->predicate;
    Text text = {0};
    promql_print(ir, &(Node){.operation = scan}, &text);
    OpenSelector selector = {arena_string(&names->arena, text_string(&text)),
                             ARENA_NEW(&names->arena, LabelTest, term_count(ir, tests)), 0};
    text_free(&text);
    for (uint32_t i = 0; i < term_count(ir, tests); i++)
        add_test(&selector, ir, term_child(ir, tests, i), &names->arena);
    VECTOR_PUSH(&names->open_selectors, selector);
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

const char *selector_that_may_match(const MetricNames *names, const Memo *memo, GroupId result,
                                    const char *name, RuleLabels labels) {
    for (uint32_t i = 0; i < names->open_selectors.count; i++) {
        const OpenSelector *selector = &names->open_selectors.items[i];
        bool fails = false;
        for (uint32_t j = 0; j < selector->test_count && !fails; j++) {
            const LabelTest *test = &selector->tests[j];
            const char *value = strcmp(test->label, METRIC_NAME_LABEL) == 0
                                    ? name
                                    : rule_label(labels, test->label);
            if (!value && surely_lacks_label(memo, result, test->label)) value = "";
            fails = value && surely_fails(test, value);
        }
        if (!fails) return selector->text;
    }
    return NULL;
}

/* ---- What the input has ---- */

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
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
static void add_selectors_in(Memo *memo, const char *text, Arena *scratch) {
    for (const char *start = text; (start = strchr(start, '{'));) {
        const char *end = closing_brace(start);
        if (!*end) return;
        PromqlError unused;
        Node *tree = start > text && is_name_character(start[-1])
                         ? NULL
                         : promql_lower(&memo->ir, scratch,
                                        arena_copy(scratch, start, (size_t)(end + 1 - start)),
                                        (PromqlRequest){0}, &unused);
        if (tree) memo_add_tree(memo, tree);
        arena_reset(scratch);
        start = end;
    }
}

MetricNames metric_names_find(Memo *memo, const RuleSet *rules) {
    const Workload *workload = rules->workload;
    MetricNames names = {0};
    Arena scratch = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        if (query->recorded_as) map_intern(&names.taken, hash_string(query->recorded_as), 0);
        if (query->status != QUERY_UNREADABLE || query->language != LANGUAGE_PROMQL) continue;
        memo->ir.has_variables = query->has_variables;
        add_selectors_in(memo, query->text, &scratch);
    }
    arena_free(&scratch);
    for (uint32_t i = 0; i < workload->facts.sources.count; i++)
        map_intern(&names.taken, hash_string(workload->facts.sources.items[i].name), 0);
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        const Operation *scan = group_operation(memo, group);
        if (scan->kind != OPERATOR_SCAN || scan->flags & FLAG_TABLE) continue;
        CandidateId written = memo->groups.first_candidate[group.index];
        if (scan->source.index)
            map_intern(&names.taken, hash_string(symbol_text(&memo->ir.symbols, scan->source)), 0);
        else
            add_open_selector(&names, &memo->ir, memo->candidates.operation[written.index]);
    }
    return names;
}

void metric_names_free(MetricNames *names) {
    for (uint32_t i = 0; i < names->open_selectors.count; i++) {
        const OpenSelector *selector = &names->open_selectors.items[i];
        for (uint32_t j = 0; j < selector->test_count; j++)
            pcre2_code_free(selector->tests[j].pattern);
    }
    VECTOR_FREE(&names->open_selectors);
    map_free(&names->taken);
    arena_free(&names->arena);
}

/* ---- New names ---- */

enum { LONGEST_PART = 80 };

static void add_word(Text *part, const char *word, size_t length) {
    if (!length || part->length + length > LONGEST_PART) return;
    if (part->length || isdigit((unsigned char)*word)) text_add_char(part, '_');
    for (size_t i = 0; i < length; i++)
        text_add_char(part, (char)(is_name_character(word[i]) ? word[i] : '_'));
}

static void add_level(const Memo *memo, GroupId result, Text *level) {
    const Ir *ir = &memo->ir;
    TermId labels = memo->groups.labels[result.index];
    bool closed = memo->groups.traits[result.index] & TRAIT_CLOSED_LABELS;
    if (!closed) text_add(level, term_count(ir, labels) ? "without" : "series");
    for (uint32_t i = 0; i < term_count(ir, labels); i++) {
        const char *label = term_text(ir, term_child(ir, labels, i));
        add_word(level, label, strlen(label));
    }
    if (!level->length) text_add(level, "all");
}

/* Of a recorded name, the part between its colons. A rate's counter loses its _total. */
static void add_metric(const char *name, bool is_rate, Text *metric) {
    const char *colon = strchr(name, ':');
    if (colon && strchr(colon + 1, ':')) name = colon + 1;
    size_t length = strcspn(name, ":"), suffix = strlen("_total");
    if (is_rate && length > suffix && strncmp(name + length - suffix, "_total", suffix) == 0)
        length -= suffix;
    add_word(metric, name, MIN(length, (size_t)LONGEST_PART));
}

static const char *word_for(const Operation *operation) {
    if (operation->kind == OPERATOR_FILTER) return "filtered";
    if (operation->function == FUNCTION_DIVIDE && operation->kind == OPERATOR_JOIN) return "ratio";
    const char *name = function_name(operation->function);
    return isalpha((unsigned char)*name) ? name : "";
}

const char *metric_name_for(const Memo *memo, GroupId result, const RuleGroup *group,
                            uint32_t attempt, Arena *arena) {
    Text level = {0}, metric = {0}, operations = {0};
    add_level(memo, result, &level);
    bool is_rate = false;
    for (GroupId below = result;; below = group_input(memo, below, 0)) {
        const Operation *operation = group_operation(memo, below);
        const char *word = word_for(operation);
        add_word(&operations, word, strlen(word));
        is_rate |= operation->function >= FUNCTION_RATE && operation->function <= FUNCTION_IRATE;
        if (operation->range_ms && !(operation->flags & FLAG_LATEST) &&
            operations.length < LONGEST_PART)
            text_add_duration(&operations, operation->range_ms);
        if (memo->candidates.input_count[memo->groups.first_candidate[below.index].index]) continue;
        add_metric(symbol_text(&memo->ir.symbols, operation->source), is_rate, &metric);
        break;
    }
    Hash hash = hash_combine(memo->groups.hash[result.index], hash_string(group->name));
    Hash file = hash_string(group->file_name);
    if (attempt) hash = HASH_WORDS(HASH_PARTS(hash), HASH_PARTS(file), attempt);
    const char *name = arena_format(
        arena, "%s:%s:%s_%08x", text_string(&level), metric.length ? metric.bytes : "value",
        operations.length ? operations.bytes : "value", (unsigned)(hash.low & UINT32_MAX));
    text_free(&level);
    text_free(&metric);
    text_free(&operations);
    return name;
}

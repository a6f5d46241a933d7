#include "frontend/promql/selector.h"

#include "frontend/promql/regex.h"

typedef struct {
    TermList tests;
    /* Something in it fails for a series without labels, as Prometheus demands. */
    bool is_narrow;
} Selector;

static TermId parse_test(Parser *parser, bool *is_narrow) {
    Ir *ir = parser->ir;
    Token *token = &parser->token;
    bool is_quoted = token->kind == TOKEN_STRING;
    if (!is_quoted && token->kind != TOKEN_WORD)
        promql_refuse_token(parser, "a label name or \"}\"");
    Symbol label =
        is_quoted ? token->string : symbol_intern(&ir->symbols, token->start, token->length);
    promql_advance(parser);

    Function function = token->function;
    Symbol value = label;
    const char *place = NULL;
    if (function_is_label_test(function)) {
        promql_advance(parser);
        value = token->string;
        place = token->start;
        require(parser, TOKEN_STRING, "a label value in quotes");
    } else if (is_quoted) {
        function = FUNCTION_LABEL_EQUAL;
        label = symbol_intern(&ir->symbols, METRIC_NAME_LABEL, strlen(METRIC_NAME_LABEL));
    } else {
        promql_refuse_token(parser, "=, !=, =~ or !~");
    }

    bool matches_empty = symbol_length(&ir->symbols, value) == 0;
    if (function == FUNCTION_LABEL_MATCHES || function == FUNCTION_LABEL_NOT_MATCHES)
        promql_check_matcher(parser, place, value, *is_narrow ? NULL : &matches_empty);
    bool is_negated =
        function == FUNCTION_LABEL_NOT_EQUAL || function == FUNCTION_LABEL_NOT_MATCHES;
    *is_narrow |= matches_empty == is_negated;
    TermId column = ir_column(ir, label);
    return ir_call(ir, function, (TermId[]){column, ir_string(ir, value)}, 2);
}

static Selector parse_tests(Parser *parser, bool has_name) {
    Selector selector = {.is_narrow = has_name};
    if (!take(parser, '{')) return selector;
    while (parser->token.kind != '}') {
        const char *place = parser->token.start;
        TermId test = parse_test(parser, &selector.is_narrow);
        if (has_name && test_is_on_name(parser->ir, test))
            promql_refuse(parser, place, "the metric name is already given before the braces");
        promql_push_term(parser, &selector.tests, test);
        if (!take(parser, ',')) break;
    }
    require(parser, '}', "\",\" or \"}\"");
    return selector;
}

/* The test that gives the source. Of several, the order in which they are written must not tell. */
static TermId find_name_test(const Ir *ir, TermList tests) {
    TermId found = NO_ID(TermId);
    for (uint32_t i = 0; i < tests.count; i++) {
        TermId test = tests.items[i];
        if (test_is_on_name(ir, test) && test_gives_value(ir, test) &&
            !(term_of(ir, test)->traits & TERM_HAS_VARIABLE) &&
            (!HAS_ID(found) ||
             symbol_compare(&ir->symbols, test_value(ir, test), test_value(ir, found)) < 0))
            found = test;
    }
    return found;
}

Expression *promql_parse_selector(Parser *parser, const Token *name) {
    Ir *ir = parser->ir;
    const char *start = name ? name->start : parser->token.start;
    Selector selector = parse_tests(parser, name != NULL);
    if (!selector.is_narrow)
        promql_refuse(parser, start,
                      "a selector needs a metric name, or a test that an empty label fails");

    Operation scan = {.kind = OPERATOR_SCAN};
    TermId name_test = name ? NO_ID(TermId) : find_name_test(ir, selector.tests);
    if (name) scan.source = symbol_intern(&ir->symbols, name->start, name->length);
    if (HAS_ID(name_test)) scan.source = test_value(ir, name_test);
    TermList rest = {0};
    for (uint32_t i = 0; i < selector.tests.count; i++)
        if (!SAME_ID(selector.tests.items[i], name_test))
            promql_push_term(parser, &rest, selector.tests.items[i]);
    if (rest.count) scan.predicate = ir_set(ir, rest.items, rest.count);

    Expression *result = promql_wrap(parser, start, TYPE_VECTOR, scan, NULL);
    result->tests = selector.tests;
    return result;
}

static int compare_keys(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

TermId promql_absent_labels(Parser *parser, TermList tests) {
    Ir *ir = parser->ir;
    uint64_t *keys = ARENA_NEW(parser->arena, uint64_t, tests.count);
    for (uint32_t i = 0; i < tests.count; i++)
        keys[i] = (uint64_t)test_label(ir, tests.items[i]).index << 32 | i;
    qsort(keys, tests.count, sizeof *keys, compare_keys);

    TermList kept = {0};
    uint32_t equalities = 0;
    for (uint32_t i = 0; i < tests.count; i++) {
        TermId test = tests.items[(uint32_t)keys[i]];
        equalities += test_is_equality(ir, test);
        if (i + 1 < tests.count && keys[i + 1] >> 32 == keys[i] >> 32) continue;
        if (test_names_absent(ir, test, equalities)) promql_push_term(parser, &kept, test);
        equalities = 0;
    }
    return ir_set(ir, kept.items, kept.count);
}

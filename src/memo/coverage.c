#include "memo/coverage.h"

#include "frontend/sql/names.h"

static bool is_per_series(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    CandidateId definition = memo->groups.first_candidate[group.index];
    return operation->kind == OPERATOR_TIME_RANGE || operation->kind == OPERATOR_TIME_SHIFT ||
           (operation->kind == OPERATOR_AGGREGATE && operation->grouping == GROUPING_SERIES &&
            memo->candidates.input_count[definition.index] == 1);
}

static bool is_constant(const Ir *ir, TermId term) {
    TermKind kind = term_of(ir, term)->kind;
    return kind == TERM_NUMBER || kind == TERM_STRING || kind == TERM_LIST;
}

/* A pattern, or a comparison with a truth value, a date or a time. A cast to another type could
 * change which values count as equal. */
static bool is_wider_sql_test(const Ir *ir, TermId test) {
    if (term_count(ir, test) != 2) return false;
    TermId other = term_child(ir, test, 1);
    if (!function_is_comparison(term_of(ir, test)->function))
        return is_constant(ir, other) &&
               (term_is_total(ir, test, "LIKE") || term_is_total(ir, test, "NOT LIKE") ||
                term_is_total(ir, test, "ILIKE") || term_is_total(ir, test, "NOT ILIKE"));
    if (!term_is_total(ir, other, SQL_CAST))
        return term_is_total(ir, other, SQL_TRUE) || term_is_total(ir, other, "FALSE");
    const char *type = term_text(ir, term_child(ir, other, 1));
    return is_constant(ir, term_child(ir, other, 0)) &&
           (strcmp(type, "date") == 0 || string_starts_with(type, "timestamp"));
}

/* A test of one column against literals, which a group's key passes exactly if its rows do.
 * PromQL's functions drop the metric name, so a test on that could not be repeated above them. */
static bool is_liftable(const Ir *ir, TermId test, Lifting lifting) {
    Function function = term_of(ir, test)->function;
    /* A dashboard's variable is mostly matched by pattern, as it may stand for several values. */
    if (function == FUNCTION_LABEL_EQUAL || function == FUNCTION_LABEL_NOT_EQUAL ||
        (function_is_label_test(function) &&
         (lifting == LIFT_PATTERNS || term_of(ir, test)->traits & TERM_HAS_VARIABLE)))
        return strcmp(term_text(ir, test_label(ir, test)), METRIC_NAME_LABEL) != 0;
    bool unary = function == FUNCTION_IS_NULL || function == FUNCTION_IS_NOT_NULL;
    bool binary =
        function_is_comparison(function) || function == FUNCTION_IN || function == FUNCTION_NOT_IN;
    bool plain = unary || (binary && is_constant(ir, term_child(ir, test, 1)));
    return (plain || (lifting == LIFT_PATTERNS && is_wider_sql_test(ir, test))) &&
           term_of(ir, test_label(ir, test))->kind == TERM_COLUMN;
}

Coverage coverage_of(Memo *memo, GroupId group, Lifting lifting) {
    Ir *ir = &memo->ir;
    Hash definition = {0};
    GroupId below = group;
    for (; is_per_series(memo, below); below = group_input(memo, below, 0))
        definition = hash_combine(definition, group_operation(memo, below)->hash);
    /* Over several metrics, a wider selection can make series clash once their names are gone. And
     * a test that can fail must not meet more rows than it did. */
    const Operation *scan = group_operation(memo, below);
    if (scan->kind != OPERATOR_SCAN || !scan->source.index ||
        term_of(ir, scan->predicate)->traits & TERM_CAN_FAIL)
        return (Coverage){memo->groups.hash[group.index], EMPTY_LIST};

    Hash source = symbol_hash(&ir->symbols, scan->source);
    definition = HASH_WORDS(HASH_PARTS(definition), HASH_PARTS(source), scan->flags,
                            scan->value.index, scan->arguments.index);
    VECTOR(TermId) lifted = {0};
    for (uint32_t i = 0; i < term_count(ir, scan->predicate); i++) {
        TermId test = term_child(ir, scan->predicate, i);
        if (is_liftable(ir, test, lifting))
            VECTOR_PUSH(&lifted, test);
        else
            definition = hash_combine(definition, term_of(ir, test)->hash);
    }
    bool all = lifted.count == term_count(ir, scan->predicate);
    Coverage coverage = {definition,
                         all ? scan->predicate : ir_list(ir, lifted.items, lifted.count)};
    VECTOR_FREE(&lifted);
    return coverage;
}

/* Whether a pattern such as `a|b` has `value` among its alternatives. */
static bool lists(const char *pattern, const char *value) {
    for (size_t length = strlen(value);; pattern++) {
        size_t alternative = strcspn(pattern, "|");
        if (alternative == length && memcmp(pattern, value, length) == 0) return true;
        pattern += alternative;
        if (!*pattern) return false;
    }
}

static bool holds_nul(const Ir *ir, TermId string) {
    return strlen(term_text(ir, string)) !=
           symbol_length(&ir->symbols, term_of(ir, string)->symbol);
}

/* Whether the literal `value` surely passes. Two SQL strings can spell one date or number. */
static bool value_passes(const Ir *ir, TermId value, TermId test) {
    Function function = term_of(ir, test)->function;
    if (function == FUNCTION_IS_NOT_NULL || function == FUNCTION_IS_NULL)
        return function == FUNCTION_IS_NOT_NULL;
    TermId other = term_child(ir, test, 1);
    if (function == FUNCTION_IN) return set_contains(ir, other, value);
    if ((term_of(ir, value)->traits | term_of(ir, other)->traits) & TERM_HAS_VARIABLE) return false;
    if (function != FUNCTION_LABEL_MATCHES && function != FUNCTION_LABEL_NOT_MATCHES)
        return function == FUNCTION_LABEL_NOT_EQUAL && !SAME_ID(value, other);
    const char *pattern = term_text(ir, other);
    return !holds_nul(ir, value) && !holds_nul(ir, other) && !strpbrk(pattern, ".*+?[]{}()^$\\") &&
           lists(pattern, term_text(ir, value)) == (function == FUNCTION_LABEL_MATCHES);
}

/* A test follows from itself, and `l != "b"` and `l =~ "a|c"` follow from `l = "a"`. */
static bool test_follows(const Ir *ir, TermId test, TermId selection) {
    if (set_contains(ir, selection, test)) return true;
    if (test_is_equality(ir, test)) return false;
    for (uint32_t i = 0; i < term_count(ir, selection); i++) {
        TermId other = term_child(ir, selection, i);
        if (test_is_equality(ir, other) && SAME_ID(test_label(ir, other), test_label(ir, test)) &&
            value_passes(ir, term_child(ir, other, 1), test))
            return true;
    }
    return false;
}

bool selection_implies(const Ir *ir, TermId narrow, TermId wide) {
    if (SAME_ID(narrow, wide)) return true;
    for (uint32_t i = 0; i < term_count(ir, wide); i++)
        if (!test_follows(ir, term_child(ir, wide, i), narrow)) return false;
    return true;
}

TermId selection_covering(Ir *ir, TermId one, TermId other) {
    if (selection_implies(ir, other, one)) return one;
    VECTOR(TermId) tests = {0};
    const TermId sides[] = {one, other};
    for (uint32_t side = 0; side < 2; side++)
        for (uint32_t i = 0; i < term_count(ir, sides[side]); i++)
            if (test_follows(ir, term_child(ir, sides[side], i), sides[1 - side]))
                VECTOR_PUSH(&tests, term_child(ir, sides[side], i));
    TermId covering = tests.count ? ir_set(ir, tests.items, tests.count) : EMPTY_LIST;
    VECTOR_FREE(&tests);
    return covering;
}

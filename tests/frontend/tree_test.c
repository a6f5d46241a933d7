/* The operators that a query becomes, and each of them printed on its own. */
#include "tests/frontend/lowering.h"

typedef void Describe(Ir *ir, const Node *node, Text *text);

static const char *lower_and(Describe *describe, const char *query) {
    Ir ir;
    ir_init(&ir);
    Arena arena = {0};
    Text text = {0};
    PromqlError error;
    const Node *tree = promql_lower(&ir, &arena, query, INSTANT, &error);
    if (tree) describe(&ir, tree, &text);
    const char *outcome = test_format("%s", tree ? text_string(&text) : error.message);
    text_free(&text);
    arena_free(&arena);
    ir_free(&ir);
    return outcome;
}

static void describe_operators(Ir *ir, const Node *node, Text *text) {
    text_format(text, "%s<", operator_name(operation_of(ir, node->operation)->kind));
    promql_print(ir, &(Node){.operation = node->operation}, text);
    text_add(text, ">");
    for (uint32_t i = 0; i < node->input_count; i++) {
        text_add(text, " ");
        describe_operators(ir, node->inputs[i], text);
    }
}

static void describe_arguments(Ir *ir, const Node *node, Text *text) {
    promql_print_term(ir, operation_of(ir, node->operation)->arguments, text);
}

static void describe_predicate(Ir *ir, const Node *node, Text *text) {
    promql_print_term(ir, operation_of(ir, node->operation)->predicate, text);
}

static void describe_scan_as_filter(Ir *ir, const Node *node, Text *text) {
    TermId tests = operation_of(ir, node->inputs[0]->operation)->predicate;
    Operation filter = {.kind = OPERATOR_FILTER, .predicate = tests};
    promql_print(ir, &(Node){.operation = ir_operation(ir, filter)}, text);
}

/* In prefix order. */
static const char *operators(const char *query) { return lower_and(describe_operators, query); }
static const char *arguments(const char *query) { return lower_and(describe_arguments, query); }
static const char *predicate(const char *query) {
    reprint(query);
    return lower_and(describe_predicate, query);
}

TEST(selectors_become_ranges_over_scans) {
    EXPECT_EXAMPLES(
        operators, {"m{a=\"b\"}", "TimeRange<latest($1[5m])> Scan<m{a=\"b\"}>"},
        {"m[1m] offset 1h", "TimeRange<$1[1m]> TimeShift<$1 offset 1h> Scan<m>"},
        {"m[1m] offset 0", "TimeRange<$1[1m]> Scan<m>"},
        {"vector(1)[1h:1m] @ 70 offset 1m", "PromqlSubquery<$1[1h:1m] @ 10> Call<vector(1)>"});
}

TEST(the_vector_is_the_first_input) {
    EXPECT_EXAMPLES(
        operators, {"2 / vector(1)", "Project<2 / $1> Call<vector(1)>"},
        {"time() - vector(1)", "Project<$2 - $1> Call<vector(1)> Call<time()>"},
        {"time() < vector(1)", "Filter<$2 < $1> Call<vector(1)> Call<time()>"},
        {"topk(time(), vector(1))", "Aggregate<topk($2, $1)> Call<vector(1)> Call<time()>"},
        {"histogram_fraction(time(), -time(), vector(1))",
         "Call<histogram_fraction($2, $3, $1)> Call<vector(1)> Call<time()> Project<-$1> "
         "Call<time()>"});
}

TEST(each_construct_has_its_operator) {
    EXPECT_EXAMPLES(
        operators, {"1 + 2", "Project<3>"}, {"'a'", "Project<\"a\">"},
        {"vector(1) > bool 2", "Project<$1 > bool 2> Call<vector(1)>"},
        {"vector(1) / on (a) vector(2)",
         "BinaryOp<$1 / on (a) $2> Call<vector(1)> Call<vector(2)>"},
        {"year()", "Project<year($1)> Call<vector($1)> Call<time()>"},
        {"sum by (job) (rate(m[1m]))",
         "Aggregate<sum by (job) ($1)> Aggregate<rate($1)> TimeRange<$1[1m]> Scan<m>"},
        {"absent_over_time(m[1m])", "Call<absent_over_time($1)> TimeRange<$1[1m]> Scan<m>"});
}

TEST(an_aggregate_lists_only_its_parameter) {
    EXPECT_EXAMPLES(arguments, {"sum(x)", ""}, {"predict_linear(x[1h], 60)", "60"},
                    {"quantile(scalar(y), x)", "$2"}, {"clamp(x, 0, time())", "$1, 0, $2"});
}

TEST(absent_is_named_by_the_tests_as_written) {
    EXPECT_EXAMPLES(
        predicate, {"absent({__name__=\"x\", a=\"1\", b=~\"2\", c=\"\"})", "a=\"1\""},
        {"absent_over_time((x{a=\"1\"}[5m] offset 1m))", "a=\"1\""},
        {"absent(x{a=~\"2\", a=\"1\"})", "a=\"1\""}, {"absent(x{a=\"1\", a=~\"0\"})", ""},
        {"absent(x{a=\"1\", a=\"1\", b=\"2\"})", "b=\"2\""}, {"absent(+x{a=\"1\"})", ""},
        {"absent(sum(x{a=\"1\"}))", ""}, {"absent_over_time(x{a=\"1\"}[5m:])", ""});
}

TEST(a_filter_of_label_tests_prints_as_braces) {
    EXPECT_TEXT(lower_and(describe_scan_as_filter, "m{job='a'}"), "$1{job=\"a\"}");
}

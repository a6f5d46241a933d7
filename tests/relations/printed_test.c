/* A plan's text is all that it has, so each expression must read back as what printed it. */
#include "replay/verify.h"
#include "tests/relations/queries.h"

static const char *reprinted(OperatorKind kind, const char *expression) {
    Ir ir;
    ir_init(&ir);
    Operation operation = {.kind = kind};
    SqlError error;
    Text text = {0};
    if (sql_read_operation(&ir, expression, &operation, &error))
        sql_print_operation(&ir, &operation, &text);
    else
        text_format(&text, "%s, at: %.20s", error.message, expression + error.offset);
    const char *kept = test_format("%s", text_string(&text));
    text_free(&text);
    ir_free(&ir);
    return kept;
}

TEST(expressions_read_back) {
    static const struct {
        OperatorKind kind;
        const char *expression;
    } examples[] = {
        {OPERATOR_SCAN, "\"my table\" BY TIME ts WHERE a = 'it''s' AND (b OR NOT c IS NULL)"},
        {OPERATOR_FILTER, "$1 WHERE \"NULL\" <> NULL AND a = E'\\\\x\\x0a' AND b = '\\x0a'"},
        {OPERATOR_FILTER, "$1 WHERE id#2 - -1 > -(#1 + 2.0) * 1e+300 AND outer(id, 2) IN (1)"},
        {OPERATOR_SELECT, "SELECT *, (a || b) ->> c AS #1, $1.value AS \"?column?\" FROM $1"},
        {OPERATOR_AGGREGATE, "SELECT count(DISTINCT a) FROM $1 GROUP BY CAST(b AS numeric(5, 2))"},
        {OPERATOR_AGGREGATE, "TOP 3 OF $1 BY $1.value"},
        {OPERATOR_MEASURES, "SELECT count(*), topK(3)(a), string_agg(a, ',' ORDER BY b ASC NULLS "
                            "LAST) FILTER (WHERE c) FROM $1"},
        {OPERATOR_ZIP, "ZIP $1 AS count(*), $2, $3 AS quantile(x, 0.5)"},
        {OPERATOR_TABLE_JOIN, "$1 MARK JOIN $2 ON (a = b) IS TRUE AS mark#1"},
        {OPERATOR_SET, "$1 RECURSIVE UNION $2"},
        {OPERATOR_LIMIT, "$1 OFFSET 2"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        EXPECT_TEXT(reprinted(examples[i].kind, examples[i].expression), examples[i].expression);
}

TEST(broken_expressions_are_refused_with_their_place) {
    EXPECT_TEXT(reprinted(OPERATOR_FILTER, "$1 WHERE a = 1 and b"), "expected the end, at: and b");
    EXPECT_TEXT(reprinted(OPERATOR_FILTER, "$1 WHERE a = 'b"), "expected a closing quote, at: ");
    EXPECT_TEXT(reprinted(OPERATOR_FILTER, "$1 WHERE f(a,)"), "expected a name, at: )");
    EXPECT_TEXT(reprinted(OPERATOR_SET, "$1 JOIN $2"),
                "expected a set operation on $1 and $2, at: $1 JOIN $2");
    Text deep = {0}, chain = {0};
    for (int i = 0; i < 100000; i++) {
        text_add(&deep, i ? "(" : "$1 WHERE ");
        text_add(&chain, i ? " + a" : "$1 WHERE a");
    }
    EXPECT_CONTAINS(reprinted(OPERATOR_FILTER, text_string(&deep)), "expected fewer levels");
    EXPECT_CONTAINS(reprinted(OPERATOR_FILTER, text_string(&chain)), "expected fewer levels");
    text_free(&deep);
    text_free(&chain);
}

static void expect_to_read_back(const Ir *ir, const Node *node) {
    const Operation *operation = operation_of(ir, node->operation);
    Text text = {0};
    sql_print_operation(ir, operation, &text);
    /* A plan has fields for times. */
    if (operation->kind != OPERATOR_TIME_RANGE && operation->kind != OPERATOR_TIME_SHIFT)
        EXPECT_TEXT(reprinted(operation->kind, text_string(&text)), text_string(&text));
    text_free(&text);
    for (uint32_t i = 0; i < node->input_count; i++) expect_to_read_back(ir, node->inputs[i]);
}

SQL_TEST(the_operators_of_random_queries_read_back) {
    Random random = {2};
    Text queries = {0};
    for (int i = 0; i < scaled(1000); i++) add_random_query(&random, &queries);
    Workload workload = workload_of_queries(text_string(&queries));
    Ir ir;
    ir_init(&ir);
    for (uint32_t i = 0; i < workload.queries.count; i++) {
        SqlError error;
        const Node *root =
            sql_lower(&ir, &workload.arena, &workload.queries.items[i], &workload.catalog, &error);
        if (EXPECT_THAT(root, "%s\n%s", workload.queries.items[i].text, error.message))
            expect_to_read_back(&ir, root);
    }
    ir_free(&ir);
    workload_free(&workload);
    text_free(&queries);
}

SQL_TEST(plans_of_random_queries_verify) {
    for (int batch = 0; batch < scaled(1); batch++) {
        Random random = {1000 + (uint64_t)batch};
        Text queries = {0};
        for (int i = 0; i < 60; i++) add_random_query(&random, &queries);
        Workload workload = workload_of_queries(text_string(&queries));
        PlanOptions options = plan_options_default();
        Arena arena = {0};
        const Value *plan;
        Verification verification = {0};
        Error error;
        bool ran =
            plan_as_document(&workload, &options, &arena, &plan, &error) &&
            verify(&workload, plan, &(VerifyOptions){.seed = random.state}, &verification, &error);
        EXPECT_THAT(ran, "%s", error.message);
        /* Some can have no rows. */
        for (uint32_t i = 0; ran && i < workload.queries.count; i++) {
            const char *reason = verification.verdicts[i].reason;
            EXPECT_THAT(!reason || strstr(reason, "gave no value"), "%s\n%s",
                        workload.queries.items[i].text, reason);
        }
        EXPECT(verification.counts[VERDICT_VERIFIED] > 48);
        verification_free(&verification);
        arena_free(&arena);
        workload_free(&workload);
        text_free(&queries);
    }
}

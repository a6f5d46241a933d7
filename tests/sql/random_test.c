/* Random expressions print as text that lowers to the same term. */
#include "tests/sql/lowering.h"
#include "tests/support/grammar.h"

/* Each dialect adds D. */
static const Grammar common = {
    .recursive = "VB",
    .rules['V'] =
        FORMS("%L", "%L", "(%V)", "- %V", "%V %A %V", "(%V) %A (%V)", "%V %A (%V)", "(%B)",
              "(~ %V)", "abs(%V)", "coalesce(%V, %V)", "nullif(%V, %V)", "greatest(%V, %V)",
              "CAST(%V AS %T)", "(%V)::%T", "CASE WHEN %B THEN %V END",
              "CASE %V WHEN %V THEN %V ELSE %V END", "(ARRAY[%V, %V])[%V]", "(%V).field",
              "(%V, %V)", "extract(hour FROM %V)", "substring((%V) FROM 1 FOR 2)", "%D",
              "((%V) COLLATE \"C\")", "f(%V, named => %V)", "(%V)[%V:]", "(%V)[:%V]"),
    .rules['B'] =
        FORMS("%L %C %L", "%V %C %V", "(%B)", "NOT %B", "%B AND %B", "%B OR %B", "(%B) AND (%B)",
              "(%B) OR (%B)", "NOT (%B)", "(%V) IS %I", "%V %N IN (%L, %L)", "%V %N IN (%V)",
              "(%V) %N BETWEEN (%V) AND (%V)", "%V %N LIKE 'a_'", "%V %N ILIKE (%V)",
              "((%V) IS %N DISTINCT FROM (%V))", "%V %C ANY (ARRAY[%V])"),
    .rules['L'] = FORMS("latency", "bytes", "region", "user_id", "ts", "0", "1", "-1", "2.0",
                        "-0.0", "0.1", "1e300", "1e20", "9007199254740993", "-9007199254740993",
                        "''", "'it''s'", "'é'", "NULL", "TRUE", "now()", "INTERVAL '90 minutes'"),
    .rules['A'] = FORMS("+", "-", "*", "/", "%", "^", "||", "&"),
    .rules['C'] = FORMS("=", "<>", "<", "<=", ">", ">="),
    .rules['I'] = FORMS("NULL", "NOT NULL", "TRUE", "NOT FALSE"),
    .rules['N'] = FORMS("", "NOT"),
    .rules['T'] = FORMS("text", "int", "float8", "numeric(10, 2)", "date", "text[]"),
};

/* EMPTY_LIST if it is refused. */
static TermId lower_expression(Session *session, const char *expression) {
    const Node *root = session_run(session, test_format("SELECT %s AS x FROM http", expression));
    if (!root) return EMPTY_LIST;
    return term_child(&session->ir, operation_of(&session->ir, root->operation)->arguments, 0);
}

static bool expect_same_term(Session *session, const char *expression) {
    TermId term = lower_expression(session, expression);
    TRY(EXPECT_THAT(!SAME_ID(term, EMPTY_LIST), "%s: %s", expression, session->error.message));
    Text printed = {0};
    sql_print_term(&session->ir, term, &printed);
    bool held = EXPECT_THAT(SAME_ID(lower_expression(session, text_string(&printed)), term),
                            "%s\nprints as another term:\n%s", expression, text_string(&printed));
    text_free(&printed);
    return held;
}

static void expect_same_terms(Language language, const char *const *own_forms) {
    Grammar grammar = common;
    grammar.rules['D'] = own_forms;
    Session session;
    session_open(&session, language);
    Random random = {1};
    Text expression = {0};
    for (int i = 0; i < 3000; i++) {
        text_clear(&expression);
        grammar_expand(&grammar, &random, i % 2 ? "%V" : "%B", 1 + i / 750, &expression);
        if (!expect_same_term(&session, text_string(&expression))) break;
    }
    text_free(&expression);
    session_close(&session);
}

SQL_TEST(random_postgres_expressions_print_as_the_same_term) {
    expect_same_terms(LANGUAGE_POSTGRES,
                      FORMS("((%V) AT TIME ZONE 'UTC')", "(%V) ->> (%V)", "((%V) IS UNKNOWN)",
                            "(%V)::double precision", "ROW(%V)"));
}

/* No string has a backslash in it: strings print as the standard has them, in both dialects. */
SQL_TEST(random_clickhouse_expressions_print_as_the_same_term) {
    expect_same_terms(LANGUAGE_CLICKHOUSE,
                      FORMS("[%V, %V]", "toStartOfHour(%V)", "if(%B, %V, %V)", "(%L == %L)",
                            "INTERVAL 5 MINUTE", "subtractHours(%V, 1)", "`bytes`", "'a\\'b'"));
}

#include "tests/sql/lowering.h"

SQL_TEST(names_must_resolve) {
    EXPECT_TEXT(POSTGRES("SELECT nmae FROM users"), "unknown column \"nmae\", at: nmae FROM users");
    EXPECT_TEXT(POSTGRES("SELECT u.id FROM users"), "unknown table \"u\", at: u.id FROM users");
    EXPECT_TEXT(POSTGRES("SELECT region FROM http, users"),
                "the column \"region\" is ambiguous, at: region FROM http");
    EXPECT_TEXT(POSTGRES("SELECT x FROM a, b"), "cannot tell which table has the column \"x\": "
                                                "qualify it, or give the schemas, at: x FROM a, b");
    EXPECT_TEXT(POSTGRES("SELECT a FROM t WHERE t.a IN (SELECT b FROM u)"),
                "cannot tell which table has the column \"b\": qualify it, or give the schemas, "
                "at: b FROM u)");
    EXPECT_TEXT(POSTGRES("SELECT DISTINCT * FROM t"),
                "DISTINCT needs the columns of \"t\": name them, or give its schema, at: * FROM t");
    EXPECT_TEXT(POSTGRES("SELECT id FROM users ORDER BY 2"),
                "ORDER BY 2 names no select item, at: 2");
}

SQL_TEST(aggregates_must_be_in_their_place) {
    EXPECT_TEXT(
        POSTGRES("SELECT max(name), name FROM users"),
        "the column \"name\" must be in GROUP BY or inside an aggregate, at: name FROM users");
    EXPECT_TEXT(
        POSTGRES("SELECT (SELECT u.id) FROM users u GROUP BY name"),
        "the column \"id\" must be in GROUP BY or inside an aggregate, at: u.id) FROM users");
    EXPECT_TEXT(POSTGRES("SELECT id FROM users WHERE count(*) > 1"),
                "an aggregate is not allowed in WHERE, at: count(*) > 1");
    EXPECT_TEXT(POSTGRES("SELECT sum(max(id)) FROM users"),
                "an aggregate is not allowed in another aggregate, at: max(id)) FROM us");
    EXPECT_TEXT(POSTGRES("SELECT sum(name) FROM users"),
                "sum needs numbers, not text, at: sum(name) FROM u");
    EXPECT_TEXT(POSTGRES("SELECT quantile(95)(id) FROM users"),
                "a quantile must be between 0 and 1, at: quantile(95)(id)");
}

SQL_TEST(offsets_are_those_of_the_text_as_written) {
    EXPECT_TEXT(CLICKHOUSE("SELECT quantile(0.9)(`é`), [1], INTERVAL 5 MINUTE FROM FROM t"),
                "syntax error at \"FROM\", at: FROM t");
    EXPECT_TEXT(POSTGRES("SELECT count() FROM users WHERE id == 1 AND `Id` > 2"),
                "unknown column \"Id\", at: `Id` > 2");
    EXPECT_TEXT(POSTGRES("SELECT 'open"), "this quote is never closed, at: 'open");
    EXPECT_TEXT(POSTGRES("CREATE VIEW v AS SELECT x FROM users; SELECT 1 FROM v"),
                "in view \"v\": unknown column \"x\", at: v");
    EXPECT_TEXT(POSTGRES("CREATE VIEW v AS SELECT 1 FROM v; SELECT 1 FROM v"),
                "in view \"v\": the view \"v\" reads itself, at: v");
}

SQL_TEST(what_cannot_be_represented_is_refused) {
    EXPECT_TEXT(POSTGRES("SELECT a FROM t ORDER BY a FETCH FIRST 2 ROWS WITH TIES"),
                "WITH TIES is not supported, at: 2 ROWS WITH TIES");
    EXPECT_TEXT(POSTGRES("SELECT a FROM t WHERE $__timeFilter(ts)"),
                "replace this parameter or macro with its value, at: $__timeFilter(ts");
    EXPECT_TEXT(CLICKHOUSE("SELECT a FROM t SAMPLE 0.1"),
                "sampling is not supported, at: SAMPLE 0.1");
    EXPECT_TEXT(CLICKHOUSE("SELECT a FROM t ASOF JOIN u USING (a)"),
                "this kind of join is not supported, at: ASOF JOIN u USIN");
    EXPECT_TEXT(CLICKHOUSE("SELECT arrayMap(x -> x, a) FROM t"),
                "lambda functions are not supported, at: -> x, a) FROM t");
    EXPECT_TEXT(CLICKHOUSE("SELECT a FROM t GROUP BY a WITH TOTALS"),
                "WITH TOTALS is not supported, at: WITH TOTALS");
    EXPECT_TEXT(CLICKHOUSE("SELECT a FROM t SETTINGS join_use_nulls = 1"),
                "this setting may change the answer, so is not supported, at: join_use_nulls =");
}

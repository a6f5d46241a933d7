#include "tests/sql/lowering.h"

SQL_TEST(spellings_of_one_aggregate_agree) {
    EXPECT_TEXT(POSTGRES("SELECT quantile(0.9)(x) AS v FROM t"),
                POSTGRES("SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY x) AS v FROM t"));
    EXPECT_TEXT(POSTGRES("SELECT QUANTILE(0.5, x) AS v FROM t"),
                POSTGRES("SELECT approx_median(x) AS v FROM t"));
    EXPECT_TEXT(POSTGRES("SELECT uniqExact(x) AS v FROM t"),
                POSTGRES("SELECT count(DISTINCT x) AS v FROM t"));
    EXPECT_TEXT(POSTGRES("SELECT uniq(x) AS v FROM t"),
                POSTGRES("SELECT approx_distinct(x) AS v FROM t"));
    EXPECT_TEXT(POSTGRES("SELECT count() AS v FROM t"), POSTGRES("SELECT count(*) AS v FROM t"));
    EXPECT_TEXT(POSTGRES("SELECT countIf(x > 1) AS v FROM t"),
                POSTGRES("SELECT count(*) FILTER (WHERE x > 1) AS v FROM t"));
}

SQL_TEST(foreign_syntax_is_read_in_any_dialect) {
    EXPECT_TEXT(POSTGRES("SELECT `A b` FROM t WHERE a == -1 LIMIT 1, 5"),
                POSTGRES("SELECT \"A b\" FROM t WHERE a = -1 LIMIT 5 OFFSET 1"));
    EXPECT_TEXT(POSTGRES("SELECT [1, 2], INTERVAL 5 MINUTE"),
                POSTGRES("SELECT ARRAY[1, 2] AS \"?column?\", '5 min'::interval AS "
                         "\"toIntervalMinute\""));
    EXPECT_TEXT(POSTGRES("SELECT a FROM t PREWHERE a OR b WHERE c OR d SETTINGS max_threads = "
                         "2 FORMAT JSON"),
                POSTGRES("SELECT a FROM t WHERE (a OR b) AND (c OR d)"));
}

SQL_TEST(clickhouse_names_keep_their_case_and_may_be_keywords) {
    EXPECT_TEXT(CLICKHOUSE("SELECT UserID, userid, table, end, Timestamp, 'it\\'s' AS Text FROM "
                           "system.Parts"),
                "SELECT UserID, userid, table, end, Timestamp, 'it''s' AS Text FROM $1\n"
                " system.Parts");
}

SQL_TEST(clickhouse_aliases_are_visible_everywhere) {
    EXPECT_TEXT(CLICKHOUSE("WITH 2 AS n SELECT y + 1 AS z, x * n AS y FROM t WHERE z > 5"),
                "SELECT x * 2 + 1 AS z, x * 2 AS y FROM $1\n"
                " t WHERE x * 2 + 1 > 5");
    EXPECT_TEXT(CLICKHOUSE("SELECT sum(v) AS v, avg(v) AS a FROM t WHERE v > 0"),
                "SELECT sum(v) AS v, avg(v) AS a FROM $1\n"
                " SELECT sum(v), avg(v) FROM $1\n"
                "  t WHERE v > 0");
}

SQL_TEST(clickhouse_orders_and_limits_in_its_own_way) {
    EXPECT_TEXT(CLICKHOUSE("SELECT a FROM t UNION ALL SELECT a FROM u LIMIT 1"),
                "SELECT #1 AS a FROM $1\n"
                " $1 UNION ALL $2\n"
                "  SELECT a AS #1 FROM $1\n"
                "   t\n"
                "  SELECT a AS #1 FROM $1\n"
                "   $1 LIMIT 1\n"
                "    u");
    EXPECT_CONTAINS(
        CLICKHOUSE("SELECT a FROM t ORDER BY b DESC LIMIT 2 BY a"),
        " $1 WHERE row_number() OVER (PARTITION BY a ORDER BY b DESC NULLS LAST) <= 2\n");
    EXPECT_TEXT(CLICKHOUSE("SELECT a, a + 1 AS b FROM t ORDER BY a WITH FILL TO 9 STEP 2"),
                "SELECT a, #1 AS b FROM $1\n"
                " $1 ORDER BY a ASC NULLS LAST WITH FILL TO 9 STEP 2\n"
                "  SELECT a, a + 1 AS #1 FROM $1\n"
                "   t");
}

SQL_TEST(tests_are_normalized) {
    EXPECT_CONTAINS(POSTGRES("SELECT a FROM t WHERE 5 < a AND b BETWEEN 1 AND 2.0 AND (c = 'y' OR "
                             "c IN ('x', 'y')) AND NOT d IN (2, 1) AND e IN (1, NULL)"),
                    " t WHERE a > 5 AND b >= 1 AND b <= 2.0 AND c IN ('x', 'y') AND d NOT IN (1, "
                    "2) AND e IN (1, NULL)");
}

SQL_TEST(terms_print_as_sql) {
    EXPECT_CONTAINS(POSTGRES("SELECT 1 FROM t WHERE a - (b - c) * -d > 1e400 + 9007199254740993"),
                    " t WHERE a - (b - c) * -d > 1e400 + 9007199254740993");
    EXPECT_CONTAINS(POSTGRES("SELECT 1 FROM t WHERE CASE a WHEN 1 THEN 'it''s' ELSE b::varchar(3) "
                             "|| c END NOT ILIKE 'a\nb'"),
                    " t WHERE CASE a WHEN 1 THEN 'it''s' ELSE CAST(b AS varchar(3)) || c END NOT "
                    "ILIKE E'a\\x0ab'");
    EXPECT_CONTAINS(POSTGRES("SELECT 1 FROM t WHERE (a = 1) IS NOT TRUE OR m['k'] = ANY (b[1:2])"),
                    " t WHERE (a = 1) IS NOT TRUE OR m['k'] = ANY(b[1:2])");
}

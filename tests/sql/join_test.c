#include "tests/sql/lowering.h"

SQL_TEST(commas_become_inner_joins) {
    EXPECT_TEXT(POSTGRES("SELECT name FROM http, users WHERE user_id = id AND latency > 1 AND "
                         "name <> ''"),
                "SELECT name FROM $1\n"
                " $1 INNER JOIN $2 ON user_id = id\n"
                "  http WHERE latency > 1\n"
                "  SELECT id, name FROM $1\n"
                "   users WHERE name <> ''");
}

SQL_TEST(outer_joins_hold_back_what_would_change_their_rows) {
    EXPECT_TEXT(POSTGRES("SELECT one FROM (SELECT id, 1 AS one FROM users) u RIGHT JOIN http "
                         "ON id = user_id AND id > 1 AND bytes > 2 WHERE latency > 3 AND one "
                         "IS NULL"),
                "SELECT #1 AS one FROM $1\n"
                " $1 WHERE #1 IS NULL\n"
                "  $1 LEFT JOIN $2 ON bytes > 2 AND id = user_id\n"
                "   http WHERE latency > 3\n"
                "   SELECT id, 1 AS #1 FROM $1\n"
                "    users WHERE id > 1");
    EXPECT_TEXT(POSTGRES("SELECT region FROM users a FULL JOIN users b USING (region) WHERE "
                         "a.id > 1"),
                "SELECT coalesce(region, region#2) AS region FROM $1\n"
                " $1 WHERE id > 1\n"
                "  $1 FULL JOIN $2 ON region = region#2\n"
                "   users\n"
                "   SELECT region AS region#2 FROM $1\n"
                "    users");
}

SQL_TEST(a_test_that_can_fail_passes_no_other) {
    EXPECT_TEXT(POSTGRES("SELECT id FROM (SELECT id FROM users WHERE id <> 0) u WHERE 10 / id "
                         "> 1 AND id < 9"),
                "SELECT id FROM $1\n"
                " $1 WHERE 10 / id > 1\n"
                "  users WHERE id <> 0 AND id < 9");
    EXPECT_TEXT(POSTGRES("SELECT a.x FROM a JOIN b ON a.k = b.k WHERE 10 / a.x > 1"),
                "SELECT x FROM $1\n"
                " $1 WHERE 10 / x > 1\n"
                "  $1 INNER JOIN $2 ON k = k#2\n"
                "   SELECT k, x FROM $1\n"
                "    a\n"
                "   SELECT k AS k#2 FROM $1\n"
                "    b");
}

SQL_TEST(tests_do_not_pass_a_limit_or_a_total) {
    EXPECT_TEXT(POSTGRES("SELECT id FROM (SELECT id FROM users LIMIT 5) u WHERE id > 1"),
                "SELECT id FROM $1\n"
                " $1 WHERE id > 1\n"
                "  $1 LIMIT 5\n"
                "   users");
    EXPECT_TEXT(POSTGRES("SELECT n FROM (SELECT count(*) n FROM users) u WHERE 1 = 0"),
                "SELECT $1.value AS n FROM $1\n"
                " $1 WHERE 1 = 0\n"
                "  SELECT count(*) FROM $1\n"
                "   users");
}

SQL_TEST(correlated_conjuncts_become_a_join_predicate) {
    EXPECT_TEXT(POSTGRES("SELECT name FROM users WHERE NOT EXISTS (SELECT * FROM http WHERE "
                         "user_id = id AND bytes > 1)"),
                "SELECT name FROM $1\n"
                " $1 ANTI JOIN $2 ON user_id = id\n"
                "  users\n"
                "  SELECT user_id FROM $1\n"
                "   http WHERE bytes > 1");
    EXPECT_TEXT(POSTGRES("SELECT id IN (SELECT user_id FROM http h WHERE h.region = u.region) "
                         "AS seen FROM users u"),
                "SELECT mark#1 AS seen FROM $1\n"
                " $1 MARK JOIN $2 ON id = user_id AND (region#2 = region) IS TRUE AS mark#1\n"
                "  users\n"
                "  SELECT region AS region#2, user_id FROM $1\n"
                "   http");
    EXPECT_TEXT(POSTGRES("SELECT bytes FROM users, LATERAL (SELECT bytes FROM http WHERE "
                         "user_id = id) h"),
                "SELECT bytes FROM $1\n"
                " $1 INNER JOIN $2 ON user_id = id\n"
                "  users\n"
                "  SELECT user_id, bytes FROM $1\n"
                "   http");
}

SQL_TEST(not_in_and_all_mind_nulls) {
    EXPECT_CONTAINS(POSTGRES("SELECT id FROM users WHERE id NOT IN (SELECT user_id FROM http)"),
                    " $1 ANTI JOIN $2 ON (id = user_id) IS NOT FALSE\n");
    EXPECT_CONTAINS(POSTGRES("SELECT id FROM users WHERE id NOT IN (SELECT latency FROM http)"),
                    " $1 ANTI JOIN $2 ON id = latency\n");
    EXPECT_CONTAINS(POSTGRES("SELECT id FROM users WHERE id > ALL (SELECT bytes FROM http)"),
                    " $1 ANTI JOIN $2 ON (NOT id > bytes) IS NOT FALSE\n");
}

SQL_TEST(other_correlations_are_flagged_up_to_their_join) {
    EXPECT_TEXT(POSTGRES("SELECT (SELECT max(bytes) FROM http WHERE user_id = id AND latency >"
                         " 1) AS m FROM users"),
                "SELECT #1 AS m FROM $1\n"
                " $1 SINGLE JOIN $2\n"
                "  users\n"
                "  SELECT $1.value AS #1 FROM $1 [correlated]\n"
                "   SELECT max(bytes) FROM $1 [correlated]\n"
                "    $1 WHERE user_id = outer(id) [correlated]\n"
                "     http WHERE latency > 1");
}

SQL_TEST(a_subquery_above_groups_joins_the_groups) {
    EXPECT_TEXT(POSTGRES("SELECT region FROM http GROUP BY region HAVING count(*) > (SELECT "
                         "count(*) FROM users)"),
                "SELECT region FROM $1\n"
                " $1 WHERE #1 > #2\n"
                "  $1 SINGLE JOIN $2\n"
                "   SELECT region, $1.value AS #1 FROM $1\n"
                "    SELECT count(*) FROM $1 GROUP BY region\n"
                "     http\n"
                "   SELECT $1.value AS #2 FROM $1\n"
                "    SELECT count(*) FROM $1\n"
                "     users");
}

SQL_TEST(set_operations_values_and_table_functions) {
    EXPECT_TEXT(POSTGRES("SELECT id FROM users EXCEPT VALUES (1), (2) ORDER BY id"),
                "SELECT #1 AS id FROM $1\n"
                " $1 ORDER BY #1 ASC NULLS LAST\n"
                "  $1 EXCEPT $2\n"
                "   SELECT id AS #1 FROM $1\n"
                "    users\n"
                "   SELECT #1 FROM $1\n"
                "    VALUES (1), (2) AS (#1)");
    EXPECT_TEXT(POSTGRES("SELECT n FROM users, generate_series(1, id) AS n"),
                "SELECT #1 AS n FROM $1\n"
                " $1 CROSS JOIN $2\n"
                "  users\n"
                "  generate_series(1, outer(id)) AS (#1) [correlated]");
}

SQL_TEST(views_are_read_until_dropped) {
    EXPECT_TEXT(POSTGRES("CREATE VIEW v (k) AS SELECT id + 1 FROM users; SELECT k FROM v WHERE"
                         " k > 2"),
                "SELECT id + 1 AS k FROM $1\n"
                " users WHERE id + 1 > 2");
    EXPECT_TEXT(POSTGRES("CREATE VIEW v AS SELECT 1 AS k; DROP VIEW v; SELECT k FROM v"),
                "SELECT k FROM $1\n"
                " v");
}

SQL_TEST(a_table_made_by_a_query_keeps_what_it_read) {
    const char *direct = POSTGRES("SELECT a FROM t WHERE a > 1");
    EXPECT_TEXT(POSTGRES("CREATE TABLE x AS SELECT a FROM t WHERE a > 1 WITH DATA;"
                         "CREATE TABLE y AS SELECT a FROM x; DROP TABLE x; SELECT a FROM y"),
                direct);
    EXPECT_TEXT(POSTGRES("CREATE TEMP TABLE t AS SELECT a FROM t WHERE a > 1; SELECT a FROM t"),
                direct);
}

SQL_TEST(a_star_survives_without_a_schema) {
    EXPECT_TEXT(POSTGRES("SELECT *, a FROM (SELECT * FROM t) s WHERE b > 1"),
                "SELECT *, a FROM $1\n"
                " t WHERE b > 1");
}

SQL_TEST(a_volatile_item_is_worked_out_once) {
    EXPECT_TEXT(POSTGRES("SELECT random() AS r FROM users ORDER BY r"),
                "SELECT #1 AS r FROM $1\n"
                " $1 ORDER BY #1 ASC NULLS LAST\n"
                "  SELECT random() AS #1 FROM $1\n"
                "   users");
    EXPECT_TEXT(CLICKHOUSE("SELECT rand() AS r FROM t WHERE r > 5"),
                "SELECT #1 AS r FROM $1\n"
                " $1 WHERE #1 > 5\n"
                "  SELECT rand() AS #1 FROM $1\n"
                "   t");
}

SQL_TEST(a_sort_key_may_be_a_subquery_that_sorts_the_same_way) {
    EXPECT_CONTAINS(
        POSTGRES("SELECT name FROM users ORDER BY "
                 "(SELECT bytes FROM http WHERE user_id = id ORDER BY bytes DESC LIMIT 1) DESC"),
        " $1 ORDER BY bytes DESC NULLS FIRST\n"
        "  $1 SINGLE JOIN $2\n");
}

SQL_TEST(an_enclosing_row_is_told_from_a_nearer_one_with_the_same_column) {
    EXPECT_CONTAINS(POSTGRES("SELECT (SELECT count(*) FROM users b WHERE b.id > (SELECT count(*) "
                             "FROM http WHERE user_id = a.id AND bytes = b.id)) FROM users a"),
                    "$1 WHERE bytes = outer(id) AND user_id = outer(id, 2)");
}

#include "tests/sql/lowering.h"

SQL_TEST(one_known_measure_is_an_aggregate) {
    EXPECT_TEXT(POSTGRES("SELECT service, approx_percentile_cont(latency, 0.9) AS p FROM http "
                         "GROUP BY service"),
                "SELECT service, $1.value AS p FROM $1\n"
                " SELECT quantile(latency, 0.9) FROM $1 GROUP BY service\n"
                "  http");
    EXPECT_TEXT(POSTGRES("SELECT DISTINCT region, service FROM http"),
                "SELECT region, service FROM $1\n"
                " SELECT DISTINCT region, service FROM $1\n"
                "  http");
}

SQL_TEST(several_or_unknown_measures_are_one_operator) {
    EXPECT_TEXT(POSTGRES("SELECT count(DISTINCT user_id), stddev(bytes) / var_pop(bytes) AS r "
                         "FROM http"),
                "SELECT count(DISTINCT user_id) AS count, stddev_samp(bytes) / var_pop(bytes) AS r "
                "FROM $1\n"
                " SELECT var_pop(bytes), stddev_samp(bytes), count(DISTINCT user_id) FROM $1\n"
                "  http");
    EXPECT_CONTAINS(
        POSTGRES("SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY bytes) FROM http"),
        " SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY bytes ASC NULLS LAST) FROM $1\n");
    EXPECT_CONTAINS(POSTGRES("SELECT string_agg(DISTINCT name, ',' ORDER BY name) FILTER (WHERE id"
                             " > 1) FROM users"),
                    " SELECT string_agg(DISTINCT name, ',' ORDER BY name ASC NULLS LAST) FILTER "
                    "(WHERE id > 1) FROM $1\n");
}

SQL_TEST(only_a_count_of_what_is_never_null_counts_rows) {
    EXPECT_CONTAINS(POSTGRES("SELECT count(1), count(latency), count(*) FROM http"),
                    " SELECT count(*) FROM $1\n");
    EXPECT_CONTAINS(POSTGRES("SELECT count(bytes) FROM http"), " SELECT count(bytes) FROM $1\n");
    EXPECT_CONTAINS(POSTGRES("SELECT count(id) FROM http LEFT JOIN users ON id = user_id"),
                    " SELECT count(id) FROM $1\n");
}

SQL_TEST(conditions_wrap_the_value) {
    EXPECT_CONTAINS(
        POSTGRES("SELECT count(*) FILTER (WHERE bytes > 1), sum(latency) FILTER (WHERE"
                 " bytes > 2) FROM http"),
        " SELECT count(only_if(1, bytes > 1)), sum(only_if(latency, bytes > 2)) FROM $1\n");
    EXPECT_TEXT(
        CLICKHOUSE("SELECT sumIf(latency, bytes > 1) AS s, avgIf(latency, bytes > 1) AS "
                   "a, maxIf(bytes, latency > 1) AS m FROM http"),
        "SELECT coalesce(sum(only_if(latency, bytes > 1)), 0) AS s, coalesce(avg(only_if(latency, "
        "bytes > 1)), NaN) AS a, max(only_if(bytes, latency > 1)) AS m FROM $1\n"
        " SELECT max(only_if(bytes, latency > 1)), sum(only_if(latency, bytes > 1)), "
        "avg(only_if(latency, bytes > 1)) FROM $1\n"
        "  http");
}

SQL_TEST(keys_may_be_positions_aliases_or_expressions) {
    EXPECT_TEXT(
        POSTGRES("SELECT date_trunc('minute', t) AS m, lower(a), max(v) + 1 AS v FROM "
                 "logs GROUP BY m, 2 HAVING max(v) > 3 AND lower(a) <> ''"),
        "SELECT date_trunc('minute', t) AS m, lower(a) AS lower, $1.value + 1 AS v FROM $1\n"
        " $1 WHERE $1.value > 3 AND lower(a) <> ''\n"
        "  SELECT max(v) FROM $1 GROUP BY date_trunc('minute', t), lower(a)\n"
        "   logs");
}

SQL_TEST(an_aggregate_of_an_aggregate_names_its_input) {
    EXPECT_TEXT(POSTGRES("SELECT n, count(*) FROM (SELECT count(*) AS n FROM http GROUP BY "
                         "user_id) GROUP BY n"),
                "SELECT #1 AS n, $1.value AS count FROM $1\n"
                " SELECT count(*) FROM $1 GROUP BY #1\n"
                "  SELECT $1.value AS #1 FROM $1\n"
                "   SELECT count(*) FROM $1 GROUP BY user_id\n"
                "    http");
    EXPECT_TEXT(POSTGRES("SELECT n, count(*), sum(s) FROM (SELECT count(*) n, sum(bytes) s "
                         "FROM http GROUP BY region) GROUP BY n"),
                "SELECT #1 AS n, count(*) AS count, sum(#2) AS sum FROM $1\n"
                " SELECT count(*), sum(#2) FROM $1 GROUP BY #1\n"
                "  SELECT count(*) AS #1, sum(bytes) AS #2 FROM $1\n"
                "   SELECT count(*), sum(bytes) FROM $1 GROUP BY region\n"
                "    http");
}

SQL_TEST(grouping_sets_are_a_union) {
    EXPECT_TEXT(POSTGRES("SELECT region, grouping(region) AS g, sum(bytes) FROM http GROUP BY "
                         "ROLLUP (region)"),
                "SELECT #1 AS region, #2 AS g, #3 AS sum FROM $1\n"
                " $1 UNION ALL $2\n"
                "  SELECT region AS #1, 0 AS #2, $1.value AS #3 FROM $1\n"
                "   SELECT sum(bytes) FROM $1 GROUP BY region\n"
                "    http\n"
                "  SELECT NULL AS #1, 1 AS #2, $1.value AS #3 FROM $1\n"
                "   SELECT sum(bytes) FROM $1\n"
                "    http");
    EXPECT_CONTAINS(CLICKHOUSE("SELECT a, count() FROM t GROUP BY a WITH ROLLUP"),
                    " SELECT DEFAULT AS #1, $1.value AS #2 FROM $1\n");
}

SQL_TEST(the_greatest_groups_are_a_top_k) {
    EXPECT_TEXT(POSTGRES("SELECT service, count(*) AS n FROM http GROUP BY 1 ORDER BY n DESC "
                         "LIMIT 10"),
                "SELECT service, $1.value AS n FROM $1\n"
                " $1 ORDER BY $1.value DESC NULLS FIRST\n"
                "  TOP 10 OF $1 BY $1.value\n"
                "   SELECT count(*) FROM $1 GROUP BY service\n"
                "    http");
    EXPECT_TEXT(POSTGRES("SELECT service FROM http GROUP BY 1 ORDER BY sum(bytes) DESC NULLS "
                         "LAST LIMIT 10 OFFSET 1000"),
                "SELECT service FROM $1\n"
                " $1 LIMIT 10 OFFSET 1000\n"
                "  $1 ORDER BY $1.value DESC NULLS LAST\n"
                "   TOP 1010 OF $1 BY $1.value\n"
                "    SELECT sum(bytes) FROM $1 GROUP BY service\n"
                "     http");
}

SQL_TEST(other_orderings_are_no_top_k) {
    EXPECT_CONTAINS(
        POSTGRES("SELECT service FROM http GROUP BY 1 ORDER BY sum(bytes) DESC LIMIT 3"),
        "$1 LIMIT 3\n");
    EXPECT_CONTAINS(POSTGRES("SELECT service FROM http GROUP BY 1 ORDER BY count(*) LIMIT 3"),
                    "$1 LIMIT 3\n");
    EXPECT_CONTAINS(POSTGRES("SELECT service FROM http GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT "
                             "3"),
                    "$1 LIMIT 3\n");
    EXPECT_CONTAINS(POSTGRES("SELECT service FROM http GROUP BY 1 HAVING count(*) < 9 ORDER BY "
                             "count(*) DESC LIMIT 3"),
                    "$1 LIMIT 3\n");
}

SQL_TEST(window_functions_add_columns) {
    EXPECT_TEXT(POSTGRES("SELECT sum(count(*)) OVER (w ROWS 1 PRECEDING) AS s FROM http GROUP "
                         "BY region WINDOW w AS (ORDER BY region)"),
                "SELECT sum($1.value) OVER (ORDER BY region ASC NULLS LAST ROWS BETWEEN 1 "
                "PRECEDING AND CURRENT ROW) AS s FROM $1\n"
                " SELECT *, sum($1.value) OVER (ORDER BY region ASC NULLS LAST ROWS BETWEEN 1 "
                "PRECEDING AND CURRENT ROW) FROM $1\n"
                "  SELECT count(*) FROM $1 GROUP BY region\n"
                "   http");
    EXPECT_TEXT(POSTGRES("SELECT DISTINCT ON (region) name FROM users"),
                "SELECT name FROM $1\n"
                " $1 WHERE row_number() OVER (PARTITION BY region) <= 1\n"
                "  SELECT *, row_number() OVER (PARTITION BY region) FROM $1\n"
                "   users");
}

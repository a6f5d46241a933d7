#include "frontend/sql/sql.h"
#include "pipeline/pipeline.h"
#include "tests/dashboard/example.h"

#define HOUR_AGO "(now() - INTERVAL '3600 seconds')"
#define CLICKHOUSE_HOUR_AGO "(now() - INTERVAL 3600 SECOND)"

/* Without libpg_query, SQL is unreadable before its text can be seen. */
#define SQL_TEST(name)                                                                             \
    static void name##_with_sql(void);                                                             \
    TEST(name) {                                                                                   \
        if (sql_unavailable())                                                                     \
            printf("skipped: %s\n", sql_unavailable());                                            \
        else                                                                                       \
            name##_with_sql();                                                                     \
    }                                                                                              \
    static void name##_with_sql(void)

SQL_TEST(strings_and_lists_hold_any_value) {
    EXPECT_TEXT(POSTGRES("a = '$v' AND b LIKE '%[[v]]%' AND c IN ($v) AND d in ('x', ${v:csv}) AND "
                         "e = ${v:sqlstring} AND f = ANY(ARRAY[$v])",
                         SAVED("v", "'s'")),
                "a = '${v}' AND b LIKE '%${v}%' AND c IN ('${v}') AND d in ('x', '${v}') AND "
                "e = '${v}' AND f = ANY(ARRAY['${v}']) [any]");
    EXPECT_TEXT(POSTGRES("a = $v", SEVERAL("v", "'s'")), "a = '${v}' [any]");
}

SQL_TEST(names_numbers_and_intervals_take_the_saved_value) {
    EXPECT_TEXT(POSTGRES("a IN (SELECT 1, $v, \"$v\" FROM t_$v) AND b IN (f($v)) -- $w's",
                         SAVED("v", "'s'")),
                "a IN (SELECT 1, s, \"s\" FROM t_s) AND b IN (f(s)) -- $w's");
    EXPECT_TEXT(
        POSTGRES("now() - INTERVAL '$days days' /* $w */ LIMIT $days", SAVED("days", "'7'")),
        "now() - INTERVAL '7 days' /* $w */ LIMIT 7");
    EXPECT_CONTAINS(POSTGRES("LIMIT $n", UNSAVED("n")), "--var n=VALUE");
}

SQL_TEST(a_variable_without_a_value_that_is_compared_with_a_column_holds_any_value) {
    EXPECT_TEXT(POSTGRES("c.id = $v AND \"B\">=${v} AND d LIKE $v AND ($v <> e)", UNSAVED("v")),
                "c.id = '${v}' AND \"B\">='${v}' AND d LIKE '${v}' AND ('${v}' <> e) [any]");
    EXPECT_TEXT(POSTGRES("a NOT BETWEEN $v AND $v", UNSAVED("v")),
                "a NOT BETWEEN '${v}' AND '${v}' [any]");
    EXPECT_TEXT(POSTGRES("id = $v", SAVED("v", "'7'")), "id = 7");
    const char *elsewhere[] = {"a ->> $v", "f(days => $v)", "a = $v.id", "a = $v(b)",    "1 = $v",
                               "$v = 1",   "$v = f(a)",     "t.$v = a",  "count(*) > $v"};
    for (size_t i = 0; i < COUNT_OF(elsewhere); i++)
        EXPECT_CONTAINS(POSTGRES(elsewhere[i], UNSAVED("v")), "--var v=VALUE");
}

SQL_TEST(given_values_are_quoted) {
    EXPECT_TEXT(expanded("postgres", "a = '$v' AND b IN ($v)", "", "v=it's"),
                "a = 'it''s' AND b IN ('it''s')");
    EXPECT_TEXT(expanded("clickhouse", "a = '$v'", "", "v=it's"), "a = 'it\\'s'");
    EXPECT_TEXT(expanded("postgres", "b IN ($v)", "", "v=1,2"), "b IN (1,2)");
}

SQL_TEST(macros_of_postgres) {
    EXPECT_TEXT(POSTGRES("$__timeFilter(coalesce(a, b))", ""),
                "coalesce(a, b) BETWEEN " HOUR_AGO " AND now()");
    EXPECT_TEXT(POSTGRES("$__timeFrom() $__timeTo() $__time(a)", ""),
                HOUR_AGO " now() a AS \"time\"");
    EXPECT_TEXT(POSTGRES("$__timeGroupAlias(a, $__interval, 0)", ""),
                "floor(extract(epoch FROM a) / 60) * 60 AS \"time\"");
    EXPECT_TEXT(POSTGRES("SELECT $__timeGroup(a,'$i'), 1", DECLARED("interval", "i", "5m")),
                "SELECT floor(extract(epoch FROM a) / 300) * 300 AS \"time\", 1");
    EXPECT_TEXT(POSTGRES("$__unixEpochFilter(a)", ""),
                "a >= extract(epoch FROM " HOUR_AGO ") AND a <= extract(epoch FROM now())");
    EXPECT_TEXT(POSTGRES("a > '${__from:date}' AND b < $__to", ""),
                "a > " HOUR_AGO " AND b < (extract(epoch FROM now()) * 1000)");
}

SQL_TEST(macros_of_clickhouse) {
    EXPECT_TEXT(CLICKHOUSE("$__timeInterval(t) $__fromTime $__interval_s", ""),
                "toStartOfInterval(toDateTime(t), INTERVAL 5 SECOND) " CLICKHOUSE_HOUR_AGO " 5");
    EXPECT_TEXT(CLICKHOUSE("$__dateFilter(d)", ""),
                "d >= toDate(" CLICKHOUSE_HOUR_AGO ") AND d <= toDate(now())");
    EXPECT_TEXT(DESCRIBE(SHOW_TEXT, "{'time': {'from': 'now-1h'}, 'panels': [{'targets': [{"
                                    "'query': 'FROM $table WHERE $timeFilter', 'database': 'db',"
                                    " 'table': 'hits', 'dateTimeColDataType': 't',"
                                    " 'dateTimeType': 'DATETIME'}]}]}"),
                "FROM db.hits WHERE t >= " CLICKHOUSE_HOUR_AGO " AND t <= now()");
}

SQL_TEST(an_optional_condition_stays_unless_its_variable_switches_it_off) {
    const char *listed = "$__conditionalAll(a IN ($v), $v)";
    EXPECT_TEXT(CLICKHOUSE(listed, SEVERAL("v", "'$__all'")), "a IN ('${v}') [any]");
    EXPECT_TEXT(expanded("clickhouse", listed, "", "v="), "1=1");
    const char *counted = "$__conditionalAll(a > $v, $v)";
    EXPECT_TEXT(CLICKHOUSE(counted, DECLARED("textbox", "v", "")), "1=1");
    EXPECT_TEXT(CLICKHOUSE(counted, DECLARED("textbox", "v", "5")), "a > 5");
}

SQL_TEST(a_bad_macro_is_named) {
    EXPECT_TEXT(POSTGRES("$__timeGroup(a)", ""), "unreadable: $__timeGroup needs 2 arguments");
    EXPECT_TEXT(POSTGRES("$__timeFilter(a", ""),
                "unreadable: the parenthesis after $__timeFilter is never closed");
    EXPECT_TEXT(POSTGRES("$__dateFilter(a)", ""),
                "unreadable: $__dateFilter is not a macro that can be read in PostgreSQL");
}

SQL_TEST(a_shifted_panel_reads_earlier_rows) {
    EXPECT_TEXT(DESCRIBE(SHOW_TEXT | SHOW_SCHEDULE,
                         "{'panels': [{'timeFrom': '1m', 'timeShift': '1h',"
                         " 'targets': [{'rawSql': '$__timeFilter(t)'}]}]}"),
                "t BETWEEN (now() - INTERVAL '3660 seconds') AND " HOUR_AGO " every 1m");
}

SQL_TEST(the_time_filter_is_planned_as_a_range) {
    const char *plugins[] = {"postgres", "clickhouse"};
    for (size_t i = 0; i < COUNT_OF(plugins); i++) {
        Workload workload = example_read((Example){
            .files = {one_panel(
                plugins[i], "SELECT count(*) FROM hits WHERE $__timeFilter(t) AND site IN ($site)",
                "")}});
        PlanOptions options = plan_options_default();
        Planning *planning = planning_begin(&workload, &options);
        Error error;
        Text plan = {0};
        if (EXPECT(planning_finish(planning, &error)))
            planning_write(planning, FORMAT_JSON_LINE, &plan);
        EXPECT_CONTAINS(text_string(&plan), "\"range_ms\":360000");
        text_free(&plan);
        planning_free(planning);
        workload_free(&workload);
    }
}

#include "tests/input/describe.h"

#define MINUTELY " (postgres) every 60000\n"

static const char *script(const char *text) {
    test_write_file("s.sql", text);
    return read_path("s.sql");
}

TEST(each_query_statement_is_a_query) {
    if (!can_read_sql()) return;
    EXPECT_TEXT(
        script("-- first\nSELECT ';';\nSET a = 1;\nSELECT 2;;\nINSERT INTO t VALUES (1);\n"),
        "s SELECT ';'" MINUTELY "s-2 SELECT 2" MINUTELY
        "warning: s.sql:3:1: passed over 2 SQL statements that are no queries, tables or views; "
        "this is the first\n");
    EXPECT_TEXT(script("-- nothing\n"), "s.sql: there are no queries");
}

TEST(options_give_the_schedule_and_the_dialect) {
    if (!can_read_sql()) return;
    test_write_file("s.sql", "SELECT 1");
    write_json("w.json", "{" ONE_QUERY("up") "}");
    InputOptions options = {.interval_ms = 5000, .aligned = true, .clickhouse = true};
    EXPECT_TEXT(read_with(&options, "s.sql", "w.json"),
                "s SELECT 1 (clickhouse) subqueries 5000 every 5000 phase 0\n"
                "q2 up subqueries 5000 every 60000\n");
}

TEST(places_in_a_script_are_exact) {
    if (!can_read_sql()) return;
    const char *text = "SELECT 1;\r\n/* é */ SELECT 'é',\r\n  x";
    Workload workload = {0};
    Error error;
    if (EXPECT(input_parse_workload("s.sql", text, strlen(text), &workload, &error))) {
        const Query *query = &VECTOR_LAST(&workload.queries);
        Position x = input_locate(query, strlen(query->text) - 1);
        EXPECT_TEXT(
            test_format("%u:%u %u:%u", query->origin.line, query->origin.column, x.line, x.column),
            "2:9 3:3");
    }
    workload_free(&workload);
}

TEST(ids_take_as_much_of_the_path_as_they_need) {
    if (!can_read_sql()) return;
    test_write_file("in/a/daily.sql", "SELECT 1; SELECT 2");
    test_write_file("in/b/daily.sql", "SELECT 3");
    test_write_file("in/b/weekly.SQL", "SELECT 4");
    EXPECT_TEXT(read_path("in"), "a/daily SELECT 1" MINUTELY "a/daily-2 SELECT 2" MINUTELY
                                 "b/daily SELECT 3" MINUTELY "weekly SELECT 4" MINUTELY);
    EXPECT_CONTAINS(read_paths("in/a", "in/b"), "in/b/daily SELECT 3");
    write_json("mixed/a.json", "{" ONE_QUERY("up") "}");
    test_write_file("mixed/b/q1.sql", "SELECT 1");
    EXPECT_TEXT(read_path("mixed"), "q1 up every 60000\nb/q1 SELECT 1" MINUTELY);
}

TEST(a_bad_table_costs_only_itself) {
    if (!can_read_sql()) return;
    const char *text = script("SELECT 1;\n"
                              "CREATE TABLE t (ts timestamp NOT NULL, n int);\n"
                              "CREATE TABLE t (n int);\n"
                              "CREATE TABLE u (n int,, m int);\n"
                              "CREATE TABLE v (s text);");
    EXPECT_CONTAINS(text,
                    "s SELECT 1" MINUTELY "table t @ts:timestamp! n:integer\ntable v s:string\n"
                    "unread: s.sql:3:1: the table 't' conflicts with its definition at s.sql:2:1\n"
                    "unread: s.sql:4:23: CREATE TABLE: ");
}

TEST(a_view_lasts_until_it_is_dropped_or_applies_to_all) {
    if (!can_read_sql()) return;
    test_write_file("in/a.sql",
                    "SELECT 1; CREATE VIEW own AS SELECT 0; SELECT 2; DROP VIEW own; SELECT 3");
    test_write_file("in/b.sql", "CREATE VIEW kept AS SELECT 0");
    test_write_file("in/c.sql", "CREATE VIEW kept AS SELECT 9");
    EXPECT_TEXT(read_path("in"), "a SELECT 1 (postgres) +kept every 60000\n"
                                 "a-2 SELECT 2 (postgres) +own +kept every 60000\n"
                                 "a-3 SELECT 3 (postgres) -own +own +kept every 60000\n"
                                 "warning: in/c.sql:1:1: the view 'kept' differs from the one at "
                                 "in/b.sql:1:1, which other files see\n");
}

TEST(a_table_made_by_a_query_is_a_view_and_a_temporary_one_ends_with_its_file) {
    if (!can_read_sql()) return;
    test_write_file("in/a.sql", "CREATE TEMP TABLE own AS SELECT 0; SELECT 1");
    test_write_file("in/b.sql", "CREATE TABLE x AS SELECT 0; CREATE TABLE y AS SELECT 0;"
                                "DROP TABLE x, y; SELECT 2");
    EXPECT_TEXT(read_path("in"), "a SELECT 1 (postgres) +own every 60000\n"
                                 "b SELECT 2 (postgres) -y -x +y +x every 60000\n");
}

TEST(a_script_reads_the_same_however_it_was_saved) {
    if (!can_read_sql()) return;
    EXPECT_TEXT(script("\xEF\xBB\xBF-- caf\xE9\r\nSELECT\r\n1;\r\n"), "s SELECT\n1" MINUTELY);
    EXPECT_TEXT(script("SELECT 'caf\xE9'; SELECT 2"),
                "s SELECT 'caf?' unreadable: s.sql:1:12: the statement is not valid UTF-8\n"
                "s-2 SELECT 2" MINUTELY);
    EXPECT_TEXT(script("\xFF\xFES"),
                "s.sql: the file is UTF-16, UTF-32 or binary; save it as UTF-8");
}

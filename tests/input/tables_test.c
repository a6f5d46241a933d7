#include "tests/input/describe.h"

#define TABLE(type) "{'name': 't', 'columns': [{'name': 'n', 'type': '" type "'}]}"
#define SQL_QUERY                                                                                  \
    "'query_workload': {'language': 'datafusion', 'query_batch': [{'query': 'x', 'invocations': "  \
    "1}]}"
#define X "q1 x (postgres) 1 times\n"

/* Reads one --sql-catalog-table argument, then w.json. */
static const char *with_argument(const char *table, const char *workload) {
    InputOptions options = {0};
    Arena arena = {0};
    Error error;
    write_json("w.json", workload);
    const char *text = tables_read_argument(&options.tables, json(table), NULL, &arena, &error)
                           ? read_with(&options, "w.json", NULL)
                           : plain(error.message);
    tables_free(&options.tables);
    arena_free(&arena);
    return text;
}

static const char *table(const char *members) {
    return with_argument(test_format("{'name': 't', %s}", members), "{" ONE_QUERY("up") "}");
}

TEST(tables_are_checked_and_kept) {
    EXPECT_CONTAINS(
        table("'columns': [{'name': 'x', 'type': 'double'},"
              "{'name': 'ts', 'type': 'timestamp', 'nullable': false}], 'time_index': 1"),
        "table t x:number @ts:timestamp!\n");
    EXPECT_TEXT(table("'columns': [{'name': 'n', 'type': 'int32'}]"),
                "--sql-catalog-table:1:49: unknown type 'int32'; did you mean 'int64'?");
    EXPECT_CONTAINS(table("'columns': [{'name': 'n', 'type': 'utf8'}], 'time_index': 1"),
                    "'time_index' must be a whole number from 0 to 0");
    EXPECT_CONTAINS(
        table("'columns': [{'name': 'n', 'type': 'utf8'}, {'name': 'n', 'type': 'utf8'}]"),
        "the name 'n' is used twice");
}

TEST(a_table_may_repeat_but_not_change) {
    if (!can_read_sql()) return;
    EXPECT_TEXT(with_argument(TABLE("int64"), "{'tables': [" TABLE("bigint") "], " SQL_QUERY "}"),
                X "table t n:integer\n");
    EXPECT_TEXT(
        with_argument(TABLE("int64"), "{'tables': [" TABLE("utf8") "], " SQL_QUERY "}"),
        "w.json:1:13: the table 't' conflicts with its definition at --sql-catalog-table:1:1");
}

TEST(a_file_that_fails_leaves_no_table) {
    write_json("in/a.json", "{'tables': [" TABLE("utf8") "], 'data_workload': 0}");
    write_json("in/b.json", "{" ONE_QUERY("up") "}");
    EXPECT_TEXT(read_path("in"),
                "q1 up every 60000\n"
                "unread: in/a.json:1:90: 'data_workload' must be an object, not 0\n");
}

TEST(facts_about_a_table_must_name_its_columns) {
    if (!can_read_sql()) return;
    EXPECT_TEXT(with_argument(TABLE("int64"),
                              "{" SQL_QUERY ", 'data_workload': {'sources': {'t': {\n"
                              "'values_non_negative': true,\n"
                              "'column_signs': {'N': 'non_negative'},\n"
                              "'distinct_values_per_label': {'n': 2, 'job': 3}}}}}"),
                X "table t n:integer\nsource t N>=0 n=2 job=3\n"
                  "warning: w.json:3:18: the column 'N' has no effect: the table 't' lacks it; did "
                  "you mean 'n'?\n"
                  "warning: w.json:2:1: 'values_non_negative' has no effect: it names no column of "
                  "a SQL table; use 'column_signs'\n"
                  "warning: w.json:4:39: the column 'job' has no effect: the table 't' lacks it; "
                  "did you mean 'n'?\n");
}

TEST(facts_alone_serve_metrics_and_tables) {
    if (!can_read_sql()) return;
    write_json("in/facts.json",
               "{'data_workload': {'sources': {\n"
               "'t': {'values_non_negative': true}, 'up': {'values_non_negative': true}}}}");
    test_write_file("in/sql.sql", "CREATE TABLE t (value int); SELECT 1");
    write_json("in/up.json", "{" ONE_QUERY("up") "}");
    EXPECT_CONTAINS(read_path("in"),
                    "source t\nsource up value>=0\n"
                    "warning: in/facts.json:2:7: 'values_non_negative' has no effect");
    EXPECT_TEXT(read_path("in/facts.json"), "in/facts.json: there are no queries");
}

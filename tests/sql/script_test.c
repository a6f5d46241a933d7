#include "tests/sql/lowering.h"

static const char *statements(Language language, const char *script) {
    static const char *const kinds[] = {"query", "table", "view", "drop", "other"};
    Arena arena = {0};
    const char *outcome = "";
    size_t offset = 0;
    SqlStatement next;
    while (sql_next_statement(script, strlen(script), language, &offset, &arena, &next))
        outcome = test_format("%s%s%s%s<%.*s>", outcome, kinds[next.kind],
                              next.view_name ? " " : "", next.view_name ? next.view_name : "",
                              (int)next.length, script + next.offset);
    arena_free(&arena);
    return outcome;
}

static const char *schema(Language language, const char *statement) {
    static const char *const types[] = {"other", "timestamp", "string", "integer", "number"};
    Arena arena = {0};
    Table table = {0};
    SqlError error;
    const char *outcome = sql_read_table(statement, language, &arena, &table, &error)
                              ? test_format("%s:", table.name)
                              : test_format("%s, at %zu", error.message, error.offset);
    for (uint32_t i = 0; i < table.column_count; i++)
        outcome = test_format("%s %s %s%s%s", outcome, table.columns[i].name,
                              types[table.columns[i].type], table.columns[i].nullable ? "?" : "",
                              i == table.time_column ? " (time)" : "");
    arena_free(&arena);
    return outcome;
}

TEST(a_script_splits_at_semicolons_outside_quotes_and_comments) {
    EXPECT_TEXT(statements(LANGUAGE_POSTGRES,
                           "-- a;\r\nSELECT ';', $x$;$x$ /* /* ; */ */ ;; SELECT E'\\';' -- b"),
                "query<SELECT ';', $x$;$x$>query<SELECT E'\\';'>");
    EXPECT_TEXT(statements(LANGUAGE_CLICKHOUSE, "# a;\nSELECT 'a\\';', `b;`"),
                "query<SELECT 'a\\';', `b;`>");
    EXPECT_TEXT(statements(LANGUAGE_POSTGRES, " ; -- nothing"), "");
}

TEST(statements_are_told_apart) {
    EXPECT_TEXT(statements(LANGUAGE_POSTGRES, "CREATE TEMP TABLE t (a int); SET x = 1; SELCT 1;"
                                              "CREATE TABLE u AS SELECT 1"),
                "table<CREATE TEMP TABLE t (a int)>other<SET x = 1>query<SELCT 1>"
                "view u<CREATE TABLE u AS SELECT 1>");
    EXPECT_TEXT(
        statements(LANGUAGE_POSTGRES, "CREATE TABLE u (a, b) AS (SELECT 1, 2); DROP TABLE u"),
        "view u<CREATE TABLE u (a, b) AS (SELECT 1, 2)>drop u<DROP TABLE u>");
    EXPECT_TEXT(
        statements(LANGUAGE_CLICKHOUSE, "CREATE TABLE u (a Int8) AS SELECT 1; CREATE TABLE v AS u"),
        "table<CREATE TABLE u (a Int8) AS SELECT 1>other<CREATE TABLE v AS u>");
    EXPECT_TEXT(statements(LANGUAGE_POSTGRES,
                           "CREATE OR REPLACE VIEW V AS SELECT 1; DROP VIEW IF EXISTS public.v"),
                "view v<CREATE OR REPLACE VIEW V AS SELECT 1>drop v<DROP VIEW IF EXISTS public.v>");
}

TEST(a_broken_statement_spares_the_next) {
    EXPECT_TEXT(
        statements(LANGUAGE_POSTGRES, "SELECT (1;\nSELECT 'a;\nSELECT 'b';\nSELECT /* c; SELECT 2"),
        "query<SELECT (1>query<SELECT 'a>query<SELECT 'b'>query<SELECT /* c>query<SELECT 2>");
}

TEST(tables_are_read_in_both_dialects) {
    EXPECT_TEXT(schema(LANGUAGE_POSTGRES,
                       "CREATE TABLE T (At timestamp with time zone NOT NULL, \"Id\" int, n serial,"
                       " v numeric(8, 2) DEFAULT 0, tags text[], PRIMARY KEY (\"Id\"))"),
                "t: at timestamp (time) Id integer n integer v number? tags other?");
    EXPECT_TEXT(schema(LANGUAGE_CLICKHOUSE,
                       "CREATE TABLE db.Logs ON CLUSTER c (Day Date, At DateTime64(3) CODEC(ZSTD),"
                       " Level LowCardinality(Nullable(String)), INDEX i Level TYPE set(0))"
                       " ENGINE = MergeTree ORDER BY At"),
                "db.Logs: Day other At timestamp (time) Level string?");
    EXPECT_TEXT(schema(LANGUAGE_POSTGRES, "CREATE TABLE t (a timestamp, b timestamp)"),
                "t: a timestamp? b timestamp?");
}

TEST(bad_tables_are_refused) {
    EXPECT_TEXT(schema(LANGUAGE_POSTGRES, "CREATE TABLE t (a int, A text)"),
                "the column \"a\" is declared twice, at 23");
    EXPECT_TEXT(schema(LANGUAGE_POSTGRES, "CREATE TABLE t (a)"),
                "expected a column's name and type, at 16");
    EXPECT_TEXT(schema(LANGUAGE_POSTGRES, "CREATE TABLE t (a int"),
                "this \"(\" is never closed, at 15");
}

TEST(lowering_works_or_says_why_the_build_cannot) {
    EXPECT_CONTAINS(POSTGRES("SELECT 1"), sql_unavailable() ? sql_unavailable() : "VALUES ()");
}

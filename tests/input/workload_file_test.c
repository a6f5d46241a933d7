#include "tests/input/describe.h"

#include <unistd.h>

#define UP "q1 up every 60000\n"

static const char *language(const char *value) {
    return read_json(test_format(
        "{'query_workload': {'query_batch': [{'query': 'x', 'invocations': 1}], 'language': %s}}",
        value));
}

static const char *data(const char *members) {
    return read_json(test_format("{" ONE_QUERY("up") ", 'data_workload': {\n%s}}", members));
}

static const char *source(const char *members) {
    return data(test_format("'sources': {'m': {\n%s}}", members));
}

TEST(languages) {
    EXPECT_TEXT(language("'metricsql'"), "q1 x 1 times\n");
    EXPECT_TEXT(language("{'sql': 'elastic_sql'}"),
                "q1 x skipped: the language 'elastic_sql' is not planned\n");
    EXPECT_CONTAINS(language("'elastic_dsl'"), "skipped");
    EXPECT_CONTAINS(language("'PromQL'"), "unknown language 'PromQL'; did you mean 'promql'?");
    EXPECT_CONTAINS(language("null"), "'query_workload' lacks the key 'language'");
    if (!can_read_sql()) {
        EXPECT_CONTAINS(language("'datafusion'"), "q1 x unreadable: w.json:1:48: q1: ");
        return;
    }
    EXPECT_TEXT(language("'datafusion'"), "q1 x (postgres) 1 times\n");
    EXPECT_TEXT(language("{'sql': 'datafusion_sql'}"), "q1 x (postgres) 1 times\n");
    EXPECT_TEXT(language("{'sql': 'clickhouse_sql'}"), "q1 x (clickhouse) 1 times\n");
}

TEST(every_fact_lands_in_the_workload) {
    EXPECT_TEXT(source("'series_count': 1e4, 'sample_interval': '15s', 'metric_type': 'gauge',"
                       "'rows_held': 7, 'max_distinct_per_evaluation': 9,"
                       "'stream_norms': {'l1': 0, 'l2': 2.5},"
                       "'column_signs': {'value': 'non_positive'},"
                       "'column_magnitudes': {'value': {'min_abs': 0.5, 'max_abs': 8}},"
                       "'distinct_values_per_label': {'job': 10, 'host': 20},"
                       "'distinct_values_per_label_set': "
                       "[{'labels': ['job', 'host'], 'distinct_values': 200}]"),
                UP "source m gauge series 10000 every 15000 rows 7 distinct 9 l1 0 l2 2.5 "
                   "value<=0[0.5,8] job=10 host=20 host,job=200\n");
    EXPECT_TEXT(data("'arrival': {'mixed': {'rows_per_second': 5, 'max_out_of_order_ms': 0}},"
                     "'default_source': {'series_count': 3}"),
                UP "mixed 5\nlate by 0\nsource * series 3\n");
    EXPECT_TEXT(data("'arrival': 'at_rest'"), UP "at rest\n");
}

TEST(old_spellings_and_nulls) {
    EXPECT_TEXT(source("'values_non_negative': true, 'stream_norms': null, 'metric_type': null"),
                UP "source m value>=0\n");
    EXPECT_TEXT(source("'values_non_negative': false"), UP "source m\n");
    EXPECT_TEXT(source("'column_signs': {'value': 'unknown'},\n'values_non_negative': true"),
                "w.json:4:24: 'values_non_negative' conflicts with what w.json:3:27 states "
                "(source 'm')");
    EXPECT_CONTAINS(source("'series': null"), "did you mean 'series_count'?");
}

TEST(a_bad_fact_fails_the_file) {
    EXPECT_TEXT(source("'series_count': 0"), "w.json:3:17: 'series_count' must be a whole number "
                                             "from 1 to 1e+18, not 0 (source 'm')");
    EXPECT_CONTAINS(source("'column_magnitudes': {'value': {'min_abs': 2, 'max_abs': 1}}"),
                    "'min_abs' must not exceed 'max_abs'");
    EXPECT_CONTAINS(source("'metric_type': 'counter', 'column_signs': {'value': 'non_positive'}"),
                    "a counter cannot be 'non_positive'");
    EXPECT_CONTAINS(source("'distinct_values_per_label': {'a': 2, 'b': 3},"
                           "'distinct_values_per_label_set': "
                           "[{'labels': ['a', 'b'], 'distinct_values': 7}]"),
                    "'distinct_values' must not exceed 6");
    EXPECT_CONTAINS(source("'distinct_values_per_label_set': "
                           "[{'labels': ['a', 'a'], 'distinct_values': 1}]"),
                    "'labels' has 'a' twice");
    EXPECT_TEXT(data("'sources': {'m': {}, 'm': {}}"), "w.json:2:22: duplicate key 'm'");
    EXPECT_CONTAINS(data("'arrival': 'ingesting'"), "needs a value: {'ingesting': ...}");
}

TEST(what_has_no_effect_earns_a_warning) {
    EXPECT_TEXT(source("'column_signs': {'latency': 'non_negative'}"),
                UP "source m latency>=0\nwarning: w.json:3:18: the column 'latency' has no effect: "
                   "a PromQL source's only column is 'value'\n");
    EXPECT_TEXT(read_json("{" ONE_QUERY("up") ", 'tables': "
                                              "[{'name': 't', 'columns': "
                                              "[{'name': 'ts', 'type': 'timestamp'}]}]}"),
                UP "table t ts:timestamp\nwarning: SQL tables have no effect: the workload has no "
                   "SQL queries\n");
}

TEST(syntax_errors_name_their_place_and_cause) {
    EXPECT_TEXT(read_json(" \n"), "w.json:1:1: the file is empty");
    EXPECT_TEXT(read_json("{'é': 1,\n}"),
                "w.json:2:1: invalid JSON: a comma before a closing bracket");
    EXPECT_TEXT(read_json("{'é': [1, 2"),
                "w.json:1:7: invalid JSON: the text ends before this list is closed");
    EXPECT_TEXT(read_json("{ // note\n}"), "w.json:1:3: invalid JSON: comments are not allowed");
    EXPECT_TEXT(read_json("{} {}"),
                "w.json:1:4: invalid JSON: more text follows the end of the document");
    EXPECT_CONTAINS(read_json("{'a': 1\n 'b': 2}"),
                    "w.json:2:2: invalid JSON: after key and value");
    EXPECT_CONTAINS(read_json("[NaN]"), "w.json:1:2: invalid JSON: a word without quotes");
    EXPECT_TEXT(read_json("7"), "w.json:1:1: the document must be an object, not 7");
    EXPECT_TEXT(read_json("{'query_workload': {'language': 'promql'}}"),
                "w.json: there are no queries");
}

TEST(limits_are_refused) {
    char brackets[100] = {0};
    memset(brackets, '[', sizeof brackets - 1);
    EXPECT_TEXT(read_json(brackets), "w.json:1:65: nested deeper than the limit of 64 levels");
    CHECK(truncate(test_write_file("huge.json", "{"), (off_t)3 << 30) == 0);
    EXPECT_TEXT(read_path("huge.json"), "huge.json: the file is larger than the limit of 2 GiB");
}

TEST(a_file_reads_the_same_however_it_was_saved) {
    EXPECT_TEXT(read_json("\xEF\xBB\xBF{\r\n\t" ONE_QUERY("up") "\r\n}\r\n"), UP);
    EXPECT_TEXT(source("'series_count': 6e4, 'sample_interval': 60000.0"),
                UP "source m series 60000 every 60000\n");
    EXPECT_TEXT(read_json("\xFF\xFE{"),
                "w.json: the file is UTF-16, UTF-32 or binary; save it as UTF-8");
}

TEST(a_pipe_can_be_named) {
    int ends[2];
    const char *text = json("{" ONE_QUERY("a") "}\n{" ONE_QUERY("b") "}\n");
    CHECK(pipe(ends) == 0 && write(ends[1], text, strlen(text)) > 0 && close(ends[1]) == 0);
    CHECK(symlink(test_format("/dev/fd/%d", ends[0]), test_scratch_path("pipe")) == 0);
    EXPECT_TEXT(read_path("pipe"), "q1 a every 60000\nq2 b every 60000\n");
    close(ends[0]);
}

TEST(a_large_file_keeps_its_lines) {
    Text text = {0};
    text_add(&text, "{'query_workload': {'language': 'promql', 'query_batch': [\n");
    for (int i = 0; i < 40000; i++) text_add(&text, "{'query': 'up', 'invocations': 1},\n");
    text_add(&text, "{'query': 'last'}]}}");
    write_json("large.json", text_string(&text));
    EXPECT_CONTAINS(read_path("large.json"), "q40001 last unreadable: large.json:40002:1: ");
    text_free(&text);
}

#include "tests/input/describe.h"

#include <unistd.h>

/* `members` start on line 2. */
static void write_workload(const char *path, const char *query, const char *members) {
    write_json(path,
               test_format("{" ONE_QUERY("%s") "%s\n%s}", query, *members ? "," : "", members));
}

static const char *two_files(const char *first, const char *second) {
    write_workload("a.json", "a", first);
    write_workload("b.json", "b", second);
    return read_paths("a.json", "b.json");
}

#define BOTH "q1 a every 60000\nq2 b every 60000\n"
#define SOURCE(facts) "'data_workload': {'sources': {'m': {" facts "}}}"
#define INGESTING(facts) "'data_workload': {'arrival': {'ingesting': {" facts "}}}"

TEST(facts_of_a_shared_source_are_merged) {
    EXPECT_TEXT(two_files(SOURCE("'sample_interval': '1s', 'values_non_negative': true,"
                                 "'distinct_values_per_label': {'job': 2}"),
                          SOURCE("'sample_interval': 1000, 'series_count': 6,"
                                 "'column_magnitudes': {'value': {'min_abs': 1, 'max_abs': 2}},"
                                 "'distinct_values_per_label': {'job': 2, 'host': 3}")),
                BOTH "source m series 6 every 1000 value>=0[1,2] job=2 host=3\n");
}

TEST(a_conflict_names_both_places) {
    EXPECT_TEXT(two_files(SOURCE("'series_count': 5"), SOURCE("'series_count': 6")),
                "b.json:2:53: 'series_count' conflicts with what a.json:2:53 states (source 'm')");
    EXPECT_TEXT(
        two_files("'data_workload': {'arrival': 'at_rest'}", INGESTING("'rows_per_second': 1")),
        "b.json:2:30: 'arrival' conflicts with what a.json:2:30 states");
    EXPECT_TEXT(two_files("'deployment_capabilities': {'raw_data_retained': true}",
                          "'deployment_capabilities': {'raw_data_retained': false}"),
                "b.json:2:50: 'raw_data_retained' conflicts with what a.json:2:50 states");
    EXPECT_CONTAINS(two_files("'deployment_capabilities': {'supported_summaries': []}",
                              "'deployment_capabilities': {'supported_summaries': "
                              "[{'summary_type': 'Kll'}]}"),
                    "'supported_summaries' conflicts with");
}

TEST(rates_add_and_settings_combine) {
    EXPECT_TEXT(two_files(INGESTING("'rows_per_second': 1, 'max_out_of_order_ms': 9"),
                          INGESTING("'rows_per_second': 2, 'max_out_of_order_ms': 4")),
                BOTH "ingesting 3\nlate by 9\n");
    EXPECT_TEXT(two_files(INGESTING("'rows_per_second': 1"), ""), BOTH "ingesting 1\n");
    EXPECT_TEXT(two_files("'deployment_capabilities': {'raw_data_retained': false}",
                          "'cost_inputs': {'non_repeating_query_horizon_seconds': 60}"),
                BOTH "not raw\nhorizon 60\n");
}

TEST(a_folder_is_read_in_order_without_hidden_files_or_loops) {
    write_workload("in/b.json", "third", "");
    write_workload("in/a/z.json", "second", "");
    write_workload("in/B.JSON", "first", "");
    write_workload("in/.hidden/c.json", "hidden", "");
    write_json("in/mvp.json", "{'raw_data_retained': false}");
    write_json("in/manifest.json", "{'workloads': []}");
    test_write_file("in/README.md", "Notes");
    CHECK(symlink("..", test_scratch_path("in/a/loop")) == 0);
    EXPECT_TEXT(read_path("in/"), "q1 first every 60000\nq2 second every 60000\n"
                                  "q3 third every 60000\n"
                                  "warning: passed over 2 JSON files that are no workloads\n");
}

TEST(a_bad_file_in_a_folder_leaves_nothing_behind) {
    write_workload("in/1.json", "lost",
                   "'data_workload': {'arrival': 'at_rest', 'sources': "
                   "{'m': {'series_count': 5}, 'n': 0}}");
    write_json("in/2.json", "{'query_worklaod': {}}");
    write_workload("in/3.json", "kept", SOURCE("'series_count': 6"));
    EXPECT_TEXT(read_path("in"),
                "q1 kept every 60000\nsource m series 6\n"
                "unread: in/1.json:2:84: 'n' must be an object, not 0 (source 'n')\n"
                "unread: in/2.json:1:2: unknown key 'query_worklaod'; did you mean "
                "'query_workload'?\n");
}

TEST(json_lines_are_several_files) {
    write_json("w.jsonl", "{" ONE_QUERY("a") "}\r\n\r\n[\n{" ONE_QUERY("b") "}");
    EXPECT_TEXT(read_path("w.jsonl"), BOTH
                "unread: w.jsonl:3:1: invalid JSON: the text ends before this list is closed\n");
}

TEST(a_named_path_must_be_a_workload) {
    EXPECT_TEXT(read_path("none.json"), "none.json: cannot be read: No such file or directory");
    write_json("all.json", "{'workloads': []}");
    EXPECT_CONTAINS(read_path("all.json"), "all.json:1:1: this is a corpus, not a workload");
}

static const char *id_of(const char *relative) {
    const char *path = test_scratch_path(relative);
    Workload workload = {0};
    Error error;
    EXPECT(input_read_workload(&path, 1, &(InputOptions){0}, &workload, &error));
    const char *id = test_format("%s", workload.id);
    workload_free(&workload);
    return id;
}

TEST(a_workload_is_named_by_its_id_or_its_path) {
    write_workload("v1.2/daily.v2.json", "up", "");
    write_workload("named.json", "up", "'id': 'billing'");
    EXPECT_TEXT(id_of("v1.2/daily.v2.json"), "daily.v2");
    EXPECT_TEXT(id_of("v1.2/"), "v1.2");
    EXPECT_TEXT(id_of("v1.2/."), "v1.2");
    EXPECT_TEXT(id_of("named.json"), "billing");
}

/* What each kind of facts file proves, and how several combine. */
#include "pipeline/pipeline.h"
#include "tests/logs/reading.h"

#define RESPONSE(data) "{'status': 'success', 'data': " data "}"
#define STATUS(count)                                                                              \
    RESPONSE("{'headStats': {'numSeries': 600}, 'seriesCountByMetricName': [{'name': 'm', "        \
             "'value': " count "}], 'labelValueCountByLabelName': [{'name': 'job', 'value': 9}]}")
#define THREE_SERIES                                                                               \
    "[{'__name__': 'm', 'job': 'a', 'pod': '1'}, {'__name__': 'm', 'job': 'a', 'pod': '2'}, "      \
    "{'__name__': 'm', 'job': 'a'}]"

static void describe_source(const DataFacts *facts, const char *name, Text *text) {
    static const char *const types[] = {"",           " counter", " gauge",
                                        " histogram", " summary", " native"};
    ResolvedSource resolved = facts_resolve(facts, name);
    const SourceFacts *source = &resolved.stated;
    text_format(text, "%s:%s", name, types[source->type]);
    if (resolved.value_sign == SIGN_NON_NEGATIVE) text_add(text, " >=0");
    if (source->series_count > 0)
        text_format(text, " %g%s", source->series_count,
                    source->series_count_is_partial ? " or more" : " series");
    for (uint32_t i = 0; i < source->label_set_count; i++)
        text_format(text, " %s=%g", source->label_sets[i].labels[0],
                    source->label_sets[i].distinct_values);
    text_add_char(text, '\n');
}

static const char *describe_paths(const char *const *paths) {
    Workload workload = {0};
    Text text = {0};
    const char *error = add_facts(&workload, &(InputOptions){0}, paths);
    for (uint32_t i = 0; i < workload.facts.sources.count; i++)
        describe_source(&workload.facts, workload.facts.sources.items[i].name, &text);
    const char *description = error ? error : test_format("%s", text_string(&text));
    text_free(&text);
    workload_free(&workload);
    return description;
}

static const char *one(const char *contents) {
    return describe_paths(PATHS(write_quoted("facts", contents)));
}

static const char *two(const char *first, const char *second) {
    const char *a = write_quoted("a", first), *b = write_quoted("b", second);
    const char *description = describe_paths(PATHS(a, b));
    EXPECT_TEXT(describe_paths(PATHS(b, a)), description);
    return description;
}

TEST(a_data_workload_may_be_bare_or_inside_a_workload) {
    EXPECT_TEXT(one("{'sources': {'m': {'series_count': 5}}}"), "m: 5 series\n");
    EXPECT_TEXT(one("{'id': 'w', 'data_workload': {'sources': {'m': {'series_count': 5}}}}"),
                "m: 5 series\n");
}

TEST(the_status_bounds_only_the_metrics_that_it_names) {
    EXPECT_TEXT(one(STATUS("30")), "m: 30 series\n");
}

TEST(a_series_list_counts_a_missing_label_as_a_value) {
    EXPECT_TEXT(one(RESPONSE(THREE_SERIES)), "m: 3 series pod=3 job=1\n");
    EXPECT_TEXT(two(THREE_SERIES, "[{'job': 'a', '__name__': 'm'}, {'__name__': 'm', 'job': 'b'}]"),
                "m: 4 series pod=3 job=2\n");
}

TEST(a_list_that_is_known_to_lack_series_bounds_nothing) {
    EXPECT_TEXT(one("{'data': " THREE_SERIES ", 'warnings': ['results truncated due to limit']}"),
                "m: 3 or more\n");
    EXPECT_TEXT(two(THREE_SERIES, STATUS("30")), "m: 30 series\n");
}

TEST(only_what_counts_up_has_a_sign) {
    EXPECT_TEXT(one(RESPONSE("{'a_total': [{'type': 'counter'}], 'g': [{'type': 'gauge'}], "
                             "'h': [{'type': 'histogram'}], 's': [{'type': 'summary'}], "
                             "'disputed': [{'type': 'counter'}, {'type': 'gauge'}]}")),
                "a_total: counter >=0\ng: gauge\n"
                "h_bucket: counter >=0\nh_count: counter >=0\ns_count: counter >=0\n");
    EXPECT_TEXT(one("# TYPE c counter\nc -1\n"), "c: 1 or more\n");
}

TEST(a_histogram_stored_under_its_own_name_is_native) {
    EXPECT_CONTAINS(two("{'m': [{'type': 'histogram'}]}", STATUS("30")), "m: native 30 series\n");
}

TEST(a_target_shows_types_and_part_of_the_series) {
    EXPECT_TEXT(one("# HELP h Help {with 'anything'.\r\n"
                    "# TYPE h histogram\r\n"
                    "h_bucket{le='1',path='/a} \\' \\\\'} 1\r\n"
                    "h_bucket { le = '+Inf', } 2 1700000000000\r\n"
                    "h_sum 3e-2\r\n\r\n"
                    "h_count 2\r\n"
                    "untyped NaN"),
                "h_bucket: counter >=0 2 or more\nh_sum: 1 or more\n"
                "h_count: counter >=0 1 or more\nuntyped: 1 or more\n");
    EXPECT_TEXT(two("m 1\n", "m 2\n"), "m: 2 or more\n");
}

TEST(open_metrics_has_suffixes_exemplars_and_quoted_names) {
    const char *facts = one("# TYPE c counter\n"
                            "c_total{a='1'} 1 10 # {trace='x'} -1\n"
                            "c_total{a='1'} 2 20\n"
                            "# TYPE 'a.b' gauge\n"
                            "{'a.b','c.d'='1'} +Inf\n"
                            "# EOF\n");
    EXPECT_CONTAINS(facts, "c_total: counter >=0 1 or more\n");
    EXPECT_CONTAINS(facts, "a.b: gauge 1 or more\n");
}

TEST(what_is_stated_wins) {
    EXPECT_TEXT(two("{'sources': {'m': {'series_count': 50, 'distinct_values_per_label': "
                    "{'pod': 40}}}}",
                    THREE_SERIES),
                "m: 50 series pod=40 job=1\n");
    EXPECT_TEXT(two("{'sources': {'m': {'metric_type': 'gauge'}}}", "# TYPE m counter\nm 1"),
                "m: gauge 1 or more\n");
}

TEST(a_default_gives_way_only_to_a_full_count) {
    const char *defaults =
        "{'default_source': {'series_count': 9, 'column_signs': {'value': 'non_negative'}}}";
    EXPECT_TEXT(two(defaults, STATUS("30")), "m: >=0 30 series\n");
    EXPECT_TEXT(two(defaults, "m 1"), "m: >=0 9 series\n");
}

static const char *arrival(int64_t interval_ms, const char *stated) {
    Workload workload = {0};
    add_facts(&workload, &(InputOptions){.interval_ms = interval_ms},
              PATHS(write_quoted("status", STATUS("30")), write_quoted("stated", stated)));
    const char *description = facts_are_ingesting(&workload.facts)
                                  ? test_format("%g a second%s", workload.facts.rows_per_second,
                                                workload.warnings.count ? ", with a warning" : "")
                                  : "at rest";
    workload_free(&workload);
    return description;
}

TEST(scraped_series_are_being_ingested) {
    EXPECT_TEXT(arrival(0, "{}"), "40 a second, with a warning");
    EXPECT_TEXT(arrival(60000, "{}"), "10 a second");
    EXPECT_TEXT(arrival(60000, "{'default_source': {'sample_interval': '30s'}}"), "20 a second");
    EXPECT_TEXT(arrival(0, "{'arrival': {'ingesting': {'rows_per_second': 7}}}"), "7 a second");
    EXPECT_TEXT(arrival(0, "{'arrival': 'at_rest'}"), "at rest");
}

TEST(a_bad_file_is_refused_with_its_place) {
    EXPECT_TEXT(one(" \n"), "facts:1:1: the file is empty");
    EXPECT_CONTAINS(one("# TYPE m gauge\rm 1\r"), "lines end in CR alone");
    EXPECT_TEXT(one("m 1\nm{a=1} 2\n"),
                "facts:2:5: facts must be JSON, or samples such as name{label=\"value\"} 1");
    EXPECT_TEXT(one("{'status': 'error', 'error': 'no match[] parameter provided'}"),
                "facts:1:1: the server answered: no match[] parameter provided");
    EXPECT_CONTAINS(one(RESPONSE("{'groups': []}")), "facts:1:31: this is no response of");
    EXPECT_CONTAINS(one("{'sorces': {}}"), "did you mean \"sources\"?");
    EXPECT_CONTAINS(one(STATUS("-1")), "\"value\" must be");
}

/* Without raw data only a sketch can answer, and its guarantee needs a bound on the series. */
static QueryStatus status_with(const char *facts) {
    const char *path = write_quoted(
        "w.json",
        "{'deployment_capabilities': {'raw_data_retained': false, 'supported_summaries': "
        "[{'summary_type': 'Kll'}]}, 'query_workload': {'language': 'promql', 'repeating_queries': "
        "[{'query': 'quantile_over_time(0.9, m[1h])', 'demand': {'fixed_interval_at': "
        "{'interval': '1m', 'evaluation_phase': 0}}, 'requirements': {'accuracy': {'max_error': "
        "0.05, 'accuracy_metric': 'rank', 'failure_probability': 0.1}}}]}}");
    Workload workload = {0};
    InputOptions defaults = {0};
    Error error;
    EXPECT(input_read_workload(&path, 1, &defaults, &workload, &error));
    EXPECT(!add_facts(&workload, &defaults, PATHS(write_quoted("facts", facts))));
    PlanOptions options = plan_options_default();
    Planning *planning = planning_begin(&workload, &options);
    EXPECT(planning_finish(planning, &error));
    QueryStatus status = workload.queries.items[0].status;
    planning_free(planning);
    workload_free(&workload);
    return status;
}

TEST(a_guarantee_rests_on_a_server_but_not_on_one_target) {
    EXPECT(status_with(STATUS("1")) == QUERY_PLANNED);
    EXPECT(status_with("m 1") == QUERY_INFEASIBLE);
}

TEST(what_a_real_server_serves_combines) {
    const char *folder = test_shared_path("corpora/local-prometheus");
    if (!folder) return;
    const char *facts = describe_paths(
        PATHS(test_format("%s/status-tsdb.json", folder), test_format("%s/api-series.json", folder),
              test_format("%s/api-metadata.json", folder), test_format("%s/metrics.txt", folder)));
    EXPECT_CONTAINS(facts, "\nprometheus_tsdb_compaction_duration_seconds_bucket: counter >=0 "
                           "15 series namespace=1 le=15 job=1 instance=1\n");
    EXPECT_CONTAINS(facts, "\ngo_goroutines: gauge 1 series");
}

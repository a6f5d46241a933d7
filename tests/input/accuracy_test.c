#include "tests/input/describe.h"

/* Each query's name and error, with any warnings, or else why the file is refused. */
static const char *errors_under(const char *settings) {
    test_write_file("in/alerts/web.yml", "- {alert: Slow, expr: latency}\n"
                                         "- {alert: Ratio, expr: latency / size}\n");
    test_write_file("in/reports/deep/size.yml", "- {record: total, expr: size}\n");
    InputOptions options = {.accuracy_path = test_write_file("accuracy.yml", settings)};
    const char *path = test_scratch_path("in"), *result = "";
    Workload workload = {0};
    Error error;
    bool sound = input_read_workload(&path, 1, &options, &workload, &error);
    for (uint32_t i = 0; i < workload.queries.count; i++) {
        const Query *query = &workload.queries.items[i];
        result = test_format("%s%s%s %g", result, i ? ", " : "", query->name, query->target.error);
    }
    for (uint32_t i = 0; i < workload.warnings.count; i++)
        result = test_format("%s\n%s", result, workload.warnings.items[i]);
    workload_free(&workload);
    return plain(sound ? result : error.message);
}

TEST(queries_are_exact_unless_an_entry_matches) {
    EXPECT_TEXT(errors_under(""), "Slow 0, Ratio 0, total 0");
    EXPECT_TEXT(errors_under("targets: [{max_error: 0.1}]"), "Slow 0.1, Ratio 0.1, total 0.1");
    EXPECT_TEXT(errors_under("- {folder: ./reports/, max_error: 0.1}"),
                "Slow 0, Ratio 0, total 0.1");
    EXPECT_TEXT(errors_under("- {name: [S*, total], folder: alerts, max_error: 0.1}"),
                "Slow 0.1, Ratio 0, total 0");
}

TEST(a_name_beats_a_metric_which_beats_a_folder_and_later_beats_earlier) {
    EXPECT_TEXT(
        errors_under("- {name: Slow, max_error: 0}\n- {metric: lat*, max_error: 0.1}\n"
                     "- {folder: '*', max_error: 0.2}\n- {folder: reports, max_error: 0.3}"),
        "Slow 0, Ratio 0.1, total 0.3");
}

TEST(a_query_gets_the_strictest_target_of_its_metrics) {
    EXPECT_TEXT(errors_under("- {metric: latency, max_error: 0.1}"), "Slow 0.1, Ratio 0, total 0");
    EXPECT_TEXT(errors_under("- {metric: latency, max_error: 0.1, accuracy_metric: rank}\n"
                             "- {metric: size, max_error: 0.2, accuracy_metric: relative}"),
                "Slow 0.1, Ratio 0, total 0.2");
}

TEST(slips_in_the_accuracy_file_are_reported) {
    EXPECT_TEXT(errors_under("- {folder: alert, max_error: 0.1}"),
                "Slow 0, Ratio 0, total 0\n"
                "accuracy.yml:1:3: this target has no effect: it matches no query that lacks one");
    EXPECT_TEXT(errors_under("- {metrics: a, max_error: 0.1}"),
                "accuracy.yml:1:4: unknown key 'metrics'; did you mean 'metric'?");
    EXPECT_CONTAINS(errors_under("- name:\n  max_error: 0.1"), "'name' must be a string");
    EXPECT_CONTAINS(errors_under("- {max_error: 2%}"), "'max_error' must be a number");
}

TEST(a_stated_target_stays) {
    write_json("w.json",
               "{'query_workload': {'language': 'promql', 'repeating_queries': ["
               "{'query': 'a', 'requirements': {'accuracy': {'max_error': 0}}, " EVERY_MINUTE
               "}, {'query': 'b', " EVERY_MINUTE "}]}}");
    InputOptions options = {
        .accuracy_path =
            write_json("a.json", "{'targets': [{'max_error': 0.1, 'failure_probability': 0.01}]}")};
    EXPECT_TEXT(read_with(&options, "w.json", NULL),
                "q1 a every 60000\nq2 b every 60000 error 0.1 failure 0.01\n");
}

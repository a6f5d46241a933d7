/* The lines of query logs, and the queries that they become. */
#include "input/log/query_log.h"
#include "input/log/timestamp.h"
#include "tests/logs/reading.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define PARAMETERS(minute, query)                                                                  \
    "'params':{'end':'2025-12-02T18:0" minute ":00.000Z','query':'" query                          \
    "','start':'2025-12-02T18:0" minute ":00.000Z','step':0}"

static const char *describe(const char *log) {
    return describe_logs(PATHS(write_quoted("query.log", log)));
}

static bool is_log(const char *quoted) {
    const char *start = test_read_file(write_quoted("start", quoted));
    return query_log_is(start, strlen(start));
}

TEST(a_log_is_known_by_any_line_of_its_start) {
    EXPECT(is_log("{" PARAMETERS("0", "up") "}\n"));
    EXPECT(is_log("of a line that was cut}\n{" PARAMETERS("0", "up") "}\n"));
    EXPECT(is_log("{'time':'x','params':{'end':'2025-12-02T18:00:00.000Z','query':'a long qu"));
    EXPECT(!is_log("{'panels':[{" PARAMETERS("0", "up") "}]}"));
    EXPECT(!is_log("{'params':{'query':'up','end':'now'}}"));
    EXPECT(!is_log(""));
}

TEST(both_versions_of_prometheus_log_the_same_query) {
    EXPECT_TEXT(
        describe("{" PARAMETERS(
            "0",
            "a \\u003e 1") ",'ts':'2025-12-02T18:00:00.001Z'}\n"
                           "{'time':'2025-12-02T19:01:00+01:00','level':'INFO','msg':'promql query "
                           "logged'," PARAMETERS(
                               "1",
                               "a > 1") ",'error':'a } and a \\' and a \\\\','stats':{'x':[{}]}}\n"
                                        "\xEF\xBB\xBF { 'params': {'query': 'a > 1', 'start': "
                                        "'2025-12-02T19:02:00+01:00', "
                                        "'end': '2025-12-02T18:02:00Z', 'step': 0.0}, 'ruleGroup': "
                                        "null }\r\n\r\n"),
        "a > 1: every 1m at 0s\n");
}

TEST(times_agree_with_the_calendar) {
    const struct {
        const char *text;
        int64_t milliseconds;
    } cases[] = {{"1970-01-01T00:00:00Z", 0},
                 {"1969-12-31T23:59:59.5Z", -500},
                 {"2024-02-29T00:00:00.123456789Z", 1709164800123},
                 {"2100-03-01T00:00:00-05:30", 4107562200000}};
    int64_t time;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_THAT(timestamp_parse(cases[i].text, strlen(cases[i].text), &time) &&
                        time == cases[i].milliseconds,
                    "%s", cases[i].text);
    EXPECT(!timestamp_parse("2024-13-01T00:00:00Z", 20, &time));
    EXPECT(!timestamp_parse("2024-01-01T00:00:00", 19, &time));
}

TEST(bad_lines_cost_only_themselves) {
    EXPECT_TEXT(
        describe(
            "not JSON\n"
            "{" PARAMETERS("0", "up") "}\n"
                                      "{'ts':'2025-12-02T18:01:30.000Z'}\n"
                                      "{" PARAMETERS("1", "\xFF") "}\n"
                                                                  "{" PARAMETERS(
                                                                      "2", "up") ",'stats':{'tim"),
        "up: 1 in all, ad hoc\n"
        "query.log: left out 4 bad lines, starting with\n"
        "  query.log:1: it is not one whole JSON object\n"
        "  query.log:3: it has no \"params\" with a \"query\"\n"
        "  query.log:4: a string has a bad escape, a NUL or invalid UTF-8\n");
    EXPECT_CONTAINS(describe("{" PARAMETERS("x", "up") "}"), "\"start\" and \"end\" must be times");
    EXPECT_CONTAINS(describe(log_line("up", 0, 15, -60, "")), "\"end\" is before \"start\"");
    EXPECT_CONTAINS(describe(log_line("up", 0, -1, 60, "")), "\"step\" must be a number");
    EXPECT_CONTAINS(describe(log_line("up", 0, 1, 11001, "")), "more than 11,000 steps");
}

TEST(a_line_may_be_longer_than_a_block_but_not_endless) {
    EXPECT_TEXT(describe(test_format("%s%s", log_line("a", 0, 0, 0, test_format("%*s", 200000, "")),
                                     log_line("b", 0, 0, 0, test_format("%*s", 9 << 20, "")))),
                "a: 1 in all, ad hoc\n"
                "query.log: left out 1 bad line\n  query.log:2: it is longer than 8 MiB\n");
}

TEST(ids_are_readable_and_do_not_depend_on_other_lines) {
    const char *range =
        log_line("sum by (job) (rate(http_requests_total{a=\\'b\\'}[5m]))", 0, 15, 3600, "");
    const char *rule = log_line("count by (namespace) (up)", 0, 0, 0,
                                ",'ruleGroup':{'file':'a','name':'general'}");
    Workload both = {0}, one = {0};
    add_logs(&both, PATHS(write_quoted("both.log", test_format("%s%s", rule, range))));
    add_logs(&one, PATHS(write_quoted("one.log", range)));
    EXPECT_TEXT(both.queries.items[0].id, "log/general/up-5aa56c75c7");
    EXPECT_TEXT(both.queries.items[1].id, "log/http_requests_total-0b73ad003d-1h");
    EXPECT_TEXT(one.queries.items[0].id, both.queries.items[1].id);

    const Query *query = &both.queries.items[1];
    Position place = input_locate(query, (size_t)(strchr(query->text, '[') - query->text));
    EXPECT(place.line == 2 && range[place.column - 1] == '[');
    workload_free(&both);
    workload_free(&one);
}

TEST(runs_of_a_rule_that_a_file_has_are_skipped) {
    Workload workload = {0};
    VECTOR_PUSH(&workload.queries, (Query){.name = "job:errors",
                                           .text = "sum(rate(e{b='2', a='1'}[300s]))\n by (job)",
                                           .origin = {"rules.yml", 4, 9},
                                           .group_name = "api"});
    const char *printed = "sum by (job) (rate(e{a=\\'1\\',b=\\'2\\'}[5m]))";
    const char *log =
        test_format("%s%s%s", log_line(printed, 0, 0, 0, ",'ruleGroup':{'file':'x','name':'api'}"),
                    log_line(printed, 0, 0, 0, ",'ruleGroup':{'file':'x','name':'other'}"),
                    log_line(printed, 0, 0, 0, ""));
    add_logs(&workload, PATHS(write_quoted("query.log", log)));
    const Query *queries = workload.queries.items;
    EXPECT(workload.queries.count == 4 && queries[1].status == QUERY_SKIPPED);
    EXPECT_TEXT(queries[1].reason,
                "these are runs of the rule job:errors, which is read from rules.yml:4");
    EXPECT(queries[2].status == QUERY_PLANNED && queries[3].status == QUERY_PLANNED);
    workload_free(&workload);
}

/* Another process writes the log, so that it never takes memory here. */
static const char *describe_piped(int lines) {
    int ends[2];
    CHECK(pipe(ends) == 0);
    pid_t writer = fork();
    if (!writer) {
        FILE *log = fdopen(ends[1], "w");
        for (int i = 0; i < lines; i++) {
            const char *time = "2025-12-02T00:";
            int minute = i / 60000, second = i / 1000 % 60, rest = i % 1000;
            fprintf(log,
                    "{\"params\":{\"end\":\"%s%02d:%02d.%03dZ\",\"query\":\"m%d\","
                    "\"start\":\"%s%02d:%02d.%03dZ\",\"step\":0}}\n",
                    time, minute, second, rest, i % 2, time, minute, second, rest);
        }
        _exit(fclose(log));
    }
    close(ends[1]);
    const char *description = describe_logs(PATHS(test_format("/dev/fd/%d", ends[0])));
    close(ends[0]);
    waitpid(writer, NULL, 0);
    return description;
}

static long page_faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* Memory is counted in newly touched pages, since earlier tests have raised the peak. */
TEST(memory_does_not_grow_with_the_length_of_a_log) {
    const char *expected = "m0: every 2ms at 0s\nm1: every 2ms at 1ms\n";
    long start = page_faults();
    EXPECT_TEXT(describe_piped(1000), expected);
    long middle = page_faults();
    EXPECT_TEXT(describe_piped(300000), expected);
    long more = page_faults() - middle - (middle - start);
    EXPECT_THAT(more < 100, "%ld more pages", more);
}

TEST(a_real_log_has_rules_and_a_dashboard) {
    const char *path = test_shared_path("corpora/local-prometheus/query.log");
    if (!path) return;
    const char *queries = describe_logs(PATHS(path));
    EXPECT_CONTAINS(queries, "vector(1): every 30s at 16s531ms, in "
                             "kubePrometheus-prometheusRule.rules.yml;general.rules\n");
    EXPECT_CONTAINS(queries, "go_goroutines[5m]): every 30s at 15s, over 1h by 15s, aligned\n");
    EXPECT_CONTAINS(queries, "(prometheus_http_requests_total)): every 30s\n");
    EXPECT_LACKS(queries, "bad line");
}

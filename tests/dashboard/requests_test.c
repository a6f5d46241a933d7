#include "tests/dashboard/example.h"

/* Each argument is a list of members that ends with a comma, or empty. */
static const char *dashboard(const char *settings, const char *panel, const char *target) {
    return test_format(
        "{%s 'templating': {'list': [" DECLARED(
            "custom", "step",
            "2m") "]},"
                  " 'panels': [{%s 'targets': [{%s 'expr': '$__interval $__rate_interval'}]}]}",
        settings, panel, target);
}

#define REQUESTS(...) DESCRIBE(SHOW_TEXT | SHOW_SCHEDULE, dashboard(__VA_ARGS__))
#define RANGE(from, to) "'time': {'from': '" from "', 'to': '" to "'},"
#define LAST(length) RANGE("now-" length, "now")

TEST(the_step_divides_the_range_into_round_intervals) {
    EXPECT_TEXT(REQUESTS(LAST("1h") "'refresh': '10s',", "", ""),
                "15s 1m every 10s over 1h by 15s");
    EXPECT_TEXT(REQUESTS(LAST("24h"), "", ""), "1m 1m15s every 1m over 1d by 1m");
    EXPECT_TEXT(REQUESTS(LAST("30d"), "", ""), "30m 30m15s every 1m over 30d by 30m");
    EXPECT_TEXT(REQUESTS(LAST("1h"), "'maxDataPoints': '10',", ""),
                "5m 5m15s every 1m over 1h by 5m");
}

TEST(least_intervals_and_the_factor_widen_the_step) {
    EXPECT_TEXT(REQUESTS(LAST("1h"), "'interval': '>5m',", ""), "5m 5m15s every 1m over 1h by 5m");
    EXPECT_TEXT(REQUESTS(LAST("1h"), "", "'interval': '$step',"), "2m 8m every 1m over 1h by 2m");
    EXPECT_TEXT(REQUESTS(LAST("1h"), "", "'interval': '1s',"), "5s 16s every 1m over 1h by 5s");
    EXPECT_TEXT(REQUESTS(LAST("1h"), "", "'interval': '$__rate_interval',"),
                "1m 1m every 1m over 1h by 1m");
    EXPECT_TEXT(REQUESTS(LAST("1h"), "", "'intervalFactor': 2,"), "30s 1m every 1m over 1h by 30s");
    EXPECT_CONTAINS(REQUESTS(LAST("1h"), "'interval': '0s',", "'interval': 'auto',"), "by 15s");
    EXPECT_TEXT(REQUESTS(LAST("1h"), "", "'interval': 'soon',"),
                "unreadable: \"soon\" is not an interval such as \"5m\"");
}

TEST(a_request_stays_within_the_steps_that_prometheus_allows) {
    EXPECT_TEXT(REQUESTS(LAST("30d"), "'maxDataPoints': 1e9,", ""),
                "5m 1m every 1m over 30d by 5m");
}

TEST(an_instant_target_is_one_evaluation) {
    EXPECT_TEXT(REQUESTS(LAST("1h"), "", "'instant': true,"), "15s 1m every 1m");
    EXPECT_CONTAINS(REQUESTS(LAST("1h"), "", "'instant': true, 'range': true,"), "over 1h");
}

TEST(time_ranges_in_all_notations) {
    EXPECT_CONTAINS(REQUESTS(RANGE("now-300s-10s", "now-10s"), "", ""), "over 5m ");
    EXPECT_CONTAINS(REQUESTS(RANGE("now/d", "now/d"), "", ""), "over 1d ");
    EXPECT_CONTAINS(REQUESTS(RANGE("now-1M/M", "now-1M/M"), "", ""), "over 30d ");
    EXPECT_CONTAINS(REQUESTS(RANGE("2024-01-01T00:00:00.000Z", "2024-01-01T03:00:00.000Z"), "", ""),
                    "over 3h ");
    EXPECT_CONTAINS(REQUESTS(RANGE("now-99999999999999y", "now"), "", ""), "over 6h ");
    EXPECT_CONTAINS(REQUESTS(LAST("1h"), "'timeFrom': '15m',", ""), "over 15m ");
    EXPECT_CONTAINS(REQUESTS(LAST("1h"), "'timeFrom': 'now/d',", ""), "over 1d ");
    EXPECT_CONTAINS(REQUESTS(LAST("1h"), "'timeFrom': '$step',", ""), "over 2m ");
}

TEST(a_setting_that_cannot_be_read_is_named) {
    EXPECT_CONTAINS(DESCRIBE(SHOW_NOTES, dashboard(RANGE("now-1h", "NOW"), "", "")),
                    "d.json:1:10: \"now-1h\" to \"NOW\" is not a time range");
    EXPECT_CONTAINS(DESCRIBE(SHOW_NOTES, dashboard("'refresh': 'often',", "", "")),
                    "d.json:1:13: \"refresh\" is not an interval");
    EXPECT_CONTAINS(REQUESTS(RANGE(" now - 1h", " now "), "", ""), "over 1h ");
}

TEST(without_a_refresh_the_interval_option_holds) {
    Example example = {.files = {dashboard("'refresh': false,", "", "")},
                       .options.interval_ms = 300000};
    EXPECT_CONTAINS(example_describe(SHOW_SCHEDULE, example), "every 5m ");
    EXPECT_CONTAINS(REQUESTS("'refresh': '',", "", ""), "every 1m ");
    EXPECT_CONTAINS(REQUESTS("'refresh': 'auto',", "", ""), "every 20s ");
}

TEST(a_dashboard_is_one_cohort_and_a_shift_is_a_delay) {
    const char *file = "{'title': 'T', 'panels': [{'targets': [{'expr': 'a'}, {'expr': 'b'}]},"
                       " {'timeShift': '1s', 'targets': [{'expr': 'a'}]}]}";
    Workload workload = example_read((Example){.files = {file, file}, .options.aligned = true});
    const char *cohorts = "";
    for (uint32_t i = 0; i < workload.queries.count; i++) {
        const Schedule *schedule = &workload.queries.items[i].schedule;
        cohorts =
            test_format("%s%s-%lld ", cohorts, schedule->cohort, (long long)schedule->delay_ms);
        EXPECT(schedule->aligns_steps && !schedule->has_phase);
        EXPECT_NEAR(schedule->idle_share, 0.9, 1e-12);
    }
    EXPECT_TEXT(cohorts, "t-0 t-0 t-1000 t~2-0 t~2-0 t~2-1000 ");
    workload_free(&workload);
}

TEST(one_warning_names_the_defaults_that_were_used) {
    const char *complete =
        dashboard(LAST("1h") "'refresh': '5s',", "'maxDataPoints': 9,", "'interval': '1m',");
    EXPECT_TEXT(DESCRIBE(SHOW_NOTES, complete),
                "dashboards are planned on defaults: on screen 10% of the time");
    EXPECT_TEXT(DESCRIBE(SHOW_NOTES, complete, dashboard("", "", ""), complete),
                "dashboards are planned on defaults: on screen 10% of the time, refresh 1m, "
                "time range 6h, 1000 points a panel, scrape interval 15s");
}

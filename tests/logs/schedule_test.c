/* From the seconds at which a query was evaluated to its schedule. */
#include "tests/logs/reading.h"

#define RULE ",'ruleGroup':{'file':'rules.yml','name':'node'}"

static const char *lines_at(const char *query, const char *seconds, int step, double span,
                            const char *more) {
    const char *log = "";
    for (char *past; *seconds; seconds = past)
        log = test_format("%s%s", log, log_line(query, strtod(seconds, &past), step, span, more));
    return log;
}

static const char *describe(const char *log) {
    return describe_logs(PATHS(write_quoted("query.log", log)));
}

static const char *instant(const char *seconds) {
    return describe(lines_at("up", seconds, 0, 0, ""));
}

static const char *rule(const char *seconds) {
    return describe(lines_at("up", seconds, 0, 0, RULE));
}

static const char *hour_by_15s(const char *seconds) {
    return describe(lines_at("up", seconds, 15, 3600, ""));
}

TEST(a_phase_needs_every_moment_to_be_on_it) {
    EXPECT_TEXT(instant("0 60 120 180"), "up: every 1m at 0s\n");
    EXPECT_TEXT(instant("7.25 67.25 127.25"), "up: every 1m at 7s250ms\n");
    EXPECT_TEXT(instant("0 60 120.001 180"), "up: every 1m\n");
}

TEST(jitter_and_drift_round_to_the_interval_that_was_meant) {
    EXPECT_TEXT(instant("0.3 29.1 61.2 90 118.9 150.7"), "up: every 30s\n");
    EXPECT_TEXT(instant("0 30.107 60.148 90.21 120.26"), "up: every 30s\n");
    EXPECT_TEXT(instant("0 37.02 74.01 111.05"), "up: every 37s\n");
}

TEST(the_order_of_lines_does_not_matter) {
    EXPECT_TEXT(instant("120 0 180 60"), "up: every 1m at 0s\n");
}

TEST(a_pause_is_idleness_for_a_viewer_and_an_outage_for_a_rule) {
    EXPECT_TEXT(instant("0 60 120 420 480 540"), "up: every 1m at 0s, idle 40%\n");
    EXPECT_TEXT(rule("0 60 120 420 480 540"), "up: every 1m at 0s, in rules.yml;node\n");
}

TEST(a_restart_at_another_phase_keeps_only_the_interval) {
    EXPECT_TEXT(rule("0 30 60 95 125 155"), "up: every 30s, in rules.yml;node\n");
    EXPECT_TEXT(instant("0 30 60 71 101 131"), "up: every 30s\n");
}

TEST(a_viewer_is_idle_for_the_rest_of_the_log) {
    EXPECT_TEXT(describe(test_format("%s%s", lines_at("a", "0 300 600", 0, 0, RULE),
                                     lines_at("b", "60 120 180", 0, 0, ""))),
                "a: every 5m at 0s, in rules.yml;node\n"
                "b: every 1m at 0s, idle 70%\n");
}

TEST(a_panel_on_last_week_does_not_stretch_the_log) {
    EXPECT_TEXT(describe(test_format("%s%s", lines_at("a", "0 60 120", 0, 0, ""),
                                     lines_at("b", "-604800 -604740 -604680", 0, 0, ""))),
                "a: every 1m at 0s\nb: every 1m at 0s\n");
}

TEST(irregular_requests_have_a_rate) {
    EXPECT_TEXT(instant("0 3 50 61 200 240"), "up: 1.25 a minute\n");
    EXPECT_TEXT(instant("0 60"), "up: 1 a minute\n");
    EXPECT_TEXT(rule("0 60"), "up: every 1m at 0s, in rules.yml;node\n");
}

TEST(one_moment_is_a_one_off) {
    EXPECT_TEXT(instant("5"), "up: 1 in all, ad hoc\n");
    EXPECT_TEXT(instant("5 5 5"), "up: 3 in all, ad hoc\n");
    EXPECT_TEXT(rule("5"), "up: 1 in all, in rules.yml;node\n");
}

TEST(several_viewers_add_up) {
    EXPECT_TEXT(instant("0 7 30 37 60 67 90 97"), "up: 4.33 a minute\n");
    EXPECT_TEXT(hour_by_15s("0 0 30 30 60 60"), "up: 4 a minute, over 1h by 15s, aligned\n");
}

TEST(replicas_that_run_one_rule_count_once) {
    EXPECT_TEXT(rule("0 0 60 60 120 120"), "up: every 1m at 0s, in rules.yml;node\n");
}

TEST(a_range_is_aligned_if_all_its_steps_are) {
    EXPECT_TEXT(hour_by_15s("15 45 75"), "up: every 30s at 15s, over 1h by 15s, aligned\n");
    EXPECT_TEXT(hour_by_15s("0 15 600 645"), "up: 0.279 a minute, over 1h by 15s, aligned\n");
    EXPECT_TEXT(hour_by_15s("1.2 31.3 61.4"), "up: every 30s, over 1h by 15s\n");
}

TEST(a_range_ends_on_its_last_step) {
    EXPECT_TEXT(describe(lines_at("up", "10 70 130", 60, 610, "")),
                "up: every 1m at 0s, over 10m by 1m, aligned\n");
    EXPECT_TEXT(describe(lines_at("up", "10 70 130", 60, 10, "")), "up: every 1m at 0s\n");
}

TEST(spans_that_differ_by_rounding_are_one_query) {
    EXPECT_TEXT(describe(test_format("%s%s%s", lines_at("up", "0 60", 15, 3600, ""),
                                     lines_at("up", "30 90", 15, 3615, ""),
                                     lines_at("up", "0", 15, 21600, ""))),
                "up: every 30s at 0s, over 1h15s by 15s, aligned\n"
                "up: 1 in all, over 6h by 15s, ad hoc\n");
}

TEST(rotated_files_give_one_schedule_in_either_order) {
    Text older = {0}, newer = {0};
    for (int i = 0; i < 100; i++) {
        text_add(&older, log_line("up", 60 * i, 0, 0, ""));
        text_add(&newer, log_line("up", 60 * (i + 150), 0, 0, ""));
    }
    const char *first = write_quoted("query.log.1", text_string(&older));
    const char *second = write_quoted("query.log", text_string(&newer));
    EXPECT_TEXT(describe_logs(PATHS(first, second)), "up: every 1m at 0s, idle 20%\n");
    EXPECT_TEXT(describe_logs(PATHS(second, first)), "up: every 1m at 0s, idle 20%\n");
    text_free(&older);
    text_free(&newer);
}

/* Direct evaluation where Prometheus 3 differs from the version that promtool_test.c can ask, and
 * the functions that Prometheus lacks. Each answer is worked out from the function's definition. */
#include "tests/replay/example.h"

static const char samples[] = "x{a=\"1\"} 1 0\n"
                              "x{a=\"1\"} 2 60\n"
                              "x{a=\"1\"} 2 120\n"
                              "x{a=\"1\"} 8 180\n"
                              "x{a=\"2\"} 5 60\n"
                              "x{a=\"2\"} stale 120\n";

TEST(a_range_holds_its_end_and_not_its_start) {
    EXPECT_TEXT(answer_of(samples, "sum_over_time(x{a='1'}[2m])", 180), "{a=\"1\"} 10\n");
    EXPECT_TEXT(answer_of(samples, "count_over_time(x{a='1'}[3m:1m])", 180), "{a=\"1\"} 3\n");
    EXPECT_TEXT(answer_of(samples, "x", 479.999), "x{a=\"1\"} 8\n");
    EXPECT_TEXT(answer_of(samples, "x", 480), "");
}

TEST(a_stale_marker_ends_a_series_but_is_no_sample) {
    EXPECT_TEXT(answer_of(samples, "x{a='2'}", 119), "x{a=\"2\"} 5\n");
    EXPECT_TEXT(answer_of(samples, "x{a='2'}", 120), "");
    EXPECT_TEXT(answer_of(samples, "count_over_time(x{a='2'}[5m])", 120), "{a=\"2\"} 1\n");
    EXPECT_TEXT(answer_of(samples, "absent_over_time(x{a='2'}[30s])", 120), "{a=\"2\"} 1\n");
}

/* The rise is 20 in 20 s. The start is far off, so it is stretched by half a gap, 5 s, and not by
 * the 8 s to where it was zero. */
TEST(a_counter_that_starts_late_is_stretched_by_half_a_gap) {
    EXPECT_TEXT(answer_of("c 8 80\nc 18 90\nc 28 100\n", "increase(c[100s])", 100), "{} 25\n");
    EXPECT_TEXT(answer_of("c 2 80\nc 12 90\nc 22 100\n", "increase(c[100s])", 100), "{} 22\n");
}

TEST(the_spread_of_a_lone_nan_is_nan) {
    EXPECT_TEXT(answer_of("y NaN 0\n", "stddev(y)", 0), "{} nan\n");
}

TEST(a_double_match_fails_even_if_the_comparison_drops_it) {
    EXPECT_CONTAINS(answer_of(samples, "x > on () vector(100)", 60), "error: two series match");
}

TEST(functions_of_frequencies_count_equal_values_together) {
    EXPECT_TEXT(answer_of(samples, "distinct_over_time(x{a='1'}[1h])", 180), "{a=\"1\"} 3\n");
    EXPECT_TEXT(answer_of(samples, "entropy_over_time(x{a='1'}[1h])", 180), "{a=\"1\"} 1.5\n");
    EXPECT_TEXT(answer_of(samples, "l2_over_time(x{a='1'}[1h]) ^ 2", 180), "{a=\"1\"} 6\n");
}

TEST(the_newer_functions_and_operators_run) {
    const char *buckets = "h{le=\"1\"} 2 0\nh{le=\"3\"} 6 0\nh{le=\"+Inf\"} 8 0\n";
    EXPECT_TEXT(answer_of(buckets, "histogram_fraction(0.5, 2, h)", 0), "{} 0.375\n");
    EXPECT_TEXT(answer_of(buckets, "histogram_fraction(-Inf, +Inf, h)", 0), "{} 1\n");
    EXPECT_TEXT(answer_of(samples, "first_over_time(x[150s])", 180),
                "x{a=\"1\"} 2\nx{a=\"2\"} 5\n");
    EXPECT_TEXT(answer_of(samples, "x % 3", 180), "{a=\"1\"} 2\n");
    EXPECT_TEXT(answer_of(samples, "x </ 3", 180), "");
}

TEST(samples_have_times_in_seconds_or_milliseconds) {
    EXPECT_TEXT(answer_of("# TYPE z gauge\n{__name__=\"z\", a=\"} \"} 1 1800000000000\r\n"
                          "z{a=\"} \"} 2 1800000000.5 # an exemplar\n",
                          "sum_over_time(z[1s])", 1800000000.5),
                "{a=\"} \"} 3\n");
}

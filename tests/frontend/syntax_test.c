/* Queries that are accepted, and how they print. */
#include "tests/frontend/lowering.h"

TEST(numbers) {
    EXPECT_EXAMPLES(reprint, {"0x_1F + 0755 + 08 + 1_000", "1532"}, {".5e1 * 2.", "10"},
                    {"1h30m", "5400"}, {"-iNf", "-Inf"}, {"0 / 0", "NaN"}, UNCHANGED("-0"),
                    UNCHANGED("x * 1e+100"));
}

TEST(scalars_fold) {
    EXPECT_EXAMPLES(reprint, {"-2 ^ 2", "-4"}, {"2 ^ 3 ^ 2", "512"}, {"-7 % 4", "-3"},
                    {"1 < bool 2", "1"}, {"x * (2 * pi())", "x * 6.283185307179586"},
                    {"time() - 60 * 60", "time() - 3600"}, UNCHANGED("x * 2 * 3"));
}

TEST(strings) {
    EXPECT_EXAMPLES(reprint, {"'say \"hi\"'", "\"say \\\"hi\\\"\""},
                    {"`a\\.b\n`", "\"a\\\\.b\\n\""},
                    {"\"\\101\\x42\\u00e9\\U0001F600\"", "\"ABé😀\""},
                    UNCHANGED("\"\\a\\b\\f\\n\\r\\t\\v\\\\\\x00\\x7f\\xff\\u0085\\u2028\\ufffd\""));
}

TEST(selectors) {
    EXPECT_EXAMPLES(reprint, {"m{}", "m"}, {"{\"m\"}", "m"},
                    {"{b!='2', __name__=\"m\", a=~\"1\", b!=\"2\",}", "m{a=~\"1\", b!=\"2\"}"},
                    {"{\"http.requests\", \"service.name\"=\"é\"}",
                     "{__name__=\"http.requests\", \"service.name\"=\"é\"}"},
                    {"{__name__=\"b\", __name__=\"a\"}", "{__name__=\"a\", __name__=\"b\"}"},
                    UNCHANGED("{__name__=~\"a.*\"}"),
                    {"job:up:sum # why\n{ # and why\na=\"b\"}", "job:up:sum{a=\"b\"}"});
}

TEST(keywords_as_names) {
    EXPECT_EXAMPLES(reprint, UNCHANGED("sum(sum) + offset offset 5m"), UNCHANGED("and and and"),
                    UNCHANGED("{__name__=\"on\"} + {__name__=\"inf\"}"),
                    {"SUM(x) BY (on, \"without\", a:b)", "sum by (\"a:b\", on, \"without\") (x)"},
                    {"x{without=\"a\", nan=\"b\"}", "x{nan=\"b\", without=\"a\"}"},
                    UNCHANGED("a + fill"));
}

TEST(ranges_and_modifiers) {
    EXPECT_EXAMPLES(reprint, {"x[90]", "x[1m30s]"}, {"x[1.001]", "x[1s1ms]"}, {"x OFFSET 0", "x"},
                    {"x[1w] offset -1h", "x[7d] offset -1h"}, {"x offset 1m @ 100.5", "x @ 40.5"},
                    {"x offset 1m @ end()", "x @ end() offset 1m"},
                    UNCHANGED("x offset 1m[1h:] @ start()"),
                    {"(a + b)[1h:1m] @ 10 offset 1m", "(a + b)[1h:1m] @ -50"});
}

TEST(duration_expressions) {
    EXPECT_EXAMPLES(
        reprint, {"x[2m * (10 + 5):1h / 2 ^ 2]", "x[30m:15m]"},
        {"x[max_of(step(), 5s) + min_of(1, 2)]", "x[6s]"}, {"x offset -2 ^ 2", "x offset -2s ^ 2"},
        {"x offset -(1m) + 1", "x offset -1m + 1"}, {"x offset (1m) + 1", "x offset 1m1s"});
}

TEST(only_needed_parentheses_are_printed) {
    EXPECT_EXAMPLES(
        reprint, {"((a) + (b * c))", "a + b * c"}, {"(a - b) - (c - d)", "a - b - (c - d)"},
        {"(a ^ b) ^ (c ^ d)", "(a ^ b) ^ c ^ d"}, {"(-a) ^ (-b)", "(-a) ^ -b"},
        UNCHANGED("(-2) ^ a"), {"-(a ^ b) * -(+c)", "-a ^ b * -c"}, UNCHANGED("-(a * b)"),
        UNCHANGED("(a or b) and c unless d > 1"), UNCHANGED("(a > 1) + (b </ 2) atan2 c"));
}

TEST(vector_matching) {
    EXPECT_EXAMPLES(reprint, {"a / ignoring () b", "a / b"}, UNCHANGED("a > bool on () b"),
                    UNCHANGED("a * ignoring () group_right (c) b"),
                    UNCHANGED("rate(cpu_total[5m]) * on (pod) group_left (team) owner_info"),
                    UNCHANGED("x * on (pod) group_left () (y + z)"),
                    {"x * on (pod) group_left y", "x * on (pod) group_left () y"},
                    {"x + on () 1", "x + 1"});
}

TEST(functions) {
    EXPECT_EXAMPLES(reprint, {"sum by () (x)", "sum(x)"}, UNCHANGED("sum without () (x)"),
                    UNCHANGED("count_values by (a) (\"value\", x)"),
                    UNCHANGED("quantile_over_time(0.9, x[5m]) + predict_linear(x[1h], time())"),
                    UNCHANGED("first_over_time(x[5m]) + distinct_over_time(x[5m])"),
                    UNCHANGED("entropy_over_time(x[5m]) + l2_over_time(x[5m])"),
                    {"hour()", "hour(vector(time()))"}, UNCHANGED("label_join(x, \"a\", \"-\")"),
                    {"timestamp((x))", "timestamp(x)"}, {"timestamp(+x)", "timestamp(x * 1)"});
}

TEST(step_and_range_come_from_the_request) {
    PromqlRequest request = {.step_ms = 15000, .span_ms = 3600000};
    EXPECT_TEXT(reprint_for("rate(x[4 * step()] offset range())", request),
                "rate(x[1m] offset 1h)");
}

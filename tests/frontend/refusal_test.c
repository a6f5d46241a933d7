/* Queries that are refused, with the place and the message. */
#include "tests/frontend/lowering.h"

TEST(refuses_bad_tokens) {
    EXPECT_EXAMPLES(
        reprint, {"x[5m1h]", "error at 2: \"5m1h\" is not a valid number or duration"},
        {"1__0", "error at 0: \"1__0\" is not a valid number or duration"},
        {"1e999", "error at 0: \"1e999\" is not a valid number or duration"},
        {"x{a=\"b}", "error at 4: this string has no closing \""},
        {"x{a=~\"a\\.b\"}", "error at 7: invalid escape in a string; a backslash is written \\\\"},
        {"\"\\ud800\"", "error at 1: invalid escape in a string; a backslash is written \\\\"},
        {"rate(x[$interval])", "error at 7: unexpected character \"$\""},
        {"x{a=“b”}", "error at 4: unexpected character U+201C"});
}

TEST(refuses_bad_syntax) {
    EXPECT_EXAMPLES(
        reprint, {"", "error at 0: expected an expression, found the end of the query"},
        {"sum(x", "error at 5: expected \",\" or \")\", found the end of the query"},
        {"x y", "error at 2: expected an operator or the end of the query, found \"y\""},
        {"x{a=b}", "error at 4: expected a label value in quotes, found \"b\""},
        {"x{a==\"b\"}", "error at 3: expected =, !=, =~ or !~, found \"==\""},
        {"sum by (\"\") (x)", "error at 8: a label name must be valid UTF-8 and not empty"},
        {"Rate(x[5m])", "error at 0: unknown function \"Rate\""});
}

TEST(refuses_bad_selectors) {
    EXPECT_EXAMPLES(
        reprint,
        {"1 + {a!=\"b\"}",
         "error at 4: a selector needs a metric name, or a test that an empty label fails"},
        {"x{a=\"b\", \"y\"}", "error at 9: the metric name is already given before the braces"},
        {"(x)[5m]",
         "error at 3: only an instant selector takes a range; a subquery has a colon, as in [5m:]"},
        {"x offset 1m[5m]", "error at 11: the range must come before \"offset\" and \"@\""},
        {"sum(x) offset 1m", "error at 7: \"offset\" must follow a selector or a subquery"},
        {"x @ 1 @ 2", "error at 6: \"@\" is given twice"},
        {"x @ 1e15", "error at 4: the time after \"@\" is out of range"},
        {"x[1m - 2m]", "error at 2: a range must be at least 1ms"},
        {"x[5m:step()]", "error at 5: a step must be at least 1ms"},
        {"x[1m % 0]", "error at 5: division by zero in a duration"},
        {"x[200y * 2]", "error at 2: a duration cannot be longer than 292 years"},
        {"x offset NaN", "error at 9: this duration is not a number"});
}

TEST(refuses_wrong_types) {
    EXPECT_EXAMPLES(
        reprint,
        {"rate(x)", "error at 5: argument 1 of rate must be a range vector, not an instant vector"},
        {"topk(x)", "error at 0: topk takes 2 arguments, not 1"},
        {"hour(x, y)", "error at 0: hour takes at most 1 argument, not 2"},
        {"label_join(x)", "error at 0: label_join takes at least 3 arguments, not 1"},
        {"label_join(x, \"a\", \"\", \"\")", "error at 23: a label name cannot be empty"},
        {"x + y[5m]", "error at 4: \"+\" needs a scalar or an instant vector, not a range vector"},
        {"x or 0", "error at 5: \"or\" needs an instant vector, not a scalar"},
        {"1 > 2", "error at 2: a comparison between scalars needs \"bool\""},
        {"1 </ 2", "error at 2: \"</\" cannot be used between scalars"},
        {"time()[5m:]", "error at 6: a subquery needs an instant vector, not a scalar"});
}

TEST(refuses_bad_matching) {
    EXPECT_EXAMPLES(reprint, {"x + bool y", "error at 4: \"bool\" can only follow a comparison"},
                    {"x + on (a) 1", "error at 2: matching on labels needs a vector on both sides"},
                    {"x or on (a) group_left y",
                     "error at 12: \"or\" takes neither group_left nor group_right"},
                    {"x * on (a) group_left (b, a) y",
                     "error at 26: a label in \"on\" cannot also be copied from the other side"});
}

TEST(refuses_experimental_features) {
    EXPECT_EXAMPLES(
        reprint,
        {"1 + info(x)", "error at 4: \"info\" is experimental in Prometheus and is not supported"},
        {"limitk(1, x)",
         "error at 0: \"limitk\" is experimental in Prometheus and is not supported"},
        {"x[5m] anchored",
         "error at 6: \"anchored\" is experimental in Prometheus and is not supported"},
        {"x + fill (0) y",
         "error at 4: \"fill\" is experimental in Prometheus and is not supported"});
}

TEST(refuses_text_that_is_not_utf8) {
    EXPECT_TEXT(reprint("x{a=\"\xC0\x80\"}"), "error at 5: invalid UTF-8 in a string");
    EXPECT_TEXT(reprint("x\xFF"), "error at 1: invalid UTF-8");
}

TEST(a_range_query_needs_one_value_per_step) {
    PromqlRequest request = {.step_ms = 1000, .span_ms = 60000};
    EXPECT_TEXT(
        reprint_for("x[5m]", request),
        "error at 0: a range query must give a scalar or an instant vector, not a range vector");
    EXPECT_CONTAINS(reprint_for("'x'", request), "not a string");
    EXPECT_TEXT(reprint_for("1", request), "1");
}

static const char *nest(const char *before, const char *middle, const char *after, int times) {
    Text text = {0};
    for (int i = 0; i < times; i++) text_add(&text, before);
    text_add(&text, middle);
    for (int i = 0; i < times; i++) text_add(&text, after);
    const char *query = test_format("%s", text_string(&text));
    text_free(&text);
    return query;
}

TEST(depth_is_limited) {
    static const char *const shapes[][2] = {{"(", ")"},    {"-", ""},    {"abs(", ")"},
                                            {"sum(", ")"}, {"x ^ ", ""}, {"", " or x"}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const char *before = shapes[i][0], *after = shapes[i][1];
        /* The selector in the middle is two levels. */
        EXPECT(!is_refusal(reprint(nest(before, "x", after, PROMQL_MAX_DEPTH - 2))));
        EXPECT_CONTAINS(reprint(nest(before, "x", after, PROMQL_MAX_DEPTH)), "2000 levels deep");
    }
    EXPECT_CONTAINS(reprint(nest("", "x or x", " or x", PROMQL_MAX_DEPTH - 2)), "levels deep");
    EXPECT_CONTAINS(reprint(test_format("x[%s]", nest("(", "1", ")", 100000))), "levels deep");
    EXPECT_TEXT(reprint(nest("1 + ", "1", "", 9999)), "10000");
}

TEST(length_is_limited) {
    EXPECT_TEXT(reprint(nest(" ", "x", "", PROMQL_MAX_BYTES - 1)), "x");
    EXPECT_TEXT(reprint(nest(" ", "x", "", PROMQL_MAX_BYTES)),
                "error at 1048576: the query is longer than 1048576 bytes");
}

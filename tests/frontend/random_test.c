/* Random well-typed queries lower, and print as text that gives the same tree. */
#include "tests/frontend/lowering.h"
#include "tests/support/grammar.h"

static const Grammar grammar = {
    .recursive = "VSR",
    .rules['V'] =
        FORMS("%M%T", "(%V)", "-(%V)", "+(%V)", "(%V) %A (%V)", "%V %A %V", "%V %A %S", "%S %A %V",
              "(%V %C (%S))", "((%S) %C %V)", "(%V %C bool (%S))", "(%V) %C bool %J (%V)",
              "(%V) %A %J (%V)", "(%V or %V)", "(%V unless on (%L) %V)", "sum(%V)",
              "max without (%L) (%V)", "topk(%S, %V) by (%L, %L)", "rate(%R)",
              "quantile_over_time(%S, %R)", "predict_linear(%R, %S)", "clamp(%V, %S, %S)",
              "histogram_fraction(%S, %S, %V)", "absent(%V)", "absent(%M)", "absent_over_time(%R)",
              "timestamp(%V)", "vector(%S)", "hour()", "label_join(%V, 'a', %Q, 'b')"),
    .rules['S'] =
        FORMS("%N", "%N", "-%S", "(%S)", "%S %A %S", "((%S) %C bool (%S))", "time()", "scalar(%V)"),
    .rules['R'] = FORMS("%M[%D]%T", "(%V)[%D:]%T", "(%V)[%D:%D]%T"),
    .rules['M'] = FORMS("x", "sum", "offset{%E}", "a:b{%E, %E, %E}", "{'on', %E}",
                        "{'a.b', 'c', __name__!='d'}", "{__name__=~'.+', %E}"),
    .rules['E'] = FORMS("a=%Q", "a='1'", "a!=%Q", "a=~'1|(2)'", "%L!~'.*'", "%L=%Q"),
    .rules['T'] = FORMS("", "", " offset %D", " offset -%D", " @ 1.5 offset %D",
                        " @ -1700000000.123", " offset %D @ end()"),
    .rules['J'] =
        FORMS("on (%L)", "ignoring ()", "on () group_left (%L)", "ignoring (%L) group_right ()"),
    .rules['A'] = FORMS("+", "-", "*", "/", "%", "^", "atan2"),
    .rules['C'] = FORMS("==", "!=", "<", "<=", ">", ">="),
    .rules['L'] = FORMS("a", "by", "'without'", "'a.b'", "'é'"),
    .rules['Q'] = FORMS("''", "'1'", "'2'", "`\"\\\n`", "'\\xff\\000'"),
    .rules['N'] = FORMS("1", "0", "0.1", "1e300", "Inf", "NaN", "5m", "pi()"),
    .rules['D'] = FORMS("5m", "1.001", "1ms", "290y1ms", "1d1s"),
};

TEST(random_queries_print_as_the_same_tree) {
    Random random = {1};
    Text query = {0};
    for (int i = 0; i < 5000; i++) {
        text_clear(&query);
        grammar_expand(&grammar, &random, "%V", 1 + i % 5, &query);
        const char *outcome = reprint(text_string(&query));
        if (!EXPECT_THAT(!is_refusal(outcome), "%s: %s", text_string(&query), outcome)) break;
        EXPECT_LACKS(outcome, "\n");
    }
    text_free(&query);
}

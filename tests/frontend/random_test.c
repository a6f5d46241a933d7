/* Random well-typed queries lower, and print as text that gives the same tree. */
#include "base/random.h"
#include "tests/frontend/lowering.h"

/* In a form, a capital after % stands for a form of that rule. The first form of a rule ends the
 * recursion soonest. */
static const char *const *const grammar[] = {
    ['V'] = (const char *const[]){"%M%T",
                                  "(%V)",
                                  "-(%V)",
                                  "+(%V)",
                                  "(%V) %A (%V)",
                                  "%V %A %V",
                                  "%V %A %S",
                                  "%S %A %V",
                                  "(%V %C (%S))",
                                  "((%S) %C %V)",
                                  "(%V %C bool (%S))",
                                  "(%V) %C bool %J (%V)",
                                  "(%V) %A %J (%V)",
                                  "(%V or %V)",
                                  "(%V unless on (%L) %V)",
                                  "sum(%V)",
                                  "max without (%L) (%V)",
                                  "topk(%S, %V) by (%L, %L)",
                                  "rate(%R)",
                                  "quantile_over_time(%S, %R)",
                                  "predict_linear(%R, %S)",
                                  "clamp(%V, %S, %S)",
                                  "histogram_fraction(%S, %S, %V)",
                                  "absent(%V)",
                                  "absent(%M)",
                                  "absent_over_time(%R)",
                                  "timestamp(%V)",
                                  "vector(%S)",
                                  "hour()",
                                  "label_join(%V, 'a', %Q, 'b')",
                                  NULL},
    ['S'] = (const char *const[]){"%N", "%N", "-%S", "(%S)", "%S %A %S", "((%S) %C bool (%S))",
                                  "time()", "scalar(%V)", NULL},
    ['R'] = (const char *const[]){"%M[%D]%T", "(%V)[%D:]%T", "(%V)[%D:%D]%T", NULL},
    ['M'] = (const char *const[]){"x", "sum", "offset{%E}", "a:b{%E, %E, %E}", "{'on', %E}",
                                  "{'a.b', 'c', __name__!='d'}", "{__name__=~'.+', %E}", NULL},
    ['E'] =
        (const char *const[]){"a=%Q", "a='1'", "a!=%Q", "a=~'1|(2)'", "%L!~'.*'", "%L=%Q", NULL},
    ['T'] = (const char *const[]){"", "", " offset %D", " offset -%D", " @ 1.5 offset %D",
                                  " @ -1700000000.123", " offset %D @ end()", NULL},
    ['J'] = (const char *const[]){"on (%L)", "ignoring ()", "on () group_left (%L)",
                                  "ignoring (%L) group_right ()", NULL},
    ['A'] = (const char *const[]){"+", "-", "*", "/", "%", "^", "atan2", NULL},
    ['C'] = (const char *const[]){"==", "!=", "<", "<=", ">", ">=", NULL},
    ['L'] = (const char *const[]){"a", "by", "'without'", "'a.b'", "'é'", NULL},
    ['Q'] = (const char *const[]){"''", "'1'", "'2'", "`\"\\\n`", "'\\xff\\000'", NULL},
    ['N'] = (const char *const[]){"1", "0", "0.1", "1e300", "Inf", "NaN", "5m", "pi()", NULL},
    ['D'] = (const char *const[]){"5m", "1.001", "1ms", "290y1ms", "1d1s", NULL},
};

static void expand(Random *random, const char *form, int depth, Text *text) {
    CHECK(form);
    for (const char *at = form; *at; at++) {
        if (*at != '%' || !at[1]) {
            text_add_char(text, *at);
            continue;
        }
        const char *const *forms = grammar[(size_t) * ++at];
        uint32_t count = 0;
        while (forms[count]) count++;
        bool must_end = depth <= 0 && strchr("VSR", *at);
        expand(random, forms[must_end ? 0 : random_below(random, count)], depth - 1, text);
    }
}

TEST(random_queries_print_as_the_same_tree) {
    Random random = {1};
    Text query = {0};
    for (int i = 0; i < 5000; i++) {
        text_clear(&query);
        expand(&random, "%V", 1 + i % 5, &query);
        const char *outcome = reprint(text_string(&query));
        if (!EXPECT_THAT(!is_refusal(outcome), "%s: %s", text_string(&query), outcome)) break;
        EXPECT_LACKS(outcome, "\n");
    }
    text_free(&query);
}

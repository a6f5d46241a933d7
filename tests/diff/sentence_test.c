#include "tests/diff/example.h"

static const char *after(const char *part, const char *replacement) {
    return sentences_of(example_plan(), replaced(example_plan(), part, replacement), 0);
}

/* As the planner would, it renames the chain and all that rests on it. */
static const char *renamed(const char *plan) {
    return replaced(replaced(replaced(plan, "chain", "chain2"), "half", "half2"), "most", "most2");
}

static const char *dearer(const char *plan) {
    return replaced(replaced(plan, "3.8e-5", "5.244e-5"), " 3e-5", " 4.444e-5");
}

TEST(a_new_size_is_one_sentence_with_its_cost) {
    Diff diff =
        diff_of(example_plan(), dearer(renamed(replaced(example_plan(), "0.02", "0.01"))), 0);
    Text text = {0};
    diff_write_text(&diff, false, &text);
    EXPECT_TEXT(text_string(&text),
                "Workloads: 1 changed, 0 unchanged; total cost +38% ($99.86 to $137.81 a month)\n\n"
                "Changed, largest first\n"
                "  api: latency: DDSketch alpha 0.02 became 0.01, cost +38% ($99.86 to $137.81 a "
                "month)\n");
    text_free(&text);
    diff_free(&diff);
}

TEST(steps_are_told_in_their_own_terms) {
    EXPECT_TEXT(after("\"DDSketch\", \"alpha\": 0.02", "\"Kll\", \"k\": 269"),
                "latency: DDSketch alpha 0.02 became Kll k 269\n");
    EXPECT_TEXT(after(" 60000", " 300000"), "latency: DDSketch chain window 1m became 5m\n");
    EXPECT_TEXT(after("[\"job\"]", "[\"job\", \"pod\"]"),
                "latency: DDSketch chain keys [\"job\"] became [\"job\", \"pod\"]\n");
    EXPECT_TEXT(after("quantile(0.5)", "quantile(0.6)"),
                "latency: \"quantile(0.5) from $1\" became \"quantile(0.6) from $1\"\n");
}

TEST(a_query_that_takes_other_steps_has_both_routes_named) {
    const char *plan = replaced(example_plan(), "\"node\": \"most\"", "\"node\": \"exact\"");
    plan =
        replaced(plan, "\"nodes\": [",
                 "\"nodes\": [{\"id\": \"exact\", \"operator\": \"Aggregate\", \"inputs\": []},");
    EXPECT_TEXT(sentences_of(example_plan(), plan, 0),
                "query p99: DDSketch alpha 0.02 in 1m windows at ingestion became exact from raw "
                "data\n");
}

TEST(queries_are_followed_when_their_ids_shift) {
    const char *plan = replaced(replaced(example_plan(), "p99", "third"), "p50", "p99");
    plan = replaced(plan, "\"queries\": [",
                    "\"queries\": [{\"id\": \"p50\", \"text\": \"new\", \"status\": \"planned\"},");
    EXPECT_TEXT(sentences_of(example_plan(), plan, 0),
                "query p50 added\nqueries p99 (was p50) and third (was p99): renamed\n");
    EXPECT_CONTAINS(sentences_of(plan, example_plan(), 0), "query p50 removed\n");
}

TEST(failures_come_first_and_do_not_move_with_their_lines) {
    const char *failing = replaced(example_plan(), "\"tail\", \"status\": \"planned\"",
                                   "\"tail\", \"status\": \"infeasible\", "
                                   "\"reason\": \"api.json:4:2: p99: no raw data\"");
    EXPECT_TEXT(sentences_of(example_plan(), dearer(failing), 0),
                "query p99: now infeasible: no raw data\nlatency: the same steps cost more\n");
    EXPECT_TEXT(sentences_of(failing, example_plan(), 0),
                "query p99: planned, and no longer infeasible\n");
    EXPECT_TEXT(sentences_of(failing, replaced(failing, "api.json:4", "a b/c.json:91"), 0), "");
    EXPECT_CONTAINS(sentences_of(failing, replaced(failing, "no raw", "other"), 0), "other data");
}

TEST(a_member_that_this_release_does_not_know_is_compared) {
    EXPECT_TEXT(after("\"source\"", "\"tier\": {\"name\": \"cold\"}, \"source\""),
                "latency: Scan tier name is now cold\n");
    EXPECT_TEXT(after("b is 2", "b is 3"), "no longer assumes: b is 2\nnow assumes: b is 3\n");
}

TEST(new_ids_alone_are_a_change) {
    EXPECT_TEXT(sentences_of(example_plan(), renamed(example_plan()), 0.5),
                "latency: the same steps have other ids, as under another schedule\n");
}

TEST(spelling_order_and_origins_are_no_change) {
    EXPECT_TEXT(after("api.json:", "moved/api.json:1"), "");
    EXPECT_TEXT(after("4e-6", "0.0000040"), "");
    EXPECT_TEXT(after("4e-6", "4.00000000001e-6"), "");
    EXPECT_TEXT(after("\"a is 1\", \"b is 2\"", "\"b is 2\", \"a is \\u0031\""), "");
    EXPECT_TEXT(after("\"family\": \"DDSketch\", \"alpha\": 0.02",
                      "\"alpha\": 0.02, \"family\": \"DDSketch\""),
                "");
}

TEST(the_tolerance_covers_estimates_and_nothing_else) {
    const char *plan = replaced(dearer(example_plan()), "\"latency_ms\": 20", "\"latency_ms\": 90");
    EXPECT_TEXT(sentences_of(example_plan(), plan, 0.39), "");
    EXPECT_TEXT(sentences_of(example_plan(), plan, 0.37), "latency: the same steps cost more\n");
    EXPECT_CONTAINS(sentences_of(example_plan(), replaced(plan, "0.02", "0.01"), 9), "alpha");
    EXPECT_TEXT(after("\"latency_ms\": 20", "\"latency_ms\": 90"),
                "query p50: latency 20 ms became 90 ms\n");
}

TEST(a_cycle_or_a_missing_input_is_a_change_and_no_hang) {
    EXPECT_CONTAINS(after("\"inputs\": []", "\"inputs\": [\"most\"]"),
                    "a step reads other inputs\n");
    EXPECT_CONTAINS(after("[\"scan\"]", "[\"gone\"]"), "a step reads other inputs\n");
}

TEST(changing_any_letter_or_digit_of_a_value_is_noticed) {
    const char *plan = example_plan();
    uint32_t tried = 0;
    for (const char *at = strstr(plan, "\"status\""); (at = strstr(at, ": ")); at++) {
        const char *value = at + strspn(at, ": \"[");
        bool is_digit = *value >= '0' && *value <= '8';
        if (!is_digit && (value[-1] != '"' || strncmp(value, "api.json", 8) == 0)) continue;
        const char *changed =
            test_format("%.*s%c%s", (int)(value - plan), plan, *value + 1, value + 1);
        EXPECT_THAT(*sentences_of(plan, changed, 0), "unnoticed: %.20s", value);
        tried++;
    }
    EXPECT(tried > 40);
}

/* The chosen route, and what the others would cost. */
#include "report/explanation.h"
#include "report/route.h"
#include "tests/report/example.h"

#include <math.h>

#define DENSE "fact sample_interval \"100ms\"\n"
#define QUANTILES                                                                                  \
    DENSE "target relative 0.02\nquery quantile_over_time(0.5, m[1h])\nquery "                     \
          "quantile_over_time(0.9, m[1h])\n"
#define TOTAL DENSE "query sum_over_time(m[1h])\n"

TEST(one_query_gets_a_page) {
    EXPECT_TEXT(page_of(QUANTILES, 1),
                "case: 2 of 2 queries planned, for $0.95 a month\n"
                "\n"
                "q1: quantile_over_time(0.5, m[1h])\n"
                "  $0.48 a month, with shared steps split evenly; relative error at most 0.02 "
                "(target 0.02)\n"
                "\n"
                "Chosen route (each step's cost a month, above its inputs $1, $2)\n"
                "   $0.0017  quantile(0.5) from $1\n"
                "    $0.074    DDSketch per series merged from $1 (shared with q2)\n"
                "  $0.00033      $1[1h]\n"
                "     $0.87        DDSketch per series of $1 in windows of 1m, alpha=0.02; built "
                "at ingestion, kept\n"
                "                  for 1h\n"
                "   $0.0012          arriving m\n"
                "\n"
                "Alternatives (change in the whole plan's cost a month, were each forced)\n"
                "    +$0.76  another size: DDSketch alpha=0.01 in 1m windows at ingestion; 1 other "
                "query moves too\n"
                "    +$2.14  exact from raw data\n"
                "\n"
                "Ruled out\n"
                "  - Kll bounds rank error, and the target is in relative error (accuracy_metric)\n"
                "  - DDSketch at 2 of its 7 sizes is too coarse for the target (max_error, "
                "failure_probability)\n"
                "  - A kept result needs a deployment that states query_time_results_retained\n");
}

TEST(many_queries_are_cut_with_the_dearest_first) {
    const char *settings = "";
    for (int hours = 1; hours <= 10; hours++)
        settings =
            test_format("%squery quantile_over_time(0.5, m%d[%dh])\n", settings, hours, hours);
    const char *page = page_of(settings, 0);
    EXPECT_CONTAINS(page, "a month\n\nq10: ");
    EXPECT_CONTAINS(page, "\nq3: ");
    EXPECT_LACKS(page, "\nq2: ");
    EXPECT_CONTAINS(page, "2 more are not shown. --query ID explains one query in full");
}

TEST(each_kind_of_route_is_offered) {
    EXPECT_CONTAINS(words_of(DENSE "target any 0.05\nquery quantile_over_time(0.5, m[1h])", 1),
                    "another family: ");
    EXPECT_CONTAINS(
        words_of(DENSE
                 "query sum_over_time(m[1h]) ; every 5m\nquery sum_over_time(m[1h]) ; every 1m",
                 1),
        "another window: Sum in 5m windows at ingestion");
    EXPECT_CONTAINS(words_of("query sum_over_time(m[1m])\nfact sample_interval \"1m\"", 1),
                    "with a chain: Sum in 1m windows at ingestion");
    EXPECT_CONTAINS(words_of("query sum by (a) (m)\nquery sum by (a, b) (m)", 1), " a rollup: ");
    EXPECT_CONTAINS(words_of(TOTAL "capability query_time_results_retained true", 1),
                    "with a kept result: ");
}

/* Not a number if there is no alternative of that kind. */
static OtherRoute other_route(const char *settings, const char *kind, uint32_t most_ways) {
    Trial *trial = trial_of_settings(settings);
    Explainer explainer = explainer_open(trial->planning, 0);
    explainer.whole.most_ways = most_ways;
    Explanation explanation = explanation_of(&explainer, 0);
    OtherRoute found = {.difference = NAN};
    for (uint32_t i = 0; i < explanation.others.count; i++)
        if (strcmp(explanation.others.items[i].kind, kind) == 0)
            found = explanation.others.items[i];
    explanation_free(&explanation);
    explainer_close(&explainer);
    trial_free(trial);
    return found;
}

static double cost_of(const char *settings) {
    Trial *trial = trial_of_settings(settings);
    double cost = trial->planning->plan.cost;
    trial_free(trial);
    return cost;
}

#define FINER QUANTILES "query quantile_over_time(0.5, m[1h]) ; target relative 0.01"

TEST(a_difference_includes_what_other_queries_then_do) {
    OtherRoute finer = other_route(QUANTILES, "another size", UINT32_MAX);
    EXPECT_NEAR(finer.difference, cost_of(FINER) - cost_of(QUANTILES), 1e-9);
    EXPECT(finer.queries_moved == 1 && !finer.is_bound);
}

TEST(a_difference_is_a_bound_where_other_queries_are_held) {
    OtherRoute finer = other_route(QUANTILES, "another size", 0);
    EXPECT(finer.is_bound && finer.queries_moved == 0);
    EXPECT(finer.difference > cost_of(FINER) - cost_of(QUANTILES));
}

TEST(an_unrelated_query_is_not_planned_again) {
    EXPECT(!other_route(TOTAL "query sum_over_time(other[1h])", "exact from raw data", 0).is_bound);
}

/* Once a day, raw data is cheaper than a chain, and far slower. */
#define DAILY "every 1d\n" DENSE
#define HURRIED "query sum_over_time(m[1h]) ; entry requirements {\"max_latency_ms\": 50}\n"

TEST(an_alternative_that_breaks_a_latency_limit_is_marked) {
    EXPECT(other_route(DENSE HURRIED, "exact from raw data", UINT32_MAX).is_late);
    EXPECT_CONTAINS(words_of(DENSE HURRIED, 1), "exact from raw data; TOO SLOW: ");
    EXPECT_LACKS(words_of(TOTAL, 1), "TOO SLOW");
}

TEST(no_alternative_saves_by_making_another_query_late) {
    const char *settings = DAILY "query max_over_time(m[1h])\n" HURRIED;
    EXPECT(cost_of(settings) >
           cost_of(DAILY "query max_over_time(m[1h])\nquery sum_over_time(m[1h])"));
    OtherRoute chain = other_route(settings, "with a chain", UINT32_MAX);
    EXPECT(chain.difference > 0 && chain.is_bound && !chain.is_late && chain.queries_moved == 0);
}

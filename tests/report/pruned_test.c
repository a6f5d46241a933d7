/* What explain says of the candidates that a query cannot use. */
#include "tests/report/example.h"

#include "frontend/sql/sql.h"

#define SAYS(settings, words) EXPECT_CONTAINS(words_of((settings), 1), (words))
#define DOES_NOT_SAY(settings, words) EXPECT_LACKS(words_of((settings), 1), (words))

#define MEDIAN "query quantile_over_time(0.5, m[1h])\n"
#define TOTAL "query sum_over_time(m[1h])\n"
#define VISITORS                                                                                   \
    "language {\"sql\": \"datafusion_sql\"}\nquery SELECT dc, approx_distinct(ip) FROM flows "     \
    "GROUP BY dc\ntarget relative 0.1\n"

TEST(an_operator_in_the_way_is_named) {
    SAYS("query quantile_over_time(0.9, m[1h]) / quantile_over_time(0.5, m[1h])\ntarget any 0.05",
         "Kll bounds rank error, and a division needs relative error in quantile_over_time(0.9, "
         "m[1h]) in quantile_over_time(0.5, m[1h])");
    SAYS("query quantile_over_time(0.9, m[1h]) > 2\ntarget any 0.05",
         "DDSketch bounds relative error, and the comparison `$1 > 2` needs exact values");
    SAYS("query max(quantile_over_time(0.9, m[1h]))\ntarget any 0.05",
         "Kll bounds rank error, and `max($1)` needs absolute or relative error");
}

TEST(a_target_in_the_way_is_named) {
    SAYS(MEDIAN "target rank 0.05",
         "DDSketch bounds relative error, and the target is in rank error (accuracy_metric)");
    SAYS(MEDIAN "target relative 0.02",
         "DDSketch at 2 of its 7 sizes is too coarse for the target");
    SAYS(MEDIAN "target relative 0.000001", "DDSketch at 7 of its 7 sizes is too coarse");
    DOES_NOT_SAY(MEDIAN "target relative 0.1", "too coarse");
}

TEST(an_exact_target_rules_out_sketches_that_the_memo_never_held) {
    SAYS(MEDIAN, "Kll is a sketch, and the target is exact (requirements.accuracy.max_error); "
                 "likewise DDSketch");
    SAYS(MEDIAN, "A window chain cannot be had: it takes a mergeable state");
    DOES_NOT_SAY(TOTAL, "is a sketch");
}

TEST(a_sketch_that_another_query_keeps_alive_is_still_ruled_out_for_this_one) {
    const char *both = "query quantile_over_time(0.5, m[1h]) ; target relative 0.01\n"
                       "query quantile_over_time(0.5, m[1h]) ; target any 0.1";
    SAYS(both, "Kll bounds rank error, and the target is in relative error");
    SAYS(both, "DDSketch at 3 of its 7 sizes is too coarse");
    EXPECT_LACKS(words_of(both, 2), "Kll bounds");
}

TEST(a_missing_fact_is_named) {
    SAYS(MEDIAN "target relative 0.05\nsign unknown",
         "DDSketch needs values that are stated to be of one sign (column_signs)");
    SAYS(MEDIAN "target rank 0.05 0.01\nfact series_count null", "Kll needs a series_count");
}

TEST(hundreds_of_sizes_take_a_line_for_each_reason) {
    const char *page = words_of("query topk(50, count_over_time(m[1h]))\ntarget "
                                "absolute_stream_l1 0.01 0.01\nrules original",
                                1);
    EXPECT_CONTAINS(page, "of its 280 sizes holds fewer keys than are ranked");
    EXPECT_CONTAINS(page, "CountSketchWithHeap has no sound error bound");
    EXPECT_CONTAINS(page, "a heavy key can leave the heap for good");
    EXPECT_CONTAINS(page, "A chain of CmsWithHeap loses its error bound when windows are merged");
    EXPECT(strlen(page) < 2500);
}

TEST(a_deployment_with_only_kll_counts_distinct_values_exactly) {
    if (test_skips(sql_unavailable())) return;
    const char *only_kll = VISITORS "capability supported_summaries [{\"summary_type\": \"Kll\"}]";
    SAYS(only_kll, "Hll is not in supported_summaries; likewise Kmv and UnivMon");
    SAYS(only_kll, "split evenly; exact");
    DOES_NOT_SAY(VISITORS, "supported_summaries");
    SAYS(VISITORS, "no window chain can stand in for a whole table");
}

TEST(a_barrier_in_sql_names_no_fact_that_would_not_help) {
    if (test_skips(sql_unavailable())) return;
    const char *average =
        VISITORS "only SELECT avg(c) FROM (SELECT count(DISTINCT ip) c FROM flows "
                 "GROUP BY dc) x";
    SAYS(average, "no error bound passes from a subquery into an aggregate");
    DOES_NOT_SAY(average, "column_signs");
    SAYS(VISITORS "only SELECT count(DISTINCT ip) / 7 FROM flows", "a division of integers");
}

TEST(a_sketch_is_shown_with_its_whole_size) {
    if (test_skips(sql_unavailable())) return;
    SAYS(VISITORS
         "only SELECT dc, count(*) FROM flows WHERE ts > now() - INTERVAL '24 hours' GROUP "
         "BY dc ; target absolute_stream_l1 0.01 0.01\ndisable sized-sketches\n"
         "source flows {\"distinct_values_per_label\": {\"dc\": 10000000}}\n"
         "arrival {\"ingesting\": {\"rows_per_second\": 100000}}",
         "shared_columns=2719; built at ingestion");
}

TEST(other_capabilities_are_named) {
    SAYS(TOTAL "capability raw_data_retained false",
         "Running it as written needs raw data, but raw_data_retained is false");
    SAYS(TOTAL "capability state_not_mergeable_across_windows [\"Sum\"]",
         "A chain of Sum is listed in state_not_mergeable_across_windows");
    SAYS(TOTAL "capability excluded_candidates [{\"summary_family\": \"Sum\"}]",
         "Sum is ruled out by excluded_candidates");
    SAYS(TOTAL, "A kept result needs a deployment that states query_time_results_retained");
    DOES_NOT_SAY(TOTAL "capability query_time_results_retained true", "A kept result needs");
}

TEST(what_keeps_a_chain_away_is_named) {
    SAYS(TOTAL "every 1m at unknown", "schedule whose phase is unknown (use fixed_interval_at)");
    DOES_NOT_SAY(TOTAL "every 1m at unknown\nrules all", "A window chain cannot be had");
    SAYS("query sum(m)",
         "A window chain cannot be had: an instant selector must see stale markers");
    SAYS(TOTAL "arrival \"unknown\"", "the data is not arriving (arrival)");
    SAYS(TOTAL "disable chains", "the rule is switched off (--disable chains)");
    SAYS("query sum_over_time(m[1h]) ; every 1m\nquery sum_over_time(m[1h]) ; every 5m",
         "A window of 5m does not end at every time that this query runs");
    DOES_NOT_SAY(TOTAL, "A window chain cannot");
}

TEST(a_query_without_a_plan_gives_its_reason) {
    SAYS("query sum(m", "q1: sum(m unreadable: trial.json:");
    SAYS("query sum(m)\ncapability raw_data_retained false",
         "q1: `m` needs raw data, but raw_data_retained is false");
}

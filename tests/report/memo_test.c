/* The memo after each step, and the selected choice. */
#include "tests/report/example.h"

static const char *memo_of(Trial *trial) {
    Text text = {0};
    explain_memo(trial->planning, FORMAT_TEXT, &text);
    const char *kept = test_format("%s", text_string(&text));
    text_free(&text);
    trial_free(trial);
    return kept;
}

TEST(the_steps_end_with_the_candidates_that_the_plan_took) {
    const char *memo =
        memo_of(trial_of_settings("fact sample_interval \"100ms\"\nquery sum_over_time(m[1h])"));
    EXPECT_CONTAINS(memo, "after stage0: 3 groups, 0 candidates");
    EXPECT_CONTAINS(memo, "after stage1_pass1: 4 groups, 5 candidates");
    EXPECT_CONTAINS(memo, "after stage1_pass2: 6 groups, 8 candidates");
    EXPECT_CONTAINS(memo, "after stage2: 6 groups, 8 candidates");
    EXPECT_CONTAINS(memo, "Selected choice\n"
                          "g1: Scan m; ingestion\n"
                          "g3: SummaryEstimate [Sum] sum from $1 <- g4 (exact-states); query\n"
                          "g4: SummaryMerge Sum per series merged from $1 <- g6 (chains); query\n"
                          "g5: SummaryTumblingWindowChain Sum per series of $1 in windows of 1m <- "
                          "g1 (chains); ingestion+kept\n"
                          "g6: TimeRange $1[1h] <- g5 (chains); query\n");
}

TEST(the_steps_show_an_infeasible_query_and_leave_it_infeasible) {
    Trial *trial = trial_of_settings("query sum(m)\ncapability raw_data_retained false");
    Text text = {0};
    explain_memo(trial->planning, FORMAT_TEXT, &text);
    EXPECT_CONTAINS(text_string(&text), "pruned: RawDataNotRetained");
    EXPECT(trial->workload.queries.items[0].status == QUERY_INFEASIBLE);
    text_free(&text);
    trial_free(trial);
}

TEST(on_random_workloads_every_node_is_a_candidate_of_the_memo_shown) {
    for (uint32_t seed = 0; seed < seed_count(60); seed++) {
        Trial *trial = trial_of_seed(seed, WORKLOAD_MEDIUM, 0);
        if (!trial) continue;
        bool has_nodes = trial->planning->plan.nodes.count > 0;
        EXPECT((strstr(memo_of(trial), "Selected choice\ng") != NULL) == has_nodes);
    }
}

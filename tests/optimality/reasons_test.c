/* A query without a plan is told what is really in its way. */
#include "tests/optimality/trial.h"

#define NO_RAW_DATA "\"raw_data_retained\": false"
#define RELATIVE "\"max_error\": 0.05, \"accuracy_metric\": \"relative\""
#define EXACT "\"max_error\": 0"

static const char *first_reason(const char *entries, const char *capabilities) {
    PlanOptions options = plan_options_default();
    Trial *trial = trial_of_json(workload_json(entries, capabilities), &options);
    if (!trial) return "";
    const char *reason = trial->workload.queries.items[0].reason;
    reason = test_format("%s", reason ? reason : "planned");
    trial_free(trial);
    return reason;
}

TEST(the_reason_names_the_operand_that_is_at_fault) {
    EXPECT_CONTAINS(first_reason(entry_json("vector(1) + x", EXACT), NO_RAW_DATA),
                    "`x` needs raw data");
    EXPECT_CONTAINS(
        first_reason(entry_json("sum_over_time(x[5m]) + idelta(y[5m])", EXACT), NO_RAW_DATA),
        "`idelta(y[5m])` needs raw data");
    EXPECT_CONTAINS(first_reason(entry_json("vector(1) + idelta(x[5m])", EXACT),
                                 "\"excluded_candidates\": [{\"aggregate_measure\": \"idelta\"}]"),
                    "`idelta(x[5m])` is ruled out by excluded_candidates");
}

TEST(the_reason_follows_the_operators_of_its_own_query) {
    const char *entries =
        test_format("%s, %s", entry_json("quantile_over_time(0.9, x[1h]) > 3", RELATIVE),
                    entry_json("quantile_over_time(0.9, x[1h])", RELATIVE));
    EXPECT_CONTAINS(first_reason(entries, NO_RAW_DATA),
                    "DDSketch bounds a kind of error that the operators above it do not carry");
}

TEST(no_reason_blames_a_rule_that_is_on) {
    uint32_t infeasible = 0;
    for (uint32_t seed = 0; seed < seed_count(300); seed++) {
        Trial *trial = trial_of_seed(seed, WORKLOAD_MEDIUM, 0);
        if (!trial) continue;
        for (uint32_t i = 0; i < trial->workload.queries.count; i++) {
            const Query *query = &trial->workload.queries.items[i];
            if (query->status == QUERY_PLANNED) continue;
            infeasible++;
            EXPECT_THAT(query->status == QUERY_INFEASIBLE && !strstr(query->reason, "switched off"),
                        "%s\n%s", query->reason, text_string(&trial->json));
        }
        trial_free(trial);
    }
    EXPECT(infeasible > 0);
}

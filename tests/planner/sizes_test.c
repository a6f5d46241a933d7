/* The rule sized-sketches, on more targets than a case file can hold. */
#include "tests/planner/outcome.h"

#include "pipeline/planning.h"
#include "tests/support/test.h"

/* Each query has its own range and its own target, and one chain could serve them all. */
static Outcome plan_targets(uint32_t count, const char *function, const char *metric, bool sized) {
    Text file = {0};
    text_add(&file, "{\"query_workload\": {\"language\": \"promql\", \"repeating_queries\": [");
    for (uint32_t i = 0; i < count; i++)
        text_format(&file,
                    "%s{\"query\": \"%sm[%um])\", \"demand\": {\"fixed_interval_at\": "
                    "{\"interval\": \"1m\", \"evaluation_phase\": 0}}, \"requirements\": "
                    "{\"accuracy\": {\"accuracy_metric\": \"%s\", \"max_error\": %g, "
                    "\"failure_probability\": 0.01}}}",
                    i ? ", " : "", function, 1 + i % 50, metric, 0.031 + 0.00007 * i);
    text_add(&file,
             "]}, \"data_workload\": {\"arrival\": {\"ingesting\": {\"rows_per_second\": 1e6}}, "
             "\"default_source\": {\"column_signs\": {\"value\": \"non_negative\"}, "
             "\"series_count\": 10}}}");
    PlanOptions options = plan_options_default();
    if (!sized) plan_options_disable(&options, "sized-sketches");
    Outcome outcome = plan_json(text_string(&file), &options, FORMAT_TEXT);
    text_free(&file);
    return outcome;
}

TEST(many_targets_give_few_sizes_and_a_cheaper_plan) {
    static const char *const kinds[][2] = {{"quantile_over_time(0.9, ", "relative"},
                                           {"quantile_over_time(0.9, ", "rank"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        PlanningSummary listed = plan_targets(300, kinds[i][0], kinds[i][1], false).summary;
        PlanningSummary sized = plan_targets(300, kinds[i][0], kinds[i][1], true).summary;
        EXPECT(sized.planned_queries == 300);
        EXPECT_THAT(sized.edges < 2 * listed.edges, "%s", kinds[i][1]);
        EXPECT_THAT(sized.cost < listed.cost, "%s", kinds[i][1]);
    }
}

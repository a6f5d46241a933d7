/* More rules never make a plan dearer, even where the search stops short. */
#include "pipeline/aligned.h"
#include "tests/optimality/trial.h"

enum { MOST_QUERIES = 8 };

/* Returns whether the plan is the original rules' own. */
static bool expect_no_dearer(const Trial *original, const double *limits_ms) {
    PlanOptions options = original->planning->options;
    options.original_rules = false;
    Trial *all = trial_with_limits(original, limits_ms, &options);
    if (!all) return false;
    PlanningSummary had = planning_summary(original->planning),
                    got = planning_summary(all->planning);
    const char *input = test_format("%s\n%s", text_string(&all->json), text_string(&all->limits));
    EXPECT_THAT(got.planned_queries >= had.planned_queries, "%s", input);
    if (got.planned_queries == had.planned_queries) {
        EXPECT_THAT(got.cost <= had.cost * (1 + 1e-9), "%.12g against %.12g\n%s", got.cost,
                    had.cost, input);
        EXPECT_THAT(!original_rules_cost_at_least(&all->planning->model, had.cost * (1 + 1e-9)) ||
                        had.cost == 0,
                    "%s", input);
    }
    EXPECT(got.lower_bound <= got.cost);
    EXPECT(all->workload.warnings.count == original->workload.warnings.count);
    bool has_yielded = all->planning->has_yielded;
    trial_free(all);
    return has_yielded;
}

TEST(a_plan_within_the_gap_gives_way_to_a_cheaper_one_of_the_original_rules) {
    PlanOptions options = plan_options_default();
    options.unit_costs = options.original_rules = true;
    Trial *original = trial_of_json(
        "{\"query_workload\": {\"language\": \"promql\", \"repeating_queries\": ["
        "  {\"query\": \"(distinct_over_time(x[5m]) and distinct_over_time(x[5m])) /"
        "                (distinct_over_time(x[5m]) or l2_over_time(x[10m]))\","
        "   \"demand\": {\"fixed_interval_at\": {\"interval\": 10000, \"evaluation_phase\": 0}},"
        "   \"requirements\": {\"accuracy\": {\"max_error\": 0.3, \"failure_probability\": 0.01,"
        "                                     \"accuracy_scope\": \"whole_result\"}}},"
        "  {\"query\": \"x offset -1m / entropy_over_time(x[5m])\","
        "   \"demand\": {\"fixed_interval_at\": {\"interval\": 10000, \"evaluation_phase\": 0}},"
        "   \"range_evaluation\": {\"step_ms\": 60000, \"span_ms\": 1800000},"
        "   \"requirements\": {\"accuracy\": {\"max_error\": 0.02,"
        "                                     \"failure_probability\": 0.01}}},"
        "  {\"query\": \"(vector(1) + l2_over_time(x[10m])) /"
        "                avg_over_time(l2_over_time(x[1h])[30m:2m])\","
        "   \"demand\": {\"fixed_interval_at\": {\"interval\": 300000, \"evaluation_phase\": 0}}},"
        "  {\"query\": \"rate(y[5m])\", \"demand\": {\"fixed_interval\": 60000},"
        "   \"requirements\": {\"max_latency_ms\": 0}}]},"
        " \"data_workload\": {"
        "  \"arrival\": {\"ingesting\": {\"rows_per_second\": 1000, \"max_out_of_order_ms\": "
        "1000}},"
        "  \"sources\": {\"x\": {\"series_count\": 10, \"rows_held\": 200},"
        "               \"y\": {\"metric_type\": \"gauge\"}}}}",
        &options);
    if (!original) return;
    /* The last query's refusal and warning must outlast the change of plan. */
    EXPECT(planning_summary(original->planning).planned_queries == 3);
    EXPECT(original->workload.warnings.count == 1);
    EXPECT(expect_no_dearer(original, NULL));
    trial_free(original);
}

TEST(the_cost_if_aligned_is_that_of_the_rules_that_were_asked_for) {
    PlanOptions options = plan_options_default();
    Trial *trial = trial_of_json("{\"groups\": [{\"name\": \"a\", \"rules\": [{\"record\": \"b\","
                                 " \"expr\": \"sum(sum_over_time(x[1d]))\"}]}]}",
                                 &options);
    if (!trial) return;
    double with_all_rules = cost_if_aligned(trial->planning);
    trial->planning->options.original_rules = true;
    EXPECT(cost_if_aligned(trial->planning) > with_all_rules);
    trial->planning->has_yielded = true;
    EXPECT(cost_if_aligned(trial->planning) == with_all_rules);
    trial_free(trial);
}

/* A wide gap makes the search stop short often. */
TEST(random_workloads_cost_no_more_than_under_the_original_rules) {
    for (uint32_t seed = 0; seed < seed_count(50); seed++) {
        Text json = {0};
        PlanOptions options = generate_workload(seed, WORKLOAD_MEDIUM, &json);
        options.search.gap = 0.5;
        options.original_rules = true;
        Trial *unlimited = trial_of_json(text_string(&json), &options);
        text_free(&json);
        if (!unlimited) return;
        expect_no_dearer(unlimited, NULL);

        double limits_ms[MOST_QUERIES];
        for (uint32_t i = 0; i < unlimited->workload.queries.count; i++)
            limits_ms[i] = unlimited->planning->plan.latency_ms.items[i] * (i % 2 ? 0.9 : 1.1);
        Trial *limited = trial_with_limits(unlimited, limits_ms, &options);
        trial_free(unlimited);
        if (!limited) return;
        expect_no_dearer(limited, limits_ms);
        trial_free(limited);
    }
}

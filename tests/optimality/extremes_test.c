/* Legal input at the ends of its range gets a valid plan with a finite cost. */
#include "tests/optimality/glpsol.h"
#include "tests/optimality/trial.h"

#include <math.h>

TEST(extreme_numbers_give_valid_plans_with_finite_costs) {
    for (uint32_t seed = 0; seed < seed_count(500); seed++) {
        Trial *trial = trial_of_seed(seed, WORKLOAD_EXTREME, 0);
        if (!trial) continue;
        const Plan *plan = &trial->planning->plan;
        Text written = {0};
        for (Format format = FORMAT_TEXT; format <= FORMAT_DOT; format++)
            planning_write(trial->planning, format, &written);
        if (plan->nodes.count < 30) planning_write_milp(trial->planning, &written);
        const char *text = text_string(&written);
        EXPECT_THAT(isfinite(plan->cost) && plan->cost >= 0 && isfinite(plan->baseline_cost) &&
                        !strstr(text, "nan") && !strstr(text, "inf "),
                    "seed %u\n%s", seed, text_string(&trial->json));
        text_free(&written);
        trial_free(trial);
    }
}

/* Plans 200 quantiles of one range, joined by the operator, and expects one chain to serve all. */
static void expect_one_chain(const char *operator, const char * accuracy) {
    Text query = {0};
    for (int i = 1; i <= 200; i++)
        text_format(&query, "%s quantile_over_time(%g, x[1h]) ", i > 1 ? operator: "", i / 250.0);
    PlanOptions options = plan_options_default();
    EXPECT(plan_options_disable(&options, "running-totals") &&
           plan_options_disable(&options, "merged-windows"));
    Trial *trial =
        trial_of_json(workload_json(entry_json(text_string(&query), accuracy), ""), &options);
    text_free(&query);
    if (!trial) return;
    const Plan *plan = &trial->planning->plan;
    /* A scan, a chain, a range and a merge, under the readouts and their joins. */
    EXPECT(plan->nodes.count == 4 + 200 + 199);
    EXPECT(plan->cost < plan->baseline_cost / 100);
    trial_free(trial);
}

TEST(rounding_accuracies_does_not_cost_a_long_query_its_sketch) {
    expect_one_chain("+", "\"max_error\": 0.05, \"accuracy_metric\": \"relative\"");
    expect_one_chain(
        "or", "\"max_error\": 0.05, \"accuracy_metric\": \"rank\", \"failure_probability\": 0.01");
}

TEST(the_deepest_query_is_planned) {
    enum { DEPTH = 1990 };
    Text query = {0};
    for (int i = 0; i < DEPTH; i++) text_add(&query, "abs(");
    text_add(&query, "quantile_over_time(0.9, x[1h])");
    for (int i = 0; i < DEPTH; i++) text_add(&query, ")");
    PlanOptions options = plan_options_default();
    Trial *trial =
        trial_of_json(workload_json(entry_json(text_string(&query), "\"max_error\": 0.05"),
                                    "\"query_time_results_retained\": true"),
                      &options);
    text_free(&query);
    if (!trial) return;
    EXPECT(trial->planning->plan.optimal && trial->planning->plan.nodes.count > DEPTH);
    trial_free(trial);
}

TEST(a_workload_without_a_plannable_query_costs_nothing) {
    PlanOptions options = plan_options_default();
    const char *entries = test_format("%s, %s", entry_json("sum(", "\"max_error\": 0"),
                                      entry_json("x", "\"max_error\": 0"));
    Trial *trial = trial_of_json(workload_json(entries, "\"raw_data_retained\": false"), &options);
    if (!trial) return;
    EXPECT(trial->planning->plan.nodes.count == 0 && trial->planning->plan.cost == 0);
    EXPECT(glpsol_optimum(trial->planning) == 0);
    trial_free(trial);
}

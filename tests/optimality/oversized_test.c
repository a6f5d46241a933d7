/* The model leaves out the sketches that a smaller size could replace, and no others. */
#include "select/search/reductions.h"
#include "tests/optimality/trial.h"

#define RELATIVE(error) "\"max_error\": " #error ", \"accuracy_metric\": \"relative\""

/* The alphas at which the model can build a DDSketch. */
static const char *alphas_modelled(const char *entries) {
    PlanOptions options = plan_options_default();
    options.original_rules = true;
    Trial *trial = trial_of_json(workload_json(entries, ""), &options);
    if (!trial) return "";
    const Memo *memo = &trial->planning->memo;
    const Model *model = &trial->planning->model;
    const char *alphas = " ";
    for (uint32_t way = 0; way < model->ways.count; way++) {
        CandidateId candidate = model->ways.items[way].candidate;
        if (!HAS_ID(candidate)) continue;
        Summary summary = memo->summaries.items[memo->candidates.summary[candidate.index].index];
        const char *alpha = test_format(" %g ", summary.parameters.value[0]);
        if (family_of(summary.family) == family_named("DDSketch") && !strstr(alphas, alpha))
            alphas = test_format("%s%s", alphas, alpha + 1);
    }
    trial_free(trial);
    return alphas;
}

TEST(a_lone_readout_gets_the_smallest_size_that_meets_its_target) {
    EXPECT_TEXT(alphas_modelled(entry_json("quantile_over_time(0.9, x[1h])", RELATIVE(0.03))),
                " 0.02 ");
}

TEST(readers_of_one_chain_get_the_size_of_each) {
    EXPECT_TEXT(alphas_modelled(test_format(
                    "%s,%s", entry_json("quantile_over_time(0.9, x[1h])", RELATIVE(0.05)),
                    entry_json("quantile_over_time(0.5, x[5m])", RELATIVE(0.005)))),
                " 0.05 0.005 ");
}

TEST(readouts_that_share_a_target_keep_their_larger_sizes) {
    EXPECT_TEXT(
        alphas_modelled(entry_json(
            "quantile_over_time(0.9, x[1h]) / quantile_over_time(0.5, y[1h])", RELATIVE(0.03))),
        " 0.02 0.01 0.005 0.002 0.001 ");
}

TEST(so_does_a_divisor_whose_error_grows_on_the_way_up) {
    PlanOptions options = plan_options_default();
    /* 0.1 is within the target, but makes 0.111 of the quotient. */
    Trial *trial =
        trial_of_json(workload_json(entry_json("1 / quantile_over_time(0.9, x[1h])", RELATIVE(0.1)),
                                    "\"raw_data_retained\": false"),
                      &options);
    if (!trial) return;
    EXPECT(planning_summary(trial->planning).planned_queries == 1);
    trial_free(trial);
}

TEST(random_workloads_cost_the_same_with_every_size) {
    uint32_t count = seed_count(300), smaller = 0;
    for (uint32_t seed = 0; seed < count; seed++) {
        Trial *lean = trial_of_seed(seed, WORKLOAD_MEDIUM, 0);
        Trial *whole = trial_of_seed(seed, WORKLOAD_MEDIUM, 1U << OVERSIZED_SKETCHES);
        if (!lean || !whole) return;
        PlanningSummary a = planning_summary(lean->planning), b = planning_summary(whole->planning);
        EXPECT(a.planned_queries == b.planned_queries);
        EXPECT_NEAR(a.cost, b.cost, 1e-9);
        smaller += a.ways < b.ways;
        EXPECT(trial_way_count(lean) == b.ways);
        trial_free(lean);
        trial_free(whole);
    }
    EXPECT(smaller > count / 10);
}

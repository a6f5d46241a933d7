/* With a gap of 0, the planner's cost is the one that each oracle finds. */
#include "base/random.h"
#include "select/search/reductions.h"
#include "tests/optimality/brute_force.h"
#include "tests/optimality/glpsol.h"
#include "tests/optimality/trial.h"

#include <math.h>

#define ROUNDING 1e-9
#define SOLVER_TOLERANCE 1e-6

/* What the chosen plans of a sample are made of. */
enum {
    CHAINS,
    KEPT_RESULTS,
    ROLLUPS,
    COVERING_SCANS,
    SKETCHES,
    JOINED_ESTIMATES,
    WHOLE_WINDOWS,
    NESTED_WINDOWS,
    RANGE_STATES,
    FUSED_AGGREGATES,
    FEATURE_COUNT
};

typedef struct {
    uint32_t compared, nodes_with[FEATURE_COUNT];
    double worst_difference;
} Tally;

static void count_features(const Plan *plan, Tally *tally) {
    const Memo *memo = plan->memo;
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        const PlanNode *node = &plan->nodes.items[i];
        const Operation *operation = node_operation(plan, node);
        if (!node_input_count(plan, node)) continue;
        const PlanNode *input = &plan->nodes.items[node->inputs[0]];
        const Operation *below = node_operation(plan, input);
        Place wanted = place_of_inputs(plan->contexts, operation, node->place);
        bool chain = operation->kind == OPERATOR_WINDOW_CHAIN;
        tally->nodes_with[CHAINS] += chain;
        tally->nodes_with[KEPT_RESULTS] += !chain && node->alternative == AT_QUERY_KEPT;
        tally->nodes_with[ROLLUPS] += operation->kind == OPERATOR_SUMMARY_MERGE &&
                                      node_input_count(plan, node) == 1 &&
                                      !operator_takes_interval(below->kind);
        tally->nodes_with[WHOLE_WINDOWS] += operation->kind == OPERATOR_WHOLE_WINDOWS;
        tally->nodes_with[NESTED_WINDOWS] +=
            operation->kind == OPERATOR_RANGE_END && group_family(memo, node_group(plan, node));
        tally->nodes_with[RANGE_STATES] +=
            operation->family && family_of(operation->family)->is_range_state;
        tally->nodes_with[FUSED_AGGREGATES] += operation->kind == OPERATOR_FUSED_AGGREGATE;
        tally->nodes_with[COVERING_SCANS] +=
            below->kind == OPERATOR_SCAN && compare_places(&input->place, &wanted) != 0;
        tally->nodes_with[SKETCHES] += candidate_reads_sketch(memo, node->candidate);
        tally->nodes_with[JOINED_ESTIMATES] +=
            operation->kind == OPERATOR_JOIN && candidate_reads_sketch(memo, input->candidate);
    }
}

static void expect_cost(const Trial *trial, double optimum, double tolerance, Tally *tally) {
    const Plan *plan = &trial->planning->plan;
    const PlanOptions *options = &trial->planning->options;
    double difference = plan->cost == optimum ? 0 : fabs(plan->cost / optimum - 1);
    EXPECT_THAT(plan->optimal && difference <= tolerance,
                "cost %.12g, bound %.12g, oracle %.12g (unit costs %d, guarantees ignored %d, "
                "reductions off %#x)\n%s",
                plan->cost, plan->lower_bound, optimum, options->unit_costs,
                options->ignore_guarantees, options->search.disabled_reductions,
                text_string(&trial->json));
    tally->compared++;
    tally->worst_difference = fmax(tally->worst_difference, difference);
    count_features(plan, tally);
}

static void expect_variety(const Tally *tally) {
    printf("%u plans, off by at most %.2g ", tally->compared, tally->worst_difference);
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        EXPECT_THAT(tally->nodes_with[feature] > 0, "no plan has feature %d", feature);
}

/* Passes over a workload with too many plans to list. */
static void compare_with_brute_force(const Trial *trial, Tally *tally) {
    PlanningSummary summary = planning_summary(trial->planning);
    BruteForceOutcome outcome = brute_force(trial->planning, brute_force_ceiling(&summary));
    if (!outcome.finished) return;
    EXPECT_THAT(outcome.feasible_queries == summary.planned_queries, "%u queries have a plan\n%s",
                outcome.feasible_queries, text_string(&trial->json));
    expect_cost(trial, outcome.cost, ROUNDING, tally);
}

TEST(tiny_workloads_cost_what_brute_force_finds) {
    Tally tally = {0};
    uint32_t count = seed_count(1000);
    for (uint32_t seed = 0; seed < count; seed++) {
        Trial *trial = trial_of_seed(seed, WORKLOAD_TINY, 0);
        if (!trial) continue;
        compare_with_brute_force(trial, &tally);
        trial_free(trial);
    }
    EXPECT(tally.compared > 0.9 * count);
    expect_variety(&tally);
}

TEST(a_result_is_kept_on_a_grid_that_only_some_readers_share) {
    /* The first three cost more apart than one run a minute, but all four share only 1 ms. */
    const int intervals_ms[] = {120000, 180000, 300000, 86400001};
    const char *entries = "";
    for (size_t i = 0; i < COUNT_OF(intervals_ms); i++)
        entries =
            test_format("%s%s{\"query\": \"idelta(x[1h])\", \"demand\": {\"fixed_interval_at\": "
                        "{\"interval\": %d, \"evaluation_phase\": 0}}}",
                        entries, i ? "," : "", intervals_ms[i]);
    PlanOptions options = plan_options_default();
    options.search.gap = 0;
    Trial *trial =
        trial_of_json(workload_json(entries, "\"query_time_results_retained\": true"), &options);
    if (!trial) return;
    const Plan *plan = &trial->planning->plan;
    EXPECT(plan->nodes.items[plan->node_of_query.items[0]].period_ms == 60000);
    Tally tally = {0};
    compare_with_brute_force(trial, &tally);
    EXPECT(tally.compared == 1);
    trial_free(trial);
}

/* None, each alone, all, and some at random. */
static uint32_t reductions_to_disable(uint32_t variant, Random *random) {
    uint32_t all = ALL_REDUCTIONS;
    if (variant <= REDUCTION_COUNT) return (1U << variant) >> 1;
    return variant == REDUCTION_COUNT + 1 ? all : (uint32_t)random_next(random) & all;
}

/* For the features that few random workloads of the size that glpsol solves at once have. */
static void compare_examples_with_glpsol(Tally *tally) {
    const char *const pairs[][2] = {
        {"rate(x[30d])", "increase(x[1d] offset 90s)"},
        {"max by (job) (max_over_time(x[5m]))", "max(max_over_time(x[5m]))"}};
    PlanOptions options = plan_options_default();
    options.search.gap = 0;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *entries = test_format("%s,%s", entry_json(pairs[i][0], "\"max_error\": 0"),
                                          entry_json(pairs[i][1], "\"max_error\": 0"));
        Trial *trial = trial_of_json(
            workload_json(entries, "\"excluded_candidates\": [{\"operator\": \"Aggregate\"}]"),
            &options);
        if (!trial) continue;
        expect_cost(trial, glpsol_optimum(trial->planning), SOLVER_TOLERANCE, tally);
        trial_free(trial);
    }
}

TEST(workloads_cost_what_glpsol_finds_whichever_reductions_are_off) {
    enum { VARIANTS = REDUCTION_COUNT + 5, MOST_WAYS = 200 };
    Tally tally = {0};
    uint32_t count = seed_count(200);
    for (uint32_t seed = 0; seed < count; seed++) {
        Random random = {seed};
        double optimum = NAN;
        bool small = true;
        for (uint32_t variant = 0; variant < VARIANTS && small; variant++) {
            Trial *trial = trial_of_seed(seed, seed % 2 ? WORKLOAD_MEDIUM : WORKLOAD_TINY,
                                         reductions_to_disable(variant, &random));
            if (!trial) break;
            small = trial_way_count(trial) <= MOST_WAYS;
            if (small && variant == 0) optimum = glpsol_optimum(trial->planning);
            if (small) expect_cost(trial, optimum, SOLVER_TOLERANCE, &tally);
            trial_free(trial);
        }
    }
    compare_examples_with_glpsol(&tally);
    EXPECT(tally.compared > 0.6 * count * VARIANTS);
    expect_variety(&tally);
}

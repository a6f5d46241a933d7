/* Enumeration checks the search, and the search's differences, from the outside. */
#include "report/enumeration.h"
#include "report/explanation.h"
#include "tests/report/example.h"

#include <math.h>

#define TOTAL "fact sample_interval \"100ms\"\nquery sum_over_time(m[1h])\n"

static const char *listing(Planning *planning, uint32_t limit, bool stands) {
    Text text = {0};
    EXPECT(explain_dags(planning, limit, FORMAT_TEXT, &text) == stands);
    const char *kept = test_format("%s", text_string(&text));
    text_free(&text);
    return kept;
}

TEST(the_dags_of_one_sum) {
    Trial *trial = trial_of_settings(TOTAL);
    EXPECT_TEXT(listing(trial->planning, 100, true),
                "case: 1 of 1 query planned, for $0.048 a month\n"
                "\n"
                "4 candidate DAGs: the count is complete.\n"
                "None beats the selected plan.\n"
                "\n"
                "   A month     Change  Routes that differ from the plan's\n"
                "    $0.048             the selected plan\n"
                "     $0.66     +$0.61  q1: raw data\n"
                "     $0.82     +$0.77  q1: raw data, Sum at query time\n"
                "     $0.87     +$0.83  q1: raw data, Sum in 1m windows at query time\n");
    EXPECT_CONTAINS(listing(trial->planning, 4, true), "4 candidate DAGs: the count is complete");
    EXPECT_CONTAINS(listing(trial->planning, 3, true), "3 candidate DAGs: stopped at the limit");
    trial_free(trial);
}

TEST(independent_queries_multiply_the_count_and_equal_ones_do_not) {
    Trial *apart = trial_of_settings(TOTAL "query sum_over_time(n[1h])"),
          *same = trial_of_settings(TOTAL TOTAL);
    EXPECT_CONTAINS(listing(apart->planning, 100, true),
                    "\n16 candidate DAGs: the count is complete");
    EXPECT_CONTAINS(listing(same->planning, 100, true),
                    "\n4 candidate DAGs: the count is complete");
    trial_free(apart);
    trial_free(same);
}

TEST(a_change_on_one_side_of_a_fork_says_which) {
    Trial *trial = trial_of_settings(
        "fact sample_interval \"100ms\"\nquery sum_over_time(a[1h]) / sum_over_time(b[1h])");
    EXPECT_CONTAINS(listing(trial->planning, 100, true), "q1, in sum_over_time(b[1h]): raw data\n");
    trial_free(trial);
}

TEST(astronomically_many_dags_stop_at_the_limit) {
    const char *settings = "target any 0.1\n";
    for (int i = 1; i <= 16; i++)
        settings = test_format("%squery quantile_over_time(0.5, m%d[1h])\n", settings, i);
    Trial *trial = trial_of_settings(settings);
    EXPECT_CONTAINS(listing(trial->planning, 50, true), "50 candidate DAGs: stopped at the limit");
    trial_free(trial);
}

/* Each result by its first way, which runs every query as written. */
static void select_as_written(Planning *planning) {
    const ChoiceGraph *graph = &planning->model.graph;
    uint32_t *choices = choices_create(&planning->model);
    Reach reach = {0};
    reach_add(&reach, graph, graph->required.items[0], graph->first_way.items);
    for (uint32_t i = 0; i < reach.results.count; i++)
        choices[reach.results.items[i]] = graph->first_way.items[reach.results.items[i]];
    plan_free(&planning->plan);
    planning->plan = plan_of_choices(&planning->model, choices);
    reach_free(&reach);
    free(choices);
}

TEST(a_dag_that_beats_a_worse_selection_is_flagged_unless_within_the_gap) {
    Trial *trial = trial_of_settings(TOTAL);
    select_as_written(trial->planning);
    const char *flagged = listing(trial->planning, 100, false);
    EXPECT_CONTAINS(flagged, "Cheaper than the selected plan by more than the gap: 1.");
    EXPECT_CONTAINS(flagged,
                    "BEATS THE PLAN\n                       q1: Sum in 1m windows at ingestion");
    trial->planning->options.search.gap = 0.9999;
    EXPECT_CONTAINS(listing(trial->planning, 100, true), "None beats the selected plan.");
    trial_free(trial);
}

static bool has_dag_costing(const Enumeration *found, double cost) {
    for (uint32_t i = 0; i < found->dags.count; i++)
        if (fabs(found->dags.items[i].cost - cost) <= 1e-9 * cost) return true;
    return false;
}

static uint32_t expect_alternatives_among(const Enumeration *found, const Trial *trial) {
    Planning *planning = trial->planning;
    Explainer explainer = explainer_open(planning, NO_INDEX);
    uint32_t checked = 0;
    for (uint32_t query = 0; query < trial->workload.queries.count; query++) {
        if (trial->workload.queries.items[query].status != QUERY_PLANNED) continue;
        Explanation explanation = explanation_of(&explainer, query);
        for (uint32_t i = 0; i < explanation.others.count; i++) {
            const OtherRoute *other = &explanation.others.items[i];
            if (other->is_late || other->is_bound) continue;
            EXPECT_THAT(has_dag_costing(found, planning->plan.cost + other->difference),
                        "no DAG is `%s` for query %u of\n%s", other->kind, query,
                        text_string(&trial->json));
            checked++;
        }
        explanation_free(&explanation);
    }
    explainer_close(&explainer);
    return checked;
}

TEST(on_random_workloads_the_cheapest_dag_is_the_plan_and_each_alternative_is_a_dag) {
    uint32_t seeds = seed_count(200), complete = 0, alternatives = 0;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        Trial *trial = trial_of_seed(seed, WORKLOAD_TINY, 0);
        if (!trial) continue;
        const Plan *plan = &trial->planning->plan;
        Enumeration found = enumerate_dags(&trial->planning->model, plan, 0, 2000);
        EXPECT_THAT(!found.beating_count && !found.fault, "%s\n%s",
                    found.fault ? found.fault : "beaten", text_string(&trial->json));
        if (found.complete && EXPECT(found.dags.count > 0)) {
            complete++;
            EXPECT_NEAR(found.dags.items[0].cost, plan->cost, 1e-9);
            alternatives += expect_alternatives_among(&found, trial);
        }
        enumeration_free(&found);
        trial_free(trial);
    }
    EXPECT_THAT(complete > seeds / 2 && alternatives > seeds / 2, "%u complete, %u alternatives",
                complete, alternatives);
}

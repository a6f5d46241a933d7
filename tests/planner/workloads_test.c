/* Whole workloads: the shared corpora, and ones too large or too exacting for a case file. */
#include "tests/planner/outcome.h"

#include "input/input.h"
#include "pipeline/planning.h"
#include "tests/support/test.h"

#include <yajl/yajl_tree.h>

static void expect_all_planned(const Outcome *outcome, const char *name) {
    EXPECT_THAT(outcome->summary.queries > 0 &&
                    outcome->summary.planned_queries == outcome->summary.queries,
                "%s: %.600s", name, outcome->text);
}

/* Appends to a JSON list; `query` is the inside of a JSON object. */
static void add_entry(Text *entries, const char *query, bool loose) {
    text_format(entries, "%s{%s, \"demand\": %s}", entries->length ? ", " : "", query,
                loose ? "{\"fixed_interval_at\": {\"interval\": \"1m\", \"evaluation_phase\": 0}}, "
                        "\"requirements\": {\"accuracy\": {\"max_error\": 0.1, "
                        "\"failure_probability\": 0.05}}"
                      : "{\"fixed_interval\": \"1m\"}");
}

static const char *workload_of(Text *entries, const char *facts) {
    const char *file = test_format(
        "{\"query_workload\": {\"language\": \"promql\", \"repeating_queries\": [%s]}, "
        "\"data_workload\": {\"arrival\": {\"ingesting\": {\"rows_per_second\": 10000}}, "
        "\"default_source\": {\"column_signs\": {\"value\": \"non_negative\"}, %s}}}",
        text_string(entries), facts);
    text_clear(entries);
    return file;
}

static void plan_entries(Text *entries, const char *name) {
    PlanOptions options = plan_options_default();
    Outcome outcome =
        plan_json(workload_of(entries, "\"series_count\": 100"), &options, FORMAT_TEXT);
    expect_all_planned(&outcome, name);
}

static void plan_prometheus_suite(bool loose) {
    const char *path = test_shared_path("corpora/promql-suite/valid.jsonl");
    if (!path) return;
    Text one = {0}, all = {0};
    for (const char *line = test_read_file(path); *line;) {
        int length = (int)strcspn(line, "\n");
        const char *query = test_format("%.*s", length - 2, line + 1);
        add_entry(&one, query, loose);
        add_entry(&all, query, loose);
        plan_entries(&one, query);
        line += length + (line[length] == '\n');
    }
    plan_entries(&all, "all together");
    text_free(&one);
    text_free(&all);
}

TEST(prometheus_suite_plans_exactly) { plan_prometheus_suite(false); }
TEST(prometheus_suite_plans_with_a_loose_target) { plan_prometheus_suite(true); }

static Corpus *open_timed_corpus(void) {
    const char *path = test_shared_path("workloads/timed-24.manifest.json");
    if (!path) return NULL;
    Error error = {0};
    Corpus *corpus = corpus_open(path, &(InputOptions){0}, &error);
    EXPECT_THAT(corpus != NULL, "%s", error.message);
    return corpus;
}

static Outcome plan_member(const Corpus *corpus, size_t index, PlanOptions options) {
    Workload workload = {0};
    Error error = {0};
    Outcome outcome = {.text = ""};
    if (EXPECT_THAT(corpus_read(corpus, index, &workload, &options.ignore_guarantees, &error), "%s",
                    error.message))
        outcome = plan_workload(&workload, &options, FORMAT_TEXT);
    expect_all_planned(&outcome, workload.id);
    EXPECT_THAT(outcome.summary.optimal, "%s is not optimal", workload.id);
    workload_free(&workload);
    return outcome;
}

TEST(timed_workloads_plan_optimally) {
    Corpus *corpus = open_timed_corpus();
    if (!corpus) return;
    EXPECT(corpus_count(corpus) == 24);
    for (size_t i = 0; i < corpus_count(corpus); i++)
        plan_member(corpus, i, plan_options_default());
    corpus_close(corpus);
}

TEST(ratio_of_quantiles_has_its_published_cost) {
    Corpus *corpus = open_timed_corpus();
    if (!corpus) return;
    PlanOptions options = plan_options_default();
    options.unit_costs = options.original_rules = options.verbose = true;
    Outcome outcome =
        plan_member(corpus, corpus_find(corpus, "ratio-of-quantiles-1h-mvp"), options);
    EXPECT_NEAR(outcome.summary.cost, 7.481e-06, 1e-3);
    const char *chain =
        strstr(outcome.text, "Chain DDSketch per series of $1 in windows of 1m alpha=0.02 ");
    if (EXPECT(chain != NULL && chain == strstr(outcome.text, "Chain ")))
        EXPECT_LACKS(chain + 1, "Chain ");
    corpus_close(corpus);
}

TEST(node_ids_outlast_an_unrelated_query) {
    const char *query = "query quantile_over_time(0.9, m[1h]) / sum by (job) (rate(n[5m]))";
    Input alone = input_default();
    input_add_line(&alone,
                   "format json ; target relative 0.05 ; capability raw_data_retained false");
    Input beside = alone;
    input_add_line(&alone, query);
    input_add_line(&beside, "query max by (zone) (distinct_over_time(other[10m])) ; every 20s");
    input_add_line(&beside, query);

    yajl_val plan = yajl_tree_parse(plan_input(&alone).text, NULL, 0);
    yajl_val nodes = yajl_tree_get(plan, (const char *[]){"nodes", NULL}, yajl_t_array);
    const char *larger = plan_input(&beside).text;
    if (EXPECT(nodes != NULL && nodes->u.array.len > 8))
        for (size_t i = 0; i < nodes->u.array.len; i++)
            EXPECT_CONTAINS(larger, yajl_tree_get(nodes->u.array.values[i],
                                                  (const char *[]){"id", NULL}, yajl_t_string)
                                        ->u.string);
    yajl_tree_free(plan);
}

/* Each path through the rollups divides an absolute error by other counts. */
TEST(demands_do_not_multiply_along_paths_of_rollups) {
    enum { LABELS = 7 };
    Text entries = {0}, keys = {0};
    for (uint32_t subset = 0; subset < 1U << LABELS; subset++) {
        text_clear(&keys);
        for (int label = 0; label < LABELS; label++)
            if (subset >> label & 1) text_format(&keys, "%c,", 'a' + label);
        add_entry(&entries,
                  test_format("\"query\": \"sum by (%s) (quantile_over_time(0.9, m[5m]))\"",
                              text_string(&keys)),
                  true);
    }
    const char *file = workload_of(
        &entries, "\"series_count\": 1e8, \"distinct_values_per_label\": "
                  "{\"a\": 2, \"b\": 3, \"c\": 5, \"d\": 7, \"e\": 11, \"f\": 13, \"g\": 17}");
    Workload workload = {0};
    Error error = {0};
    PlanOptions options = plan_options_default();
    options.last_stage = STAGE_PASS2;
    if (EXPECT_THAT(input_parse_workload("cube", file, strlen(file), &workload, &error), "%s",
                    error.message)) {
        Planning *planning = planning_begin(&workload, &options);
        EXPECT_THAT(planning->memo.demands.count < 10 * planning->memo.groups.count, "%u demands",
                    planning->memo.demands.count);
        planning_free(planning);
    }
    workload_free(&workload);
    text_free(&entries);
    text_free(&keys);
}

TEST(rollups_from_inequalities_do_not_grow_with_the_square) {
    PlanOptions options = plan_options_default();
    options.last_stage = STAGE_PASS2;
    EXPECT(plan_options_disable(&options, "exact-states"));
    Text entries = {0};
    for (int i = 0; i < 1000; i++)
        add_entry(&entries,
                  test_format("\"query\": \"sum by (pod) (m{pod%s'%d'})\"", i % 2 ? "=" : "!=", i),
                  false);
    Outcome outcome =
        plan_json(workload_of(&entries, "\"series_count\": 1000"), &options, FORMAT_DOT);
    expect_all_planned(&outcome, "a sum for each pod");
    EXPECT(outcome.summary.candidates < 30 * outcome.summary.queries);
    text_free(&entries);
}

#include "tests/input/describe.h"

static const char *settings(bool (*read)(const char *, Arena *, Deployment *, Error *),
                            const char *members) {
    Arena arena = {0};
    Deployment deployment = {0};
    Error error;
    bool sound =
        read(write_json("d.json", test_format("{%s}", members)), &arena, &deployment, &error);
    const char *text = sound ? describe_deployment(&deployment) : plain(error.message);
    arena_free(&arena);
    return text;
}

static const char *capabilities(const char *members) {
    return settings(input_read_capabilities, members);
}

static const char *excluded(const char *members) {
    return capabilities(test_format("'excluded_candidates': [{%s}]", members));
}

static const char *cost_inputs(const char *members) {
    return settings(input_read_cost_inputs, members);
}

static const char *prices(const char *members) {
    return cost_inputs(test_format("'cost_model': {'usage_over_time': {%s}}", members));
}

TEST(capabilities_state_only_their_keys) {
    EXPECT_TEXT(capabilities("'supported_summaries': null"), "");
    EXPECT_TEXT(capabilities("'supported_summaries': []"), "supports nothing\n");
    EXPECT_TEXT(
        capabilities("'raw_data_retained': false, 'query_time_results_retained': true,"
                     "'counter_semantics': {'reset_handling': true, 'extrapolation': false}"),
        "not raw\nresults\nresets\nnot extrapolation\n");
    EXPECT_TEXT(capabilities("'raw_data_retained': 'no'"),
                "d.json:1:23: 'raw_data_retained' must be true or false, not 'no'");
}

TEST(families_and_readouts) {
    EXPECT_TEXT(capabilities("'supported_summaries': ["
                             "{'summary_type': 'Kll', 'readouts': ['Rank']},"
                             "{'summary_type': {'sketch': 'Hll'}},"
                             "{'summary_type': 'Kll', 'readouts': ['Quantile']}]"),
                "supports Kll for Quantile Rank\nsupports Hll\n");
    EXPECT_TEXT(capabilities("'state_not_mergeable_across_windows': "
                             "[{'exact': 'Rate'}, 'Increase', 'IRate', 'Kmv']"),
                "no windows for Counter IRate Kmv\n");
    EXPECT_CONTAINS(capabilities("'supported_summaries': [{'summary_type': 'KLL'}]"),
                    "unknown summary family 'KLL'; did you mean 'Kll'?");
    EXPECT_CONTAINS(excluded("'summary_family': {'exact': 'Kll'}"), "unknown exact family 'Kll'");
    EXPECT_CONTAINS(excluded("'readout': 'Topk'"), "did you mean 'TopK'?");
}

TEST(excluded_candidates) {
    EXPECT_TEXT(excluded("'timing': 'query_time', 'operator': 'Scan'"),
                "not at ingestion excludes Scan\n");
    EXPECT_TEXT(excluded("'timing': 'ingestion_time', 'kept_across_evaluations': true,"
                         "'summary_family': 'Cms', 'readout': 'Total'"),
                "at ingestion kept excludes Cms Total\n");
    EXPECT_TEXT(excluded("'operator': 'Join'"), "excludes Join\n");
    EXPECT_TEXT(excluded("'aggregate_measure': 'CountValues'"), "excludes count_values\n");
    EXPECT_TEXT(excluded("'aggregate_measure': 'Cardinality'"), "excludes distinct\n");
    EXPECT_TEXT(excluded("'operator': 'Concat'"), "excludes SetOperation\n");
    EXPECT_CONTAINS(excluded("'operator': 'Srot'"), "did you mean 'Sort'?");
    EXPECT_CONTAINS(excluded("'aggregate_measure': 'quantil'"), "did you mean 'quantile'?");
    EXPECT_CONTAINS(excluded(""), "would exclude every candidate");
}

static const char *measured(const char *family, const char *parameters, const char *readout) {
    return capabilities(
        test_format("'measured_guarantees': [{'summary_type': '%s', 'parameters': {%s},"
                    "'readout': '%s', 'error': 0.02, 'failure_probability': 0.01}]",
                    family, parameters, readout));
}

TEST(measured_guarantees_fit_their_family) {
    EXPECT_TEXT(measured("Cms", "'depth': 3, 'width': 500", "ItemFrequency"),
                "measured Cms width=500 depth=3 ItemFrequency error 0.02 failure 0.01\n");
    EXPECT_CONTAINS(measured("DDSketch", "'alpha': 0.03", "Quantile"),
                    "DDSketch alpha=0.03 Quantile");
    EXPECT_CONTAINS(measured("DDSketch", "'alpha': 1", "Quantile"), "to 0.999999999, not 1");
    EXPECT_CONTAINS(measured("Kll", "'k': 0.5", "Quantile"),
                    "'k' must be a whole number from 1 to 1000000000");
    EXPECT_CONTAINS(measured("Kll", "'k': 8, 'k': 9", "Quantile"), "duplicate key 'k'");
    EXPECT_CONTAINS(measured("Cms", "'width': 500", "Total"), "lacks the key 'depth'");
    EXPECT_CONTAINS(measured("Kll", "'k': 8", "Distinct"), "unknown Kll readout 'Distinct'");
    EXPECT_CONTAINS(measured("Sum", "", "Total"), "must be a sketch that plans can use, not 'Sum'");
    EXPECT_CONTAINS(measured("Bloom", "", "Membership"), "plans can use, not 'Bloom'");
}

TEST(prices_and_what_is_refused) {
    EXPECT_TEXT(prices("'cost_per_cpu_op': 1, 'cost_per_scanned_byte': 2,"
                       "'cost_per_memory_byte_second': 3, 'cost_per_disk_byte_second': 0,"
                       "'cost_per_provisioned_cpu_core_second': 0.0"),
                "cpu 1\nscan 2\nmemory 3\ndisk 0\n");
    EXPECT_CONTAINS(prices("'cost_per_cpu_op': -1"), "from 0 to 1e+12, not -1");
    EXPECT_CONTAINS(prices("'cost_per_provisioned_memory_byte_second': 1"),
                    "'cost_per_provisioned_memory_byte_second' is not supported");
    EXPECT_CONTAINS(cost_inputs("'cost_model': {'cluster_capacity': {}}"),
                    "the cost model 'cluster_capacity' is not supported");
    EXPECT_CONTAINS(cost_inputs("'resource_speed': {}"), "'resource_speed' is not supported");
    EXPECT_CONTAINS(cost_inputs("'non_repeating_query_horizon_seconds': 0"), "not 0");
}

TEST(data_at_rest_needs_raw_data) {
    Workload workload = {.id = "w", .facts.arrival = ARRIVAL_MIXED};
    Error error;
    EXPECT(!input_apply_deployment(&workload, &(Deployment){.raw_data_retained = STATED_FALSE},
                                   &error));
    EXPECT_CONTAINS(plain(error.message), "'raw_data_retained' is false, but 'arrival' is 'mixed'");
    EXPECT(
        input_apply_deployment(&workload, &(Deployment){.raw_data_retained = STATED_TRUE}, &error));
}

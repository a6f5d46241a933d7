#include "tests/optimality/trial.h"

#include "input/input.h"

static Trial *plan_trial(const char *json, const double *limits_ms, const PlanOptions *options) {
    Trial *trial = ALLOCATE(Trial, 1);
    text_add(&trial->json, json);
    Error error = {0};
    bool valid = input_parse_workload("trial.json", text_string(&trial->json), trial->json.length,
                                      &trial->workload, &error) &&
                 input_apply_deployment(&trial->workload, &(Deployment){0}, &error);
    for (uint32_t i = 0; valid && limits_ms && i < trial->workload.queries.count; i++) {
        trial->workload.queries.items[i].max_latency_ms =
            (StatedNumber){.stated = isfinite(limits_ms[i]), .value = limits_ms[i]};
        text_format(&trial->limits, " %.17g", limits_ms[i]);
    }
    if (valid) {
        trial->planning = planning_begin(&trial->workload, options);
        valid = planning_finish(trial->planning, &error);
    }
    if (EXPECT_THAT(valid, "%s\n%s\n%s", error.message, json, text_string(&trial->limits)))
        return trial;
    trial_free(trial);
    return NULL;
}

Trial *trial_of_json(const char *json, const PlanOptions *options) {
    return plan_trial(json, NULL, options);
}

Trial *trial_with_limits(const Trial *trial, const double *limits_ms, const PlanOptions *options) {
    return plan_trial(text_string(&trial->json), limits_ms, options);
}

Trial *trial_of_seed(uint64_t seed, WorkloadKind kind, uint32_t disabled_reductions) {
    Text json = {0};
    PlanOptions options = generate_workload(seed, kind, &json);
    options.search.disabled_reductions = disabled_reductions;
    Trial *trial = trial_of_json(text_string(&json), &options);
    text_free(&json);
    return trial;
}

void trial_free(Trial *trial) {
    if (trial->planning) planning_free(trial->planning);
    workload_free(&trial->workload);
    text_free(&trial->json);
    text_free(&trial->limits);
    free(trial);
}

uint32_t trial_way_count(const Trial *trial) {
    model_widen(&trial->planning->model);
    return trial->planning->model.ways.count;
}

uint32_t seed_count(uint32_t usual) {
    const char *effort = getenv("SKETCHPLAN_TEST_EFFORT");
    return effort ? usual * (uint32_t)strtoul(effort, NULL, 10) : usual;
}

const char *entry_json(const char *query, const char *accuracy) {
    return test_format("{\"query\": \"%s\", \"requirements\": {\"accuracy\": {%s}}, \"demand\": "
                       "{\"fixed_interval_at\": {\"interval\": \"1m\", \"evaluation_phase\": 0}}}",
                       query, accuracy);
}

const char *workload_json(const char *entries, const char *capabilities) {
    return test_format(
        "{\"query_workload\": {\"language\": \"promql\", \"repeating_queries\": [%s]},"
        " \"data_workload\": {\"arrival\": {\"ingesting\": {\"rows_per_second\": 10000}},"
        "  \"default_source\": {\"series_count\": 100, \"sample_interval\": \"10ms\","
        "   \"column_signs\": {\"value\": \"non_negative\"}}},"
        " \"deployment_capabilities\": {%s}}",
        entries, capabilities);
}

#include "tests/fuzz/plan.h"

#include "input/input.h"
#include "input/json.h"
#include "pipeline/pipeline.h"

static bool check_reasons(const Workload *workload, Error *fault) {
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        if (query->status != QUERY_PLANNED && !query->reason)
            return fail(fault, "%s is %s for no reason", query->id,
                        query_status_name(query->status));
    }
    return true;
}

static bool check_writers(const Planning *planning, Error *fault) {
    Text text = {0};
    Arena tree = {0};
    const Value *root;
    planning_write(planning, FORMAT_JSON_LINE, &text);
    Source json = {text.bytes, text.length, {"the JSON plan", 1, 1}};
    bool sound = json_parse(&json, (JsonOptions){0}, &tree, &root, fault);
    planning_write(planning, FORMAT_TEXT, &text);
    planning_write(planning, FORMAT_DOT, &text);
    arena_free(&tree);
    text_free(&text);
    return sound;
}

static bool plan(Workload *workload, Error *fault) {
    PlanOptions options = plan_options_default();
    /* A hard MILP is no fault. */
    options.search.time_limit_seconds = 1;
    Planning *planning = planning_begin(workload, &options);
    bool sound = planning_finish(planning, fault) && check_reasons(workload, fault) &&
                 check_writers(planning, fault);
    planning_free(planning);
    return sound;
}

bool plan_and_free(Workload *workload, bool was_read, Error *fault) {
    Error refusal;
    bool is_usable = was_read && input_apply_deployment(workload, &(Deployment){0}, &refusal);
    bool sound = !is_usable || plan(workload, fault);
    workload_free(workload);
    return sound;
}

void accept_errors(Workload *workload) {
    static const Target targets[] = {
        {.error = 0.05, .failure_probability = 0.01, .scope = SCOPE_PER_VALUE},
        {.error = 0.02, .any_failure_probability = true, .metric = METRIC_RELATIVE},
        {.error = 0},
    };
    for (uint32_t i = 0; i < workload->queries.count; i++)
        workload->queries.items[i].target = targets[i % COUNT_OF(targets)];
}

/* The plan as sketchplan-plan/1; see docs/output.md. */
#include "plan/digest.h"

#include "plan/describe.h"

#include <math.h>

static JsonWriter begin_plan(const char *id, const char *status, bool indented, Text *text) {
    JsonWriter json = json_writer_open(text, indented);
    json_begin_object(json, NULL);
    json_put_string(json, "format", "sketchplan-plan/1");
    json_put_string(json, "id", id);
    json_put_string(json, "status", status);
    return json;
}

void plan_end_json(JsonWriter json, bool indented, Text *text) {
    json_end_object(json);
    json_writer_close(json);
    if (!indented) text_add_char(text, '\n');
}

void plan_put_json_query(JsonWriter json, const Plan *plan, uint32_t number, Text *scratch) {
    const Memo *memo = plan->memo;
    const Query *query = &memo->workload->queries.items[number];
    const Target *target = &query->target;
    json_begin_object(json, NULL);
    put_query(json, query, scratch);
    uint32_t node = plan->node_of_query.items[number];
    if (node != NO_INDEX) {
        json_put_string(json, "node", name_of('n', plan->nodes.items[node].hash).text);
        json_put_known_integer(json, "grid_ms", schedule_grid_ms(&query->schedule));
        json_put_number(json, "latency_ms", plan->latency_ms.items[number]);
        if (query->max_latency_ms.stated)
            json_put_number(json, "max_latency_ms", query->max_latency_ms.value);
    }
    if (node != NO_INDEX && memo->enforces_targets) {
        Accuracy achieved = plan->achieved.items[number];
        put_accuracy(json, "target", target->metric, target->error,
                     target->any_failure_probability ? NAN : target->failure_probability);
        put_accuracy(json, "guarantee", achieved.metric, achieved.error,
                     accuracy_failure(memo, achieved, target, memo->roots.items[number]));
    } else if (node != NO_INDEX) {
        json_put_null(json, "target");
        json_put_null(json, "guarantee");
    }
    json_end_object(json);
}

void plan_begin_json_node(JsonWriter json, const Plan *plan, const PlanNode *node, Text *scratch) {
    json_begin_object(json, NULL);
    json_put_string(json, "id", name_of('n', node->hash).text);
    put_operator(json, plan->memo, node->candidate, node->summary, scratch);
    json_begin_array(json, "inputs");
    for (uint32_t i = 0; i < node_input_count(plan, node); i++)
        json_put_string(json, NULL, name_of('n', plan->nodes.items[node->inputs[i]].hash).text);
    json_end_array(json);
    if (node->claimed_error > 0 && isfinite(node->claimed_error))
        json_put_number(json, "error_per_value", node->claimed_error);
    if (node->claimed_failure > 0)
        json_put_number(json, "failure_probability_per_value", node->claimed_failure);
    json_put_string(json, "timing", alternative_timing(node->alternative));
    json_put_string(json, "lifetime", alternative_lifetime(node->alternative));
    if (alternative_is_kept(node->alternative)) {
        json_put_integer(json, "refresh_ms", node->period_ms);
        json_put_integer(json, "retention_ms", node->retention_ms);
    }
    if (node->raw_retention_ms) json_put_integer(json, "raw_retention_ms", node->raw_retention_ms);
    json_put_number(json, "cost_per_second", node->cost);
}

static void put_files(JsonWriter json, const Workload *workload) {
    if (!workload->files_without_queries && !workload->unread.count) return;
    json_put_integer(json, "files_without_queries", workload->files_without_queries);
    json_begin_array(json, "unread_files");
    for (uint32_t i = 0; i < workload->unread.count; i++)
        json_put_string(json, NULL, workload->unread.items[i]);
    json_end_array(json);
}

void plan_put_json_nodes(JsonWriter json, const Plan *plan, Text *scratch) {
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        if (node_is_foreign(plan, &plan->nodes.items[i])) continue;
        plan_begin_json_node(json, plan, &plan->nodes.items[i], scratch);
        json_end_object(json);
    }
}

JsonWriter digest_begin_json(const Digest *digest, const Workload *workload, bool indented,
                             Text *text) {
    JsonWriter json =
        begin_plan(workload->id, digest->optimal ? "optimal" : "feasible", indented, text);
    json_put_string(json, "cost_model", digest->cost_model);
    json_put_number(json, "cost_per_second", digest->cost);
    json_put_number(json, "lower_bound", digest->lower_bound);
    json_put_number(json, "baseline_cost_per_second", digest->baseline_cost);
    const Listing *assumptions = &digest->lists[LIST_ASSUMPTIONS];
    json_begin_array(json, "assumptions");
    for (uint32_t i = 0; i < assumptions->total; i++)
        json_put_string(json, NULL, assumptions->entries.items[i].text);
    json_end_array(json);
    put_files(json, workload);
    return json;
}

void plan_write_json(const Plan *plan, bool indented, Text *text) {
    Digest digest = digest_of(plan);
    JsonWriter json = digest_begin_json(&digest, plan->memo->workload, indented, text);
    digest_free(&digest);
    Text scratch = {0};
    json_begin_array(json, "queries");
    for (uint32_t i = 0; i < plan->node_of_query.count; i++)
        plan_put_json_query(json, plan, i, &scratch);
    json_end_array(json);
    json_begin_array(json, "nodes");
    plan_put_json_nodes(json, plan, &scratch);
    json_end_array(json);
    text_free(&scratch);
    plan_end_json(json, indented, text);
}

void plan_write_failure(const char *id, const char *reason, Text *text) {
    JsonWriter json = begin_plan(id, "failed", false, text);
    json_put_string(json, "reason", reason);
    plan_end_json(json, false, text);
}

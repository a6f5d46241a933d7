/* Explanations as sketchplan-explain/1; see docs/explain.md. */
#include "report/explanation.h"

#include "plan/describe.h"
#include "report/document.h"
#include "report/route.h"

/* Naming every reader of a common scan under each of them would grow with the square. */
enum { NAMED_READERS = 20 };

static void put_step(JsonWriter json, const Explainer *explainer, uint32_t query, uint32_t index,
                     Text *scratch) {
    const Plan *plan = &explainer->planning->plan;
    const PlanNode *node = &plan->nodes.items[index];
    const IndexVector *readers = &explainer->shares.nodes[index].readers;
    plan_begin_json_node(json, plan, node, scratch);
    json_put_integer(json, "readers", readers->count);
    json_begin_array(json, "shared_with");
    for (uint32_t i = 0, named = 0;
         i < readers->count && (named < NAMED_READERS || explainer->planning->options.verbose);
         i++) {
        if (readers->items[i] == query) continue;
        json_put_string(json, NULL, plan->memo->workload->queries.items[readers->items[i]].id);
        named++;
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_other_route(JsonWriter json, const OtherRoute *other) {
    json_begin_object(json, NULL);
    json_put_string(json, "kind", other->kind);
    json_put_string(json, "route", other->route);
    json_put_number(json, "cost_difference_per_second", other->difference);
    json_put_bool(json, "is_upper_bound", other->is_bound);
    json_put_integer(json, "queries_moved", other->queries_moved);
    json_put_number(json, "latency_ms", other->latency_ms);
    json_put_bool(json, "breaks_latency_limit", other->is_late);
    json_end_object(json);
}

static void put_pruned(JsonWriter json, const Memo *memo, const Pruned *pruned, Text *scratch) {
    json_begin_object(json, NULL);
    json_begin_array(json, "candidates");
    for (uint32_t i = 0; i < pruned->subjects.count; i++)
        json_put_string(json, NULL, pruned->subjects.items[i]);
    json_end_array(json);
    text_clear(scratch);
    describe_pruned(pruned, scratch);
    json_put_string(json, "reason", text_string(scratch));
    json_begin_array(json, "in");
    for (uint32_t i = 0; i < pruned->places.count; i++) {
        text_clear(scratch);
        describe_group(memo, pruned->places.items[i], scratch);
        json_put_string(json, NULL, text_string(scratch));
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_explanation(JsonWriter json, Explainer *explainer, uint32_t query, Text *scratch) {
    const Plan *plan = &explainer->planning->plan;
    Explanation explanation = explanation_of(explainer, query);
    json_put_number(json, "cost_share_per_second", explainer->shares.cost_of_query[query]);
    json_put_string(json, "route", explanation.route);
    IndexVector nodes = {0};
    route_nodes(plan, query, &nodes);
    json_begin_array(json, "nodes");
    for (uint32_t i = 0; i < nodes.count; i++)
        put_step(json, explainer, query, nodes.items[i], scratch);
    json_end_array(json);
    VECTOR_FREE(&nodes);
    json_begin_array(json, "alternatives");
    for (uint32_t i = 0; i < explanation.others.count; i++)
        put_other_route(json, &explanation.others.items[i]);
    json_end_array(json);
    json_begin_array(json, "pruned");
    for (uint32_t i = 0; i < explanation.pruned.count; i++)
        put_pruned(json, plan->memo, &explanation.pruned.items[i], scratch);
    json_end_array(json);
    explanation_free(&explanation);
}

void explainer_write_json(Explainer *explainer, Text *text) {
    const Planning *planning = explainer->planning;
    JsonWriter json = document_begin("sketchplan-explain/1", &planning->plan, text);
    Text scratch = {0};
    json_begin_array(json, "queries");
    for (uint32_t i = 0; i < explainer->order.count; i++) {
        uint32_t number = explainer->order.items[i];
        const Query *query = &planning->workload->queries.items[number];
        json_begin_object(json, NULL);
        put_query(json, query, &scratch);
        if (query->status == QUERY_PLANNED) put_explanation(json, explainer, number, &scratch);
        json_end_object(json);
    }
    json_end_array(json);
    text_free(&scratch);
    document_end(json);
}

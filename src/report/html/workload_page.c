/* Besides its own data, the page holds the documents that `explain --format json` writes. */
#include "report/html/frame.h"
#include "report/html/graph.h"
#include "report/html/html.h"
#include "report/html/spending.h"

#include "plan/describe.h"
#include "report/explain.h"
#include "report/explanation.h"

/* These keep a page quick to write and to open. It says what it leaves out. */
enum {
    MOST_DRAWN = 300, /* nodes and queries */
    MOST_ROUTED = 50000,
    MOST_LISTED_QUERIES = 100000,
    MOST_CANDIDATES_IN_MEMO = 10000,
    MOST_NODES_TO_ENUMERATE = 2000
};

static void put_totals(JsonWriter json, const Planning *planning) {
    const Plan *plan = &planning->plan;
    PlanningSummary summary = planning_summary(planning);
    json_put_string(json, "id", planning->workload->id);
    json_put_bool(json, "optimal", plan->optimal);
    json_put_string(json, "cost_model", plan->costs->model.name);
    json_put_number(json, "cost", plan->cost);
    json_put_number(json, "bound", plan->lower_bound);
    json_put_number(json, "baseline", plan->baseline_cost);
    json_put_integer(json, "query_count", (int64_t)summary.queries);
    json_put_integer(json, "planned", (int64_t)summary.planned_queries);
    json_put_integer(json, "node_count", plan->nodes.count);
    json_put_integer(json, "candidates", (int64_t)summary.candidates);
    json_begin_object(json, "seconds");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        json_put_number(json, stage_name(stage), summary.seconds[stage]);
    json_end_object(json);
    json_put_strings(json, "unread", &planning->workload->unread);
    json_put_strings(json, "assumptions", &plan->costs->assumptions.sentences);
}

static void put_listed_query(JsonWriter json, const Explainer *explainer, uint32_t number,
                             Text *scratch) {
    const Plan *plan = &explainer->planning->plan;
    const Query *query = &explainer->planning->workload->queries.items[number];
    uint32_t node = plan->node_of_query.items[number];
    json_begin_object(json, NULL);
    json_put_integer(json, "number", number);
    put_query(json, query, scratch);
    if (node != NO_INDEX) {
        json_put_string(json, "node", name_of('n', plan->nodes.items[node].hash).text);
        json_put_number(json, "cost", explainer->shares.cost_of_query[number]);
        json_put_number(json, "baseline", plan->baseline_of_query.items[number]);
        json_put_number(json, "latency_ms", plan->latency_ms.items[number]);
    }
    if (node != NO_INDEX && plan->memo->enforces_targets) {
        Accuracy achieved = plan->achieved.items[number];
        json_put_string(json, "metric", metric_name(achieved.metric));
        json_put_number(json, "error", achieved.error);
        json_put_number(json, "target", query->target.error);
    }
    json_end_object(json);
}

static void put_nodes(JsonWriter json, const Explainer *explainer, Text *scratch) {
    const Plan *plan = &explainer->planning->plan;
    Routes routes = routes_within(plan, &explainer->order, MOST_ROUTED);
    json_begin_array(json, "nodes");
    for (uint32_t i = 0; i < routes.nodes.count; i++) {
        uint32_t index = routes.nodes.items[i];
        plan_begin_json_node(json, plan, &plan->nodes.items[index], scratch);
        json_put_integer(json, "readers", explainer->shares.nodes[index].readers.count);
        json_end_object(json);
    }
    json_end_array(json);
    routes_free(&routes);

    Spending spending = {0};
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        const PlanNode *node = &plan->nodes.items[i];
        const Family *family = candidate_family(plan->memo, node->candidate);
        spending_add(&spending, (Expense){operator_name(node_operation(plan, node)->kind),
                                          family ? family->name : "",
                                          alternative_timing(node->alternative), node->cost});
    }
    spending_put(json, &spending);
}

static void add_graph(JsonWriter json, const Explainer *explainer, Text *page) {
    const Plan *plan = &explainer->planning->plan;
    Routes routes = routes_within(plan, &explainer->order, MOST_DRAWN);
    Error error;
    if (routes.queries.count && !graph_write(plan, &routes, page, &error)) {
        fprintf(stderr, "warning: the page has no graph: %s\n", error.message);
        json_put_string(json, "graph_error", error.message);
    }
    json_put_integer(json, "drawn", routes.queries.count);
    json_put_integer(json, "most_drawn", MOST_DRAWN);
    routes_free(&routes);
}

static void add_plan(const Explainer *explainer, Text *data, Text *page) {
    JsonWriter json = json_writer_open(data, false);
    json_begin_object(json, NULL);
    put_totals(json, explainer->planning);
    Text scratch = {0};
    json_begin_array(json, "queries");
    for (uint32_t i = 0; i < MIN(explainer->order.count, MOST_LISTED_QUERIES); i++)
        put_listed_query(json, explainer, explainer->order.items[i], &scratch);
    json_end_array(json);
    put_nodes(json, explainer, &scratch);
    text_free(&scratch);
    add_graph(json, explainer, page);
    json_end_object(json);
    json_writer_close(json);
    frame_add_data(page, "workload", data);
}

/* Of the dearest planned queries, which follow the failed ones in the explainer's order. */
static void add_explanations(Explainer *explainer, uint64_t limit, Text *data, Text *page) {
    IndexVector *order = &explainer->order;
    uint32_t count = 0;
    for (uint32_t i = 0; i < order->count && count < limit; i++)
        if (explainer->planning->plan.node_of_query.items[order->items[i]] != NO_INDEX)
            order->items[count++] = order->items[i];
    order->count = count;
    explainer_write_json(explainer, data);
    frame_add_data(page, "explain", data);
}

void html_write_workload(Planning *planning, PageLimits limits, Text *text) {
    frame_begin(text, planning->workload->id);
    Text data = {0};
    Explainer explainer = explainer_open(planning, NO_INDEX);
    add_plan(&explainer, &data, text);
    add_explanations(&explainer, limits.explained_queries, &data, text);
    explainer_close(&explainer);
    if (limits.enumerated_plans && planning->plan.nodes.count <= MOST_NODES_TO_ENUMERATE) {
        explain_dags(planning, (uint32_t)limits.enumerated_plans, FORMAT_JSON, &data);
        frame_add_data(text, "dags", &data);
    }
    if (planning->memo.candidates.count <= MOST_CANDIDATES_IN_MEMO) {
        explain_memo(planning, FORMAT_JSON, &data);
        frame_add_data(text, "memo", &data);
    }
    plan_write_text(&planning->plan, NAN, false, &data);
    frame_end(text, PAGE_WORKLOAD, text_string(&data));
    text_free(&data);
}

void html_write_stored_plan(const StoredPlan *stored, Text *text) {
    Text plain = {0};
    stored_plan_write(stored, NO_INDEX, FORMAT_TEXT, &plain);
    frame_begin(text, stored_plan_id(stored));
    text_add(text, "<pre class=\"stored\">");
    html_add_text(text, text_string(&plain));
    text_add(text, "</pre>\n</body>\n</html>\n");
    text_free(&plain);
}

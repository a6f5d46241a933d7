/* The plan as a Graphviz graph. Data flows upwards, from scans to queries. */
#include "plan/plan.h"

#include "plan/describe.h"

static void write_node(const Plan *plan, const PlanNode *node, Text *label, Text *text) {
    text_clear(label);
    text_format(label, "%s\n", operator_name(node_operation(plan, node)->kind));
    describe_candidate(plan->memo, node->candidate, label);
    if (node_operation(plan, node)->family) describe_size(plan->memo, node->summary, label);
    bool kept = alternative_is_kept(node->alternative);
    if (kept) {
        text_add(label, "\nkept for ");
        text_add_duration(label, node->retention_ms);
    }
    text_add_char(label, '\n');
    text_add_monthly_cost(label, node->cost);
    text_add(label, " a month");

    Name name = name_of('n', node->hash);
    text_format(text, "  %s [label=", name.text);
    add_dot_string(text, text_string(label));
    if (alternative_is_at_ingestion(node->alternative)) text_add(text, ", style=filled");
    text_add(text, kept ? ", peripheries=2];\n" : "];\n");
    uint32_t count = node_input_count(plan, node);
    for (uint32_t i = 0; i < count; i++) {
        text_format(text, "  %s -> %s", name_of('n', plan->nodes.items[node->inputs[i]].hash).text,
                    name.text);
        if (count > 1) text_format(text, " [label=\"$%u\"]", i + 1);
        text_add(text, ";\n");
    }
}

void plan_write_dot(const Plan *plan, Text *text) {
    const Workload *workload = plan->memo->workload;
    Text label = {0};
    text_add(text, "digraph plan {\n  rankdir=BT;\n  node [shape=box, fillcolor=lightblue];\n");
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        write_node(plan, &plan->nodes.items[i], &label, text);
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        uint32_t node = plan->node_of_query.items[i];
        text_clear(&label);
        text_add_one_line(&label, query->id);
        if (node == NO_INDEX) text_format(&label, "\n%s", query_status_name(query->status));
        text_format(text, "  query%u [shape=ellipse, label=", i + 1);
        add_dot_string(text, text_string(&label));
        text_add(text, "];\n");
        if (node != NO_INDEX)
            text_format(text, "  %s -> query%u;\n", name_of('n', plan->nodes.items[node].hash).text,
                        i + 1);
    }
    text_add(text, "}\n");
    text_free(&label);
}

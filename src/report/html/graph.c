#include "report/html/graph.h"

#include "plan/describe.h"
#include "report/html/frame.h"
#include "report/html/layout.h"
#include "report/route.h"

enum { MARGIN = 16, LONGEST_LABEL = 120, MOST_MISFITS = 50 };

Routes routes_within(const Plan *plan, const IndexVector *order, uint32_t limit) {
    Routes routes = {0};
    bool *taken = ALLOCATE(bool, plan->nodes.count);
    IndexVector route = {0};
    for (uint32_t i = 0, misfits = 0; i < order->count && misfits < MOST_MISFITS; i++) {
        route_nodes(plan, order->items[i], &route);
        uint32_t count = routes.nodes.count;
        for (uint32_t j = 0; j < route.count; j++) count += !taken[route.items[j]];
        bool fits = routes.queries.count + count < limit;
        misfits += !fits;
        if (!fits || !route.count) continue;
        VECTOR_PUSH(&routes.queries, order->items[i]);
        for (uint32_t j = 0; j < route.count; j++) {
            if (!taken[route.items[j]]) VECTOR_PUSH(&routes.nodes, route.items[j]);
            taken[route.items[j]] = true;
        }
    }
    VECTOR_FREE(&route);
    free(taken);
    return routes;
}

void routes_free(Routes *routes) {
    VECTOR_FREE(&routes->queries);
    VECTOR_FREE(&routes->nodes);
}

/* The boxes are the nodes, and then the queries. */
typedef struct {
    const Plan *plan;
    const Routes *routes;
    Layout layout;
    Text *page, words;
} Drawing;

static const PlanNode *node_in_box(const Drawing *drawing, uint32_t box) {
    const IndexVector *nodes = &drawing->routes->nodes;
    return box < nodes->count ? &drawing->plan->nodes.items[nodes->items[box]] : NULL;
}

/* "Window chain alpha=0.02, kept 1h" */
static void describe_kind(const Plan *plan, const PlanNode *node, Text *text) {
    const Operation *operation = node_operation(plan, node);
    bool is_chain = operation->kind == OPERATOR_WINDOW_CHAIN;
    text_add(text, chain_is_running(operation) ? "Running total"
                   : is_chain                  ? "Window chain"
                                               : operator_name(operation->kind));
    if (is_chain || operation->kind == OPERATOR_SUMMARY_BUILD)
        describe_size(plan->memo, node->summary, text);
    if (!alternative_is_kept(node->alternative)) return;
    text_add(text, ", kept ");
    text_add_duration(text, node->retention_ms);
}

/* Wide enough for its two lines in page.css, up to a limit at which the page cuts them. */
static Point size_of(Drawing *drawing, const PlanNode *node) {
    Text *words = &drawing->words;
    describe_kind(drawing->plan, node, words);
    double width = 96 + 7 * (double)words->length;
    text_clear(words);
    describe_candidate(drawing->plan->memo, node->candidate, words);
    width = MAX(width, 28 + 7.3 * (double)words->length);
    text_clear(words);
    return (Point){MIN(MAX(width, 210), 350), 50};
}

/* A rule's id starts with its file and group, and would be cut before its name. */
static const char *label_of(const Plan *plan, uint32_t number) {
    const Query *query = &plan->memo->workload->queries.items[number];
    return query->name ? query->name : query->id;
}

static void add_boxes(Drawing *drawing) {
    const Plan *plan = drawing->plan;
    const Routes *routes = drawing->routes;
    Layout *layout = &drawing->layout;
    uint32_t *box_of_node = ALLOCATE(uint32_t, plan->nodes.count);
    for (uint32_t box = 0; box < routes->nodes.count; box++) {
        const PlanNode *node = node_in_box(drawing, box);
        box_of_node[routes->nodes.items[box]] = box;
        VECTOR_PUSH(&layout->boxes, (Box){.size = size_of(drawing, node)});
        for (uint32_t i = 0; i < node_input_count(plan, node); i++)
            VECTOR_PUSH(&layout->arrows, (Arrow){.from = box_of_node[node->inputs[i]], .to = box});
    }
    for (uint32_t i = 0; i < routes->queries.count; i++) {
        uint32_t query = routes->queries.items[i];
        double letters = (double)strnlen(label_of(plan, query), 36);
        VECTOR_PUSH(&layout->arrows, (Arrow){.from = box_of_node[plan->node_of_query.items[query]],
                                             .to = layout->boxes.count});
        VECTOR_PUSH(&layout->boxes, (Box){.size = {40 + 7.5 * letters, 30}});
    }
    free(box_of_node);
}

/* Clears the words. */
static void add_span(Drawing *drawing, const char *class) {
    Text brief = {0};
    text_add_brief(&brief, text_string(&drawing->words), LONGEST_LABEL);
    text_format(drawing->page, "<span class=\"%s\">", class);
    html_add_text(drawing->page, text_string(&brief));
    text_add(drawing->page, "</span>");
    text_free(&brief);
    text_clear(&drawing->words);
}

static void add_node(Drawing *drawing, const PlanNode *node) {
    const Plan *plan = drawing->plan;
    Text *words = &drawing->words;
    bool is_kept = alternative_is_kept(node->alternative);
    text_format(drawing->page, "<button class=\"box%s%s\" data-node=\"%s\">",
                alternative_is_at_ingestion(node->alternative) ? " ingestion" : "",
                is_kept ? " kept" : "", name_of('n', node->hash).text);
    describe_kind(plan, node, words);
    add_span(drawing, "kind");
    text_add(drawing->page, "<span class=\"price\"></span>");
    describe_candidate(plan->memo, node->candidate, words);
    add_span(drawing, "what");
}

static void add_box(Drawing *drawing, uint32_t number) {
    const Box *box = &drawing->layout.boxes.items[number];
    text_format(drawing->page,
                "<foreignObject x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\">",
                box->corner.x, box->corner.y, box->size.x, box->size.y);
    const PlanNode *node = node_in_box(drawing, number);
    if (node) {
        add_node(drawing, node);
    } else {
        uint32_t query = drawing->routes->queries.items[number - drawing->routes->nodes.count];
        text_format(drawing->page, "<button class=\"box query\" data-query=\"%u\">", query);
        text_add(&drawing->words, label_of(drawing->plan, query));
        add_span(drawing, "name");
    }
    text_add(drawing->page, "</button></foreignObject>\n");
}

/* Says which input it is, where there are several. */
static void add_arrow_label(const Drawing *drawing, const Arrow *arrow, Point tip, Point tail) {
    const PlanNode *reader = node_in_box(drawing, arrow->to);
    if (!reader || node_input_count(drawing->plan, reader) < 2) return;
    bool is_left = tail.x > tip.x;
    text_format(drawing->page, "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">",
                tip.x + (is_left ? -7 : 7), tip.y + 14, is_left ? "end" : "start");
    for (uint32_t i = 0; i < node_input_count(drawing->plan, reader); i++)
        if (reader->inputs[i] == drawing->routes->nodes.items[arrow->from])
            text_format(drawing->page, "$%u ", i + 1);
    text_add(drawing->page, "</text>");
}

static void add_arrow(const Drawing *drawing, const Arrow *arrow) {
    const Point *points = drawing->layout.points.items + arrow->first_point;
    text_format(drawing->page, "<g class=\"arrow\" data-from=\"%u\" data-to=\"%u\"><path d=\"",
                arrow->from, arrow->to);
    for (uint32_t i = 0; i < arrow->point_count; i++)
        text_format(drawing->page, "%s%.1f %.1f",
                    i == 0   ? "M"
                    : i == 1 ? "C"
                             : " ",
                    points[i].x, points[i].y);
    text_add(drawing->page, "\"/>");
    add_arrow_label(drawing, arrow, points[arrow->point_count - 1], points[0]);
    text_add(drawing->page, "</g>\n");
}

bool graph_write(const Plan *plan, const Routes *routes, Text *page, Error *error) {
    Drawing drawing = {plan, routes, .page = page};
    add_boxes(&drawing);
    Layout *layout = &drawing.layout;
    bool solved = layout_solve(layout, error);
    if (solved) {
        text_format(
            page,
            "<template id=\"drawing\"><svg role=\"group\" aria-label=\"The plan\" "
            "viewBox=\"%d %d %.0f %.0f\">\n<marker id=\"tip\" viewBox=\"0 0 8 8\" refX=\"8\" "
            "refY=\"4\" markerWidth=\"7\" markerHeight=\"7\" markerUnits=\"userSpaceOnUse\" "
            "orient=\"auto\"><path d=\"M0 0L8 4L0 8z\"/></marker>\n",
            -MARGIN, -MARGIN, layout->size.x + 2 * MARGIN, layout->size.y + 2 * MARGIN);
        for (uint32_t i = 0; i < layout->arrows.count; i++)
            add_arrow(&drawing, &layout->arrows.items[i]);
        for (uint32_t i = 0; i < layout->boxes.count; i++) add_box(&drawing, i);
        text_add(page, "</svg></template>\n");
    }
    layout_free(layout);
    text_free(&drawing.words);
    return solved;
}

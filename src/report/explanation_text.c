/* One query gets a whole page. Several get a few lines each, unless the page is verbose. */
#include "report/explanation.h"

#include "report/page.h"
#include "report/route.h"

enum {
    LISTED_QUERIES = 8,
    LISTED_STEPS = 24,
    LISTED_ROUTES = 5,
    LISTED_REASONS = 10,
    BRIEF_REASONS = 2,
    NAMED_READERS = 3,
    NAMED_PLACES = 2,
    DEEPEST_INDENT = 40,
    MARGIN = PAGE_COST_WIDTH + 2
};

typedef struct {
    Explainer *explainer;
    const Plan *plan;
    const Query *queries;
    bool verbose;
    Text *text;
    Text line; /* on its way to being wrapped or cut */
} Page;

static uint32_t listed(const Page *page, uint32_t count, uint32_t most) {
    return page->verbose ? count : MIN(count, most);
}

static void add_rest(const Page *page, uint32_t rest) {
    if (rest) text_format(page->text, "%*sand %u more; --verbose lists all\n", MARGIN, "", rest);
}

static void end_line(Page *page, int column) {
    page_add_wrapped(page->text, column, text_string(&page->line));
    text_clear(&page->line);
}

static void end_indented_line(Page *page, int column) {
    text_format(page->text, "%*s", column, "");
    end_line(page, column);
}

/* ---- The chosen route ---- */

typedef struct {
    uint32_t query, written;
    Map seen;
} Tree;

static void add_other_readers(Page *page, const IndexVector *readers, uint32_t query) {
    uint32_t others = readers->count - 1, named = listed(page, others, NAMED_READERS), said = 0;
    for (uint32_t i = 0; said < named; i++)
        if (readers->items[i] != query)
            text_format(&page->line, "%s%s", said++ ? ", " : "shared with ",
                        page->queries[readers->items[i]].id);
    if (named < others) text_format(&page->line, " and %u more", others - named);
}

static void add_keeping(Page *page, const PlanNode *node) {
    Text *line = &page->line;
    if (node->raw_retention_ms) {
        text_add(line, "; kept for ");
        text_add_duration(line, node->raw_retention_ms);
    }
    if (!alternative_is_kept(node->alternative)) return;
    if (alternative_is_at_ingestion(node->alternative)) {
        text_add(line, "; built at ingestion");
    } else {
        text_add(line, "; computed every ");
        text_add_duration(line, node->period_ms);
    }
    text_add(line, ", kept for ");
    text_add_duration(line, node->retention_ms);
}

/* Whoever reads a node reads all below it, so readers are named only where more of them join. */
static void write_step(Page *page, Tree *tree, uint32_t index, int depth, uint32_t readers_above) {
    const PlanNode *node = &page->plan->nodes.items[index];
    const IndexVector *readers = &page->explainer->shares.nodes[index].readers;
    if (!page->verbose && tree->written == LISTED_STEPS) return;
    tree->written++;
    uint32_t fresh = tree->seen.count;
    bool again = map_intern(&tree->seen, map_key(index, 0, 0, 0), fresh) != fresh;
    int indent = 2 + MIN(2 * depth, DEEPEST_INDENT);
    if (!again) page_add_cost(page->text, node->cost);
    text_format(page->text, "%*s", indent + (again ? PAGE_COST_WIDTH : 0), "");

    Text step = {0};
    describe_step(page->plan, node, &step);
    /* A chain's width and a sketch's size come last, and are too much of the point to be cut. */
    bool is_chain = node_operation(page->plan, node)->kind == OPERATOR_WINDOW_CHAIN;
    page_add_brief(&page->line, text_string(&step),
                   page->verbose || is_chain || node->summary.index);
    text_free(&step);
    if (again) text_add(&page->line, " (as above)");
    if (!again) add_keeping(page, node);
    if (!again && readers->count > readers_above) {
        text_add(&page->line, " (");
        add_other_readers(page, readers, tree->query);
        text_add_char(&page->line, ')');
    }
    end_line(page, PAGE_COST_WIDTH + indent);
    for (uint32_t i = 0; !again && i < node_input_count(page->plan, node); i++)
        write_step(page, tree, node->inputs[i], depth + 1, readers->count);
}

static void write_route(Page *page, uint32_t query) {
    IndexVector nodes = {0};
    route_nodes(page->plan, query, &nodes);
    Tree tree = {.query = query};
    text_add(page->text, "\nChosen route (each step's cost a month, above its inputs $1, $2)\n");
    write_step(page, &tree, page->plan->node_of_query.items[query], 0, 1);
    add_rest(page, nodes.count - tree.seen.count);
    map_free(&tree.seen);
    VECTOR_FREE(&nodes);
}

/* ---- What was not chosen ---- */

static void add_other_route(Page *page, uint32_t query, const OtherRoute *other) {
    Text *line = &page->line;
    text_add(line, other->kind);
    if (!other->is_baseline) text_format(line, ": %s", other->route);
    if (other->queries_moved)
        text_format(line, "; %u other %s too", other->queries_moved,
                    other->queries_moved == 1 ? "query moves" : "queries move");
    if (!other->is_late) return;
    text_add(line, "; TOO SLOW: ");
    text_add_latency(line, other->latency_ms);
    text_format(line, ", and max_latency_ms is %.12g", latency_limit_ms(page->plan->memo, query));
}

static void write_other_routes(Page *page, uint32_t query, const OtherRoutes *others) {
    text_add(page->text,
             others->count
                 ? "\nAlternatives (change in the whole plan's cost a month, were each forced)\n"
                 : "\nAlternatives: none\n");
    uint32_t shown = listed(page, others->count, LISTED_ROUTES), rest = 0;
    bool has_bounds = false;
    for (uint32_t i = 0; i < others->count; i++) {
        const OtherRoute *other = &others->items[i];
        rest += i >= shown && !other->is_baseline;
        if (i >= shown && !other->is_baseline) continue;
        page_add_difference(page->text, other->difference);
        text_add(page->text, other->is_bound ? "* " : "  ");
        has_bounds |= other->is_bound;
        add_other_route(page, query, other);
        end_line(page, MARGIN);
    }
    add_rest(page, rest);
    if (has_bounds)
        text_format(
            page->text,
            "%*s* at most: some other queries kept their routes, or the search was cut short\n",
            PAGE_COST_WIDTH, "");
}

static void write_places(Page *page, uint32_t query, const GroupList *places) {
    if (places->count == 1 && SAME_ID(places->items[0], page->plan->memo->roots.items[query]))
        return;
    uint32_t named = listed(page, places->count, NAMED_PLACES);
    for (uint32_t i = 0; i < named; i++) {
        text_add(&page->line, "in ");
        page_add_group(&page->line, page->plan->memo, places->items[i], page->verbose);
        if (i + 1 == named && named < places->count)
            text_format(&page->line, ", and %u more", places->count - named);
        end_indented_line(page, 6);
    }
}

static void write_pruned(Page *page, uint32_t query, const PrunedList *pruned) {
    uint32_t shown = listed(page, pruned->count, LISTED_REASONS);
    if (shown) text_add(page->text, "\nRuled out\n");
    for (uint32_t i = 0; i < shown; i++) {
        text_add(page->text, "  - ");
        describe_pruned(&pruned->items[i], &page->line);
        end_line(page, 4);
        write_places(page, query, &pruned->items[i].places);
    }
    add_rest(page, pruned->count - shown);
}

/* ---- Queries ---- */

static void write_query_text(Page *page, const Query *query) {
    text_add_char(page->text, '\n');
    text_add_one_line(page->text, query->id);
    text_add(page->text, ": ");
    page_add_brief(page->text, query->text ? query->text : "",
                   page->verbose || page->explainer->order.count == 1);
    text_add_char(page->text, '\n');
}

static void write_standing(Page *page, uint32_t query) {
    Accuracy achieved = page->plan->achieved.items[query];
    text_add_monthly_cost(&page->line, page->explainer->shares.cost_of_query[query]);
    text_add(&page->line, " a month, with shared steps split evenly; ");
    if (achieved.metric)
        text_format(&page->line, "%s error at most %.3g (target %.3g)",
                    metric_name(achieved.metric), achieved.error,
                    page->queries[query].target.error);
    else
        text_add(&page->line,
                 page->plan->memo->enforces_targets ? "exact" : "accuracy not checked");
    if (isfinite(latency_limit_ms(page->plan->memo, query))) {
        text_add(&page->line, "; takes ");
        text_add_latency(&page->line, page->plan->latency_ms.items[query]);
    }
    end_indented_line(page, 2);
}

static void end_labelled_line(Page *page, const char *label) {
    text_format(page->text, "  %-*s", MARGIN - 1, label);
    end_line(page, MARGIN + 1);
}

static void write_briefly(Page *page, uint32_t query, const Explanation *explanation) {
    text_add(&page->line, explanation->route);
    end_labelled_line(page, "Route");
    if (explanation->others.count) {
        const OtherRoute *next = &explanation->others.items[0];
        if (next->is_bound) text_add(&page->line, "at most ");
        page_add_difference(&page->line, next->difference);
        text_add_char(&page->line, ' ');
        add_other_route(page, query, next);
        end_labelled_line(page, "Next best");
    }
    uint32_t count = explanation->pruned.count, shown = MIN(count, BRIEF_REASONS);
    for (uint32_t i = 0; i < shown; i++) {
        describe_pruned(&explanation->pruned.items[i], &page->line);
        if (i + 1 == shown && shown < count)
            text_format(&page->line, " (and %u more)", count - shown);
        end_labelled_line(page, i ? "" : "Ruled out");
    }
}

/* A reason's further lines only show the spot, which goes to standard error. */
static void write_failure(Page *page, const Query *query) {
    text_format(&page->line, "%s: ", query_status_name(query->status));
    text_add_bytes(&page->line, query->reason, strcspn(query->reason, "\n"));
    end_indented_line(page, 2);
}

static void write_query(Page *page, uint32_t query, bool in_full) {
    write_query_text(page, &page->queries[query]);
    if (page->queries[query].status != QUERY_PLANNED) {
        write_failure(page, &page->queries[query]);
        return;
    }
    write_standing(page, query);
    Explanation explanation = explanation_of(page->explainer, query);
    if (in_full) {
        write_route(page, query);
        write_other_routes(page, query, &explanation.others);
        write_pruned(page, query, &explanation.pruned);
    } else {
        write_briefly(page, query, &explanation);
    }
    explanation_free(&explanation);
}

/* Failures come first, but must leave room for the dearest queries. */
static uint32_t write_queries(Page *page, bool in_full) {
    const IndexVector *order = &page->explainer->order;
    uint32_t written = 0;
    for (uint32_t i = 0; i < order->count && (page->verbose || written < LISTED_QUERIES); i++) {
        bool failed = page->queries[order->items[i]].status != QUERY_PLANNED;
        if (failed && !page->verbose && order->count > LISTED_QUERIES &&
            written >= LISTED_QUERIES / 2)
            continue;
        write_query(page, order->items[i], in_full);
        written++;
    }
    return written;
}

void explainer_write_text(Explainer *explainer, Text *text) {
    const Planning *planning = explainer->planning;
    Page page = {explainer,
                 &planning->plan,
                 planning->workload->queries.items,
                 planning->options.verbose,
                 text,
                 {0}};
    page_add_heading(text, page.plan);
    bool in_full = page.verbose || explainer->order.count == 1;
    uint32_t written = write_queries(&page, in_full);
    if (!in_full) {
        text_add_char(text, '\n');
        if (written < explainer->order.count)
            text_format(text, "%u more are not shown. ", explainer->order.count - written);
        text_add(text, "--query ID explains one query in full, and --verbose all of them.\n");
    }
    text_free(&page.line);
}

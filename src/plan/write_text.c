/* The plan for a person: what it costs, what it builds and for whom, and what each query gets. */
#include "plan/plan.h"

#include "plan/describe.h"

#include <math.h>

enum {
    LISTED_NODES = 12,
    LISTED_QUERIES = 30,
    LISTED_ASSUMPTIONS = 8,
    NAMED_READERS = 6,
    LONGEST_TEXT = 96
};

typedef struct {
    uint32_t count, last_plus_one;
    uint32_t first[NAMED_READERS];
} Readers;

typedef struct {
    const Plan *plan;
    const Query *queries;
    bool verbose;
    Text *text;
    Text scratch;
    Readers *readers; /* per node: the queries that depend on it */
} Page;

static uint32_t listed(const Page *page, uint32_t count, uint32_t most) {
    return page->verbose ? count : MIN(count, most);
}

static void add_rest(const Page *page, uint32_t count, uint32_t shown) {
    if (shown < count)
        text_format(page->text, "  and %u more; --verbose lists all\n", count - shown);
}

static void add_brief(Page *page, const char *string) {
    Text line = {0};
    text_add_one_line(&line, string);
    size_t length = line.length;
    if (!page->verbose && length > LONGEST_TEXT)
        for (length = LONGEST_TEXT - 3; (line.bytes[length] & 0xC0) == 0x80;) length--;
    text_add_bytes(page->text, text_string(&line), length);
    if (length < line.length) text_add(page->text, "...");
    text_free(&line);
}

static Readers *find_readers(const Plan *plan) {
    Readers *readers = ALLOCATE(Readers, plan->nodes.count);
    IndexVector pending = {0};
    for (uint32_t query = 0; query < plan->node_of_query.count; query++) {
        if (plan->node_of_query.items[query] != NO_INDEX)
            VECTOR_PUSH(&pending, plan->node_of_query.items[query]);
        while (pending.count) {
            uint32_t index = VECTOR_POP(&pending);
            Readers *of_node = &readers[index];
            if (of_node->last_plus_one == query + 1) continue;
            of_node->last_plus_one = query + 1;
            if (of_node->count < NAMED_READERS) of_node->first[of_node->count] = query;
            of_node->count++;
            const PlanNode *node = &plan->nodes.items[index];
            for (uint32_t i = 0; i < node_input_count(plan, node); i++)
                VECTOR_PUSH(&pending, node->inputs[i]);
        }
    }
    VECTOR_FREE(&pending);
    return readers;
}

static void write_totals(Page *page) {
    const Plan *plan = page->plan;
    uint32_t counts[QUERY_SKIPPED + 1] = {0}, total = plan->node_of_query.count;
    for (uint32_t i = 0; i < total; i++) counts[page->queries[i].status]++;
    text_add_one_line(page->text, plan->memo->workload->id);
    text_format(page->text, ": %u of %u %s planned", counts[QUERY_PLANNED], total,
                total == 1 ? "query" : "queries");
    for (QueryStatus status = QUERY_UNREADABLE; status <= QUERY_SKIPPED; status++)
        if (counts[status])
            text_format(page->text, ", %u %s", counts[status], query_status_name(status));
    text_add_char(page->text, '\n');
    if (!counts[QUERY_PLANNED]) return;

    text_add(page->text, "\nCost      ");
    text_add_monthly_cost(page->text, plan->cost);
    if (plan->optimal)
        text_add(page->text, " a month, proven optimal");
    else
        text_format(page->text, " a month, at most %.2g%% above the optimum",
                    100 * (1 - plan->lower_bound / plan->cost));
    text_add(page->text, "\nBaseline  ");
    text_add_monthly_cost(page->text, plan->baseline_cost);
    text_add(page->text, " a month, with each query alone on raw data");
    double ratio = plan->cost > 0 ? plan->baseline_cost / plan->cost : 1;
    if (ratio >= 1.005 && isfinite(ratio))
        text_format(page->text, ratio < 999 ? " (%.3g times as much)" : " (%.0f times as much)",
                    ratio);
    if (ratio < 0.995 && !stated_or(plan->memo->workload->deployment.raw_data_retained, true))
        text_add(page->text, " (which this deployment does not keep)");
    text_add_char(page->text, '\n');
}

static void write_node(Page *page, uint32_t index) {
    const PlanNode *node = &page->plan->nodes.items[index];
    Text *text = page->text;
    text_clear(&page->scratch);
    text_add_monthly_cost(&page->scratch, node->cost);
    text_format(text, "  %9s  ", text_string(&page->scratch));
    text_clear(&page->scratch);
    describe_group(page->plan->memo, node_group(page->plan, node), &page->scratch);
    add_brief(page, text_string(&page->scratch));

    text_format(text, "\n  %9s ", "");
    if (node_operation(page->plan, node)->family && node->summary.index) {
        describe_size(page->plan->memo, node->summary, text);
        text_add_char(text, ',');
    }
    if (alternative_is_kept(node->alternative)) {
        text_add(text, alternative_is_at_ingestion(node->alternative) ? " built at ingestion"
                                                                      : " computed every ");
        if (!alternative_is_at_ingestion(node->alternative))
            text_add_duration(text, node->period_ms);
        text_add(text, ", kept for ");
        text_add_duration(text, node->retention_ms);
        text_add_char(text, ',');
    }
    const Readers *readers = &page->readers[index];
    text_add(text, " read by");
    for (uint32_t i = 0; i < MIN(readers->count, NAMED_READERS); i++) {
        text_add(text, i ? ", " : " ");
        text_add_one_line(text, page->queries[readers->first[i]].id);
    }
    if (readers->count > NAMED_READERS)
        text_format(text, " and %u more", readers->count - NAMED_READERS);
    text_add_char(text, '\n');
}

typedef struct {
    uint32_t index;
    double weight;
} Ranked;

static int heaviest_first(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->index, b->index);
}

static bool is_kept(const Page *page, uint32_t index) {
    return alternative_is_kept(page->plan->nodes.items[index].alternative);
}

static bool is_shared(const Page *page, uint32_t index) {
    return page->plan->nodes.items[index].alternative == AT_QUERY_SHARED &&
           page->readers[index].count > 1;
}

static bool is_own_sketch(const Page *page, uint32_t index) {
    const PlanNode *node = &page->plan->nodes.items[index];
    OperatorKind kind = node_operation(page->plan, node)->kind;
    return node->summary.index &&
           (kind == OPERATOR_SUMMARY_BUILD || kind == OPERATOR_WINDOW_CHAIN) &&
           !is_kept(page, index) && !is_shared(page, index);
}

static uint32_t write_nodes(Page *page, const char *heading,
                            bool (*belongs)(const Page *, uint32_t)) {
    VECTOR(Ranked) nodes = {0};
    for (uint32_t i = 0; i < page->plan->nodes.count; i++)
        if (belongs(page, i)) VECTOR_PUSH(&nodes, (Ranked){i, page->plan->nodes.items[i].cost});
    VECTOR_SORT(&nodes, heaviest_first);
    uint32_t count = nodes.count, shown = listed(page, count, LISTED_NODES);
    if (count) text_format(page->text, "\n%s\n", heading);
    for (uint32_t i = 0; i < shown; i++) write_node(page, nodes.items[i].index);
    add_rest(page, count, shown);
    VECTOR_FREE(&nodes);
    return count;
}

static void write_guarantee(Page *page, uint32_t number) {
    const Memo *memo = page->plan->memo;
    const Target *target = &page->queries[number].target;
    Accuracy achieved = page->plan->achieved.items[number];
    if (!memo->enforces_targets || !achieved.metric) {
        text_add(page->text, memo->enforces_targets ? "exact" : "accuracy not checked");
        return;
    }
    text_format(page->text, "%s error at most %.3g (target %.3g), ", metric_name(achieved.metric),
                achieved.error, target->error);
    double failure = accuracy_failure(memo, achieved, target, memo->roots.items[number]);
    if (failure == 0)
        text_add(page->text, "always");
    else if (target->any_failure_probability)
        text_format(page->text, "each value failing with probability at most %.3g",
                    achieved.failure_per_value);
    else
        text_format(page->text, "failing with probability at most %.3g (target %.3g)", failure,
                    target->failure_probability);
}

static void write_latency(Page *page, uint32_t number) {
    StatedNumber limit_ms = page->queries[number].max_latency_ms;
    if (!limit_ms.stated) return;
    text_add(page->text, "; latency ");
    text_add_latency(page->text, page->plan->latency_ms.items[number]);
    text_format(page->text, " (limit %.12g ms)", limit_ms.value);
}

static void write_query(Page *page, uint32_t number, int id_width) {
    const Query *query = &page->queries[number];
    text_clear(&page->scratch);
    text_add_one_line(&page->scratch, query->id);
    text_format(page->text, "  %-*s  ", id_width, text_string(&page->scratch));
    add_brief(page, query->text ? query->text : "");
    text_format(page->text, "\n  %*s  ", id_width, "");
    if (query->status == QUERY_PLANNED) {
        write_guarantee(page, number);
        write_latency(page, number);
    } else {
        /* Further lines only show the spot, which goes to standard error. */
        text_format(page->text, "%s: ", query_status_name(query->status));
        text_clear(&page->scratch);
        text_add_bytes(&page->scratch, query->reason, strcspn(query->reason, "\n"));
        text_add_one_line(page->text, text_string(&page->scratch));
    }
    text_add_char(page->text, '\n');
}

/* Where not all fit, problems come first, then estimates. */
static void write_queries(Page *page) {
    uint32_t count = page->plan->node_of_query.count, shown = listed(page, count, LISTED_QUERIES);
    Ranked *order = ALLOCATE(Ranked, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (Ranked){i, page->queries[i].status != QUERY_PLANNED
                                   ? 2
                                   : page->plan->achieved.items[i].metric != METRIC_NONE};
    if (shown < count) qsort(order, count, sizeof *order, heaviest_first);
    size_t id_width = 0;
    for (uint32_t i = 0; i < shown; i++)
        id_width = MAX(id_width, strlen(page->queries[order[i].index].id));
    text_add(page->text, "\nQueries\n");
    for (uint32_t i = 0; i < shown; i++) write_query(page, order[i].index, (int)MIN(id_width, 24));
    add_rest(page, count, shown);
    free(order);
}

static void write_assumptions(Page *page) {
    const StringVector *assumptions = &page->plan->costs->assumptions.sentences;
    uint32_t shown = listed(page, assumptions->count, LISTED_ASSUMPTIONS);
    if (shown) text_add(page->text, "\nAssumptions\n");
    for (uint32_t i = 0; i < shown; i++) {
        text_add(page->text, "  ");
        text_add_one_line(page->text, assumptions->items[i]);
        text_add_char(page->text, '\n');
    }
    add_rest(page, assumptions->count, shown);
}

static void write_steps(Page *page) {
    const Plan *plan = page->plan;
    Text *text = page->text;
    text_add(text, "\nSteps\n");
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        const PlanNode *node = &plan->nodes.items[i];
        text_format(text, "  n%u = %s ", i + 1, operator_name(node_operation(plan, node)->kind));
        describe_candidate(plan->memo, node->candidate, text);
        if (node_operation(plan, node)->family) describe_size(plan->memo, node->summary, text);
        for (uint32_t j = 0; j < node_input_count(plan, node); j++)
            text_format(text, j ? " n%u" : " <- n%u", node->inputs[j] + 1);
        text_format(text, "; %s, %s", alternative_timing(node->alternative),
                    alternative_lifetime(node->alternative));
        if (node->retention_ms || node->raw_retention_ms) {
            text_add(text, node->retention_ms ? " " : ", raw data kept ");
            text_add_duration(text, node->retention_ms + node->raw_retention_ms);
        }
        text_add(text, "; ");
        text_add_monthly_cost(text, node->cost);
        text_add_char(text, '\n');
    }
}

void plan_write_text(const Plan *plan, bool verbose, Text *text) {
    Page page = {plan, plan->memo->workload->queries.items, verbose, text, {0}, find_readers(plan)};
    write_totals(&page);
    uint32_t built = write_nodes(&page, "Built and kept (cost a month)", is_kept);
    built += write_nodes(&page, "Computed once for several queries (cost a month)", is_shared);
    built += write_nodes(&page, "Sketched at query time (cost a month)", is_own_sketch);
    if (!built && plan->nodes.count)
        text_add(text,
                 "\nNothing is kept or shared: running each query on raw data is cheapest.\n");
    write_queries(&page);
    write_assumptions(&page);
    if (verbose && plan->nodes.count) write_steps(&page);
    text_free(&page.scratch);
    free(page.readers);
}

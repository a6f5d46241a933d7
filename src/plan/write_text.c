/* The plan for a person: what it costs, what it builds and for whom, and what each query gets. */
#include "plan/plan.h"

#include "plan/attribution.h"
#include "plan/describe.h"

#include <math.h>

enum {
    LISTED_NODES = 8,
    LISTED_QUERIES = 16,
    LISTED_PROBLEMS = 6,
    LISTED_ASSUMPTIONS = 6,
    LONGEST_ID = 16,
    LONGEST_TEXT = 96
};

typedef struct {
    const Plan *plan;
    const Query *queries;
    bool verbose;
    Text *text;
    Text scratch;
    Attribution shares;
} Page;

static uint32_t listed(const Page *page, uint32_t count, uint32_t most) {
    return page->verbose ? count : MIN(count, most);
}

static void add_rest(const Page *page, uint32_t count, uint32_t shown) {
    if (shown < count)
        text_format(page->text, "  and %u more; --verbose lists all\n", count - shown);
}

static void add_brief(Page *page, const char *string) {
    text_add_brief(page->text, string, page->verbose ? SIZE_MAX : LONGEST_TEXT);
}

static void write_files(const Page *page) {
    const Workload *workload = page->plan->memo->workload;
    if (workload->file_count < 2) return;
    text_format(page->text, "%u files read", workload->file_count);
    if (workload->files_without_queries)
        text_format(page->text, ", %u of them without queries", workload->files_without_queries);
    if (workload->unread.count)
        text_format(page->text, "; %u files, lines or statements left out as unreadable",
                    workload->unread.count);
    text_add_char(page->text, '\n');
}

static void write_aligned_cost(const Page *page, double aligned_cost) {
    if (isnan(aligned_cost)) return;
    double saving = page->plan->cost - aligned_cost;
    text_add(page->text, "Aligned   ");
    text_add_monthly_cost(page->text, aligned_cost);
    text_add(page->text,
             " a month if rule groups ran on multiples of their interval (--aligned), ");
    if (saving < 1e-4 * page->plan->cost) {
        text_add(page->text, "which would save nothing\n");
        return;
    }
    text_add(page->text, "which would save ");
    text_add_monthly_cost(page->text, saving);
    text_format(page->text, " (%.2g%%)\n", 100 * saving / page->plan->cost);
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
    write_files(page);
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
    if (page->shares.nodes[index].saving > 0)
        text_add_monthly_cost(&page->scratch, page->shares.nodes[index].saving);
    else
        text_add_char(&page->scratch, '-');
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
    enum { NAMED_READERS = 6 };
    const IndexVector *readers = &page->shares.nodes[index].readers;
    text_add(text, " costs ");
    text_add_monthly_cost(text, node->cost);
    text_add(text, ", read by");
    /* Rules and panels have long ids, so as many are named as fit. */
    uint32_t named = 0;
    for (size_t width = 0; named < MIN(readers->count, NAMED_READERS) && width < LONGEST_TEXT / 2;
         named++) {
        const char *id = page->queries[readers->items[named]].id;
        text_add(text, named ? ", " : " ");
        add_brief(page, id);
        width += strlen(id);
    }
    if (readers->count > named) text_format(text, " and %u more", readers->count - named);
    text_add_char(text, '\n');
}

static uint32_t write_nodes(Page *page, const char *heading, Role role) {
    Ranking nodes = {0};
    for (uint32_t i = 0; i < page->plan->nodes.count; i++)
        if (node_role(page->plan, &page->shares, i) == role)
            VECTOR_PUSH(&nodes, (Ranked){i, page->shares.nodes[i].saving});
    ranking_sort(&nodes);
    uint32_t count = nodes.count, shown = listed(page, count, LISTED_NODES);
    if (count)
        text_format(page->text, "\n%s, by the monthly saving that is owed to each\n", heading);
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
    /* A long id takes a line of its own. */
    text_format(page->text, id_width ? "  %-*s  " : "  %-*s\n    ", id_width,
                text_string(&page->scratch));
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

static void write_query_list(Page *page, const char *heading, const Ranking *queries,
                             uint32_t most) {
    uint32_t shown = listed(page, queries->count, most);
    size_t id_width = 0;
    for (uint32_t i = 0; i < shown; i++)
        id_width = MAX(id_width, strlen(page->queries[queries->items[i].index].id));
    if (shown) text_format(page->text, "\n%s\n", heading);
    for (uint32_t i = 0; i < shown; i++)
        write_query(page, queries->items[i].index, id_width <= LONGEST_ID ? (int)id_width : 0);
    add_rest(page, queries->count, shown);
}

/* A few queries are listed in their order. Of many, the problems are, and those that gain most. */
static void write_queries(Page *page) {
    const Plan *plan = page->plan;
    bool all_fit = page->verbose || plan->node_of_query.count <= LISTED_QUERIES;
    Ranking planned = {0}, problems = {0};
    uint32_t estimates = 0;
    for (uint32_t i = 0; i < plan->node_of_query.count; i++) {
        if (all_fit || page->queries[i].status == QUERY_PLANNED)
            VECTOR_PUSH(&planned, (Ranked){i, page->shares.saving_of_query[i]});
        else
            VECTOR_PUSH(&problems, (Ranked){i, page->queries[i].status != QUERY_SKIPPED});
        estimates += plan->achieved.items[i].metric != METRIC_NONE;
    }
    char heading[96] = "Queries";
    if (!all_fit) {
        ranking_sort(&planned);
        ranking_sort(&problems);
        snprintf(heading, sizeof heading, "Queries that gain most (%u of all %u are estimates)",
                 estimates, planned.count);
    }
    write_query_list(page, heading, &planned, all_fit ? LISTED_QUERIES : LISTED_PROBLEMS);
    write_query_list(page, "Not planned", &problems, LISTED_PROBLEMS);
    VECTOR_FREE(&planned);
    VECTOR_FREE(&problems);
}

static void write_assumptions(Page *page) {
    const Plan *plan = page->plan;
    Ranking ranking = rank_assumptions(plan);
    uint32_t shown = listed(page, ranking.count, LISTED_ASSUMPTIONS);
    if (shown)
        text_add(page->text, "\nAssumptions, with the share of the cost that rests on each\n");
    for (uint32_t i = 0; i < shown; i++) {
        if (ranking.items[i].weight > 0)
            text_format(page->text, "  %3.0f%%  ", 100 * ranking.items[i].weight / plan->cost);
        else
            text_add(page->text, "     -  ");
        text_add_one_line(page->text,
                          plan->costs->assumptions.sentences.items[ranking.items[i].index]);
        text_add_char(page->text, '\n');
    }
    add_rest(page, ranking.count, shown);
    VECTOR_FREE(&ranking);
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

void plan_write_text(const Plan *plan, double aligned_cost, bool verbose, Text *text) {
    Page page = {
        plan, plan->memo->workload->queries.items, verbose, text, {0}, attribution_of(plan)};
    write_totals(&page);
    write_aligned_cost(&page, aligned_cost);
    uint32_t built = write_nodes(&page, "Built and kept", ROLE_KEPT);
    built += write_nodes(&page, "Computed once for several queries", ROLE_SHARED);
    built += write_nodes(&page, "Sketched at query time", ROLE_SKETCHED);
    if (!built && plan->nodes.count)
        text_add(text,
                 "\nNothing is kept or shared: running each query on raw data is cheapest.\n");
    write_queries(&page);
    write_assumptions(&page);
    if (verbose && plan->nodes.count) write_steps(&page);
    text_free(&page.scratch);
    attribution_free(&page.shares);
}

/* The plan for a person: what it costs, what it builds and for whom, and what each query gets. */
#include "plan/page.h"

#include "plan/describe.h"

#include <math.h>

typedef struct {
    const Digest *digest;
    const Workload *workload;
    bool verbose;
    Text *text;
    Text scratch;
} Page;

static void add_rest(const Page *page, uint32_t count, uint32_t shown) {
    if (shown < count)
        text_format(page->text, "  and %u more; --verbose lists all\n", count - shown);
}

static void write_files(const Page *page) {
    const Workload *workload = page->workload;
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
    double saving = page->digest->cost - aligned_cost;
    text_add(page->text, "Aligned   ");
    text_add_monthly_cost(page->text, aligned_cost);
    text_add(page->text,
             " a month if rule groups ran on multiples of their interval (--aligned), ");
    if (saving < 1e-4 * page->digest->cost) {
        text_add(page->text, "which would save nothing\n");
        return;
    }
    text_add(page->text, "which would save ");
    text_add_monthly_cost(page->text, saving);
    text_format(page->text, " (%.2g%%)\n", 100 * saving / page->digest->cost);
}

static void write_totals(Page *page) {
    const Digest *plan = page->digest;
    uint32_t counts[QUERY_SKIPPED + 1] = {0}, total = page->workload->queries.count;
    for (uint32_t i = 0; i < total; i++) counts[page->workload->queries.items[i].status]++;
    text_add_one_line(page->text, page->workload->id);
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
    if (ratio < 0.995 && !stated_or(page->workload->deployment.raw_data_retained, true))
        text_add(page->text, " (which this deployment does not keep)");
    text_add_char(page->text, '\n');
}

static uint32_t write_nodes(Page *page, const char *heading, ListKind kind) {
    const Listing *nodes = &page->digest->lists[kind];
    uint32_t shown = page_listed(nodes->total, LISTED_NODES, page->verbose);
    if (shown)
        text_format(page->text, "\n%s, by the monthly saving that is owed to each\n", heading);
    for (uint32_t i = 0; i < shown; i++) text_add(page->text, nodes->entries.items[i].text);
    add_rest(page, nodes->total, shown);
    return shown;
}

static void write_query(Page *page, Entry entry, int id_width) {
    const Query *query = &page->workload->queries.items[entry.order];
    text_clear(&page->scratch);
    text_add_one_line(&page->scratch, query->id);
    /* A long id takes a line of its own. */
    text_format(page->text, id_width ? "  %-*s  " : "  %-*s\n    ", id_width,
                text_string(&page->scratch));
    page_add_brief(page->text, query->text ? query->text : "", page->verbose);
    text_format(page->text, "\n  %*s  %s", id_width, "", entry.text);
    if (query->status != QUERY_PLANNED) {
        /* Further lines only show the spot, which goes to standard error. */
        text_format(page->text, "%s: ", query_status_name(query->status));
        text_clear(&page->scratch);
        text_add_bytes(&page->scratch, query->reason, strcspn(query->reason, "\n"));
        text_add_one_line(page->text, text_string(&page->scratch));
    }
    text_add_char(page->text, '\n');
}

static void write_query_list(Page *page, const char *heading, const Listing *queries,
                             uint32_t most) {
    const Entry *entries = queries->entries.items;
    uint32_t shown = page_listed(queries->entries.count, most, page->verbose);
    size_t id_width = 0;
    for (uint32_t i = 0; i < shown; i++)
        id_width = MAX(id_width, strlen(page->workload->queries.items[entries[i].order].id));
    if (shown) text_format(page->text, "\n%s\n", heading);
    for (uint32_t i = 0; i < shown; i++)
        write_query(page, entries[i], id_width <= LONGEST_ID ? (int)id_width : 0);
    add_rest(page, queries->total, shown);
}

/* Those that were skipped come last. */
static Listing list_problems(const Workload *workload) {
    Listing problems = {0};
    for (int skipped = 0; skipped < 2; skipped++) {
        for (uint32_t i = 0; i < workload->queries.count; i++) {
            QueryStatus status = workload->queries.items[i].status;
            if (status != QUERY_PLANNED && (status == QUERY_SKIPPED) == skipped)
                VECTOR_PUSH(&problems.entries, (Entry){0, i, ""});
        }
    }
    problems.total = problems.entries.count;
    return problems;
}

/* A few queries are listed in their order. Of many, the problems are, and those that gain most. */
static void write_queries(Page *page) {
    const Listing *listed = &page->digest->lists[LIST_QUERIES];
    if (page_lists_every_query(page->workload->queries.count, page->verbose)) {
        write_query_list(page, "Queries", listed, LISTED_QUERIES);
        return;
    }
    char heading[96];
    snprintf(heading, sizeof heading, "Queries that gain most (%u of all %u are estimates)",
             page->digest->estimates, listed->total);
    write_query_list(page, heading, listed, LISTED_PROBLEMS);
    Listing problems = list_problems(page->workload);
    write_query_list(page, "Not planned", &problems, LISTED_PROBLEMS);
    VECTOR_FREE(&problems.entries);
}

static void write_assumptions(Page *page) {
    const Listing *list = &page->digest->lists[LIST_ASSUMPTIONS];
    uint32_t shown = page_listed(list->total, LISTED_ASSUMPTIONS, page->verbose);
    if (shown)
        text_add(page->text, "\nAssumptions, with the share of the cost that rests on each\n");
    for (uint32_t i = 0; i < shown; i++) {
        Entry entry = list->entries.items[i];
        if (entry.weight > 0)
            text_format(page->text, "  %3.0f%%  ", 100 * entry.weight / page->digest->cost);
        else
            text_add(page->text, "     -  ");
        text_add_one_line(page->text, entry.text);
        text_add_char(page->text, '\n');
    }
    add_rest(page, list->total, shown);
}

void digest_write_page(const Digest *digest, const Workload *workload, double aligned_cost,
                       bool verbose, Text *text) {
    Page page = {digest, workload, verbose, text, {0}};
    write_totals(&page);
    write_aligned_cost(&page, aligned_cost);
    uint32_t built = write_nodes(&page, "Built and kept", LIST_KEPT);
    built += write_nodes(&page, "Computed once for several queries", LIST_SHARED);
    built += write_nodes(&page, "Sketched at query time", LIST_SKETCHED);
    if (!built && digest->has_nodes)
        text_add(text,
                 "\nNothing is kept or shared: running each query on raw data is cheapest.\n");
    write_queries(&page);
    write_assumptions(&page);
    text_free(&page.scratch);
}

static void write_steps(const Plan *plan, Text *text) {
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
    Digest digest = digest_of(plan);
    Attribution shares = attribution_of(plan);
    digest_add_lists(&digest, plan, &shares, verbose);
    digest_write_page(&digest, plan->memo->workload, aligned_cost, verbose, text);
    if (verbose && plan->nodes.count) write_steps(plan, text);
    attribution_free(&shares);
    digest_free(&digest);
}

/* The entries of the page: what the plan builds and for whom, and what each query gets. */
#include "plan/page.h"

#include "plan/describe.h"

typedef struct {
    const Plan *plan;
    const Attribution *shares;
    const Query *queries;
    bool verbose;
    Text line, scratch;
} Lister;

static void describe_readers(Lister *lister, const IndexVector *readers) {
    enum { NAMED_READERS = 6 };
    /* Rules and panels have long ids, so as many are named as fit. */
    uint32_t named = 0;
    for (size_t width = 0; named < MIN(readers->count, NAMED_READERS) && width < LONGEST_TEXT / 2;
         named++) {
        const char *id = lister->queries[readers->items[named]].id;
        text_add(&lister->line, named ? ", " : " ");
        page_add_brief(&lister->line, id, lister->verbose);
        width += strlen(id);
    }
    if (readers->count > named) text_format(&lister->line, " and %u more", readers->count - named);
}

/* Chains of one input differ only in their windows, so the cut goes before those. */
static void describe_result(Lister *lister, GroupId group) {
    Text *words = &lister->scratch, windows = {0};
    text_clear(words);
    describe_group(lister->plan->memo, group, words);
    describe_windows(group_operation(lister->plan->memo, group), &windows);
    words->bytes[words->length - windows.length] = '\0';
    size_t room = LONGEST_TEXT - MIN(windows.length, LONGEST_TEXT / 2);
    text_add_brief(&lister->line, text_string(words), lister->verbose ? SIZE_MAX : room);
    text_add(&lister->line, text_string(&windows));
    text_free(&windows);
}

static void describe_node(Lister *lister, uint32_t index) {
    const PlanNode *node = &lister->plan->nodes.items[index];
    const NodeShare *share = &lister->shares->nodes[index];
    Text *text = &lister->line, *scratch = &lister->scratch;
    text_clear(scratch);
    if (share->saving > 0)
        text_add_monthly_cost(scratch, share->saving);
    else
        text_add_char(scratch, '-');
    text_format(text, "  %9s  ", text_string(scratch));
    describe_result(lister, node_group(lister->plan, node));

    text_format(text, "\n  %9s ", "");
    if (node_operation(lister->plan, node)->family && node->summary.index) {
        describe_size(lister->plan->memo, node->summary, text);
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
    text_add(text, " costs ");
    text_add_monthly_cost(text, node->cost);
    text_add(text, ", read by");
    describe_readers(lister, &share->readers);
    text_add_char(text, '\n');
}

static void describe_guarantee(Lister *lister, uint32_t query) {
    const Memo *memo = lister->plan->memo;
    const Target *target = &lister->queries[query].target;
    Accuracy achieved = lister->plan->achieved.items[query];
    Text *text = &lister->line;
    if (!memo->enforces_targets || !achieved.metric) {
        text_add(text, memo->enforces_targets ? "exact" : "accuracy not checked");
        return;
    }
    text_format(text, "%s error at most %.3g (target %.3g), ", metric_name(achieved.metric),
                achieved.error, target->error);
    double failure = accuracy_failure(memo, achieved, target, memo->roots.items[query]);
    if (failure == 0)
        text_add(text, "always");
    else if (target->any_failure_probability)
        text_format(text, "each value failing with probability at most %.3g",
                    achieved.failure_per_value);
    else
        text_format(text, "failing with probability at most %.3g (target %.3g)", failure,
                    target->failure_probability);
}

static void describe_query(Lister *lister, uint32_t query) {
    if (lister->queries[query].status != QUERY_PLANNED) return;
    describe_guarantee(lister, query);
    StatedNumber limit_ms = lister->queries[query].max_latency_ms;
    if (!limit_ms.stated) return;
    text_add(&lister->line, "; latency ");
    text_add_latency(&lister->line, lister->plan->latency_ms.items[query]);
    text_format(&lister->line, " (limit %.12g ms)", limit_ms.value);
}

/* Frees the ranking. */
static void list_heaviest(Lister *lister, Digest *digest, ListKind kind, Ranking *ranking) {
    bool of_queries = kind == LIST_QUERIES;
    Listing *list = &digest->lists[kind];
    list->total = ranking->count;
    ranking_sort(ranking);
    uint32_t shown =
        page_listed(ranking->count, of_queries ? LISTED_QUERIES : LISTED_NODES, lister->verbose);
    for (uint32_t i = 0; i < shown; i++) {
        Ranked ranked = ranking->items[i];
        text_clear(&lister->line);
        (of_queries ? describe_query : describe_node)(lister, ranked.index);
        VECTOR_PUSH(&list->entries,
                    (Entry){ranked.weight,
                            of_queries ? plan_portion(lister->plan, ranked.index).number : i,
                            arena_string(&digest->arena, text_string(&lister->line))});
    }
    VECTOR_FREE(ranking);
}

void digest_add_lists(Digest *digest, const Plan *plan, const Attribution *shares, bool verbose) {
    static const ListKind list_of_role[] = {
        [ROLE_KEPT] = LIST_KEPT, [ROLE_SHARED] = LIST_SHARED, [ROLE_SKETCHED] = LIST_SKETCHED};
    Lister lister = {plan, shares, plan->memo->workload->queries.items, .verbose = verbose};
    Ranking rankings[LIST_COUNT] = {0};
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        Role role = node_role(plan, shares, i);
        if (role != ROLE_PLAIN)
            VECTOR_PUSH(&rankings[list_of_role[role]], (Ranked){i, shares->nodes[i].saving});
    }
    bool in_order = page_lists_every_query(plan->node_of_query.count, verbose) && !plan->portions;
    for (uint32_t i = 0; i < plan->node_of_query.count; i++) {
        if (plan_portion(plan, i).is_supply) continue;
        if (in_order || lister.queries[i].status == QUERY_PLANNED)
            VECTOR_PUSH(&rankings[LIST_QUERIES],
                        (Ranked){i, in_order ? 0 : shares->saving_of_query[i]});
        digest->estimates += plan->achieved.items[i].metric != METRIC_NONE;
    }
    for (ListKind kind = LIST_KEPT; kind < LIST_COUNT; kind++)
        list_heaviest(&lister, digest, kind, &rankings[kind]);
    text_free(&lister.line);
    text_free(&lister.scratch);
}

#include "report/route.h"

#include "plan/describe.h"
#include "rules/rules.h"

static void visit(const Plan *plan, uint32_t index, Map *seen, IndexVector *nodes) {
    uint32_t fresh = seen->count;
    if (map_intern(seen, map_key(index, 0, 0, 0), fresh) != fresh) return;
    const PlanNode *node = &plan->nodes.items[index];
    for (uint32_t i = 0; i < node_input_count(plan, node); i++)
        visit(plan, node->inputs[i], seen, nodes);
    VECTOR_PUSH(nodes, index);
}

void routes_nodes(const Plan *plan, const uint32_t *queries, uint32_t count, IndexVector *nodes) {
    nodes->count = 0;
    Map seen = {0};
    for (uint32_t i = 0; i < count; i++)
        if (plan->node_of_query.items[queries[i]] != NO_INDEX)
            visit(plan, plan->node_of_query.items[queries[i]], &seen, nodes);
    map_free(&seen);
}

static bool is_from_rule(const Memo *memo, CandidateId candidate, const char *rule) {
    return strcmp(rule_name(memo->candidates.rule[candidate.index]), rule) == 0;
}

/* A rule also adds the groups that it reads, and their first candidates only define them. */
bool candidate_is_reuse(const Memo *memo, CandidateId candidate) {
    GroupId group = memo->candidates.group[candidate.index];
    OperatorKind kind = candidate_operation(memo, candidate)->kind;
    return kind != OPERATOR_SUMMARY_BUILD &&
           !SAME_ID(candidate, memo->groups.first_candidate[group.index]) &&
           (is_from_rule(memo, candidate, "rollup") ||
            is_from_rule(memo, candidate, "top-k-reuse"));
}

bool candidate_is_rollup(const Memo *memo, CandidateId candidate) {
    return candidate_is_reuse(memo, candidate) && is_from_rule(memo, candidate, "rollup");
}

static void add_state_phrase(const Plan *plan, const PlanNode *node, Text *text) {
    const Operation *operation = node_operation(plan, node);
    text_add(text, family_of(operation->family)->name);
    describe_size(plan->memo, node->summary, text);
    if (operation->kind == OPERATOR_SUMMARY_BUILD) {
        text_add(text, alternative_is_at_ingestion(node->alternative) ? " at ingestion"
                                                                      : " at query time");
        if (is_from_rule(plan->memo, node->candidate, "fused-totals"))
            text_add(text, " straight from rows");
        return;
    }
    if (chain_is_running(operation)) {
        text_add(text, " in running totals over ");
        text_add_duration(text, operation->range_ms);
        return;
    }
    text_add(text, " in ");
    text_add_duration(text, operation->step_ms);
    text_add(text, alternative_is_at_ingestion(node->alternative) ? " windows at ingestion"
                   : alternative_is_kept(node->alternative)       ? " windows kept as they close"
                                                                  : " windows at query time");
}

static void add_reuse_phrase(const Plan *plan, const PlanNode *node, Text *text) {
    const Memo *memo = plan->memo;
    if (!candidate_is_rollup(memo, node->candidate)) {
        text_add(text, "cut from a larger ranking");
        return;
    }
    const PlanNode *finer = &plan->nodes.items[node->inputs[0]];
    if (group_operation(memo, node_group(plan, finer))->kind == OPERATOR_FILTER)
        finer = &plan->nodes.items[finer->inputs[0]];
    text_add(text, group_family(memo, node_group(plan, node)) ? "states rolled up from "
                                                              : "rolled up from ");
    TermId keys = group_operation(memo, node_group(plan, finer))->keys;
    text_add_char(text, '(');
    for (uint32_t i = 0; i < term_count(&memo->ir, keys); i++) {
        const char *name = term_text(&memo->ir, term_child(&memo->ir, keys, i));
        bool named = term_of(&memo->ir, term_child(&memo->ir, keys, i))->kind == TERM_COLUMN;
        text_format(text, "%s%s", i ? ", " : "", named ? name : "an expression");
    }
    text_add_char(text, ')');
}

static bool reads_wider_input(const Plan *plan, const PlanNode *node) {
    if (!node_input_count(plan, node) || alternative_is_at_ingestion(node->alternative))
        return false;
    const PlanNode *input = &plan->nodes.items[node->inputs[0]];
    Place wanted = place_of_inputs(plan->contexts, node_operation(plan, node), node->place);
    return !alternative_is_kept(input->alternative) && compare_places(&input->place, &wanted) != 0;
}

static void add_phrase(const Plan *plan, const PlanNode *node, Text *text) {
    OperatorKind kind = node_operation(plan, node)->kind;
    if (kind == OPERATOR_SCAN && !alternative_is_at_ingestion(node->alternative))
        text_add(text, "raw data");
    else if (kind == OPERATOR_SUMMARY_BUILD || kind == OPERATOR_WINDOW_CHAIN)
        add_state_phrase(plan, node, text);
    else if (kind == OPERATOR_STEPS && alternative_is_at_ingestion(node->alternative))
        text_add(text, "subquery steps evaluated at ingestion");
    else if (candidate_is_reuse(plan->memo, node->candidate))
        add_reuse_phrase(plan, node, text);
    else if (reads_wider_input(plan, node)) {
        text_add(text, "within a read of the last ");
        text_add_duration(text, plan->nodes.items[node->inputs[0]].place.window.oldest_ms);
    }
    if (kind == OPERATOR_WINDOW_CHAIN || !alternative_is_kept(node->alternative)) return;
    const Operation *kept = group_operation(plan->memo, node_group(plan, node));
    text_format(text, "%s%s kept every ", text->length ? ", " : "",
                kept->family                        ? "states"
                : *function_name(kept->function)    ? function_name(kept->function)
                : kept->kind == OPERATOR_TIME_RANGE ? "rows"
                                                    : "result");
    text_add_duration(text, node->period_ms);
}

const char *describe_route(const Plan *plan, uint32_t node, Arena *arena) {
    IndexVector nodes = {0};
    Map seen = {0};
    visit(plan, node, &seen, &nodes);
    map_free(&seen);
    Text phrase = {0}, all = {0};
    Map said = {0};
    for (uint32_t i = 0; i < nodes.count; i++) {
        text_clear(&phrase);
        add_phrase(plan, &plan->nodes.items[nodes.items[i]], &phrase);
        uint32_t fresh = said.count;
        if (phrase.length && map_intern(&said, hash_string(text_string(&phrase)), fresh) == fresh)
            text_format(&all, "%s%s", fresh ? ", " : "", text_string(&phrase));
    }
    const char *route = arena_string(arena, said.count ? text_string(&all) : "no data");
    map_free(&said);
    text_free(&phrase);
    text_free(&all);
    VECTOR_FREE(&nodes);
    return route;
}

void describe_step(const Plan *plan, const PlanNode *node, Text *text) {
    const Operation *operation = node_operation(plan, node);
    if (operation->kind == OPERATOR_SCAN)
        text_add(text, alternative_is_at_ingestion(node->alternative) ? "arriving " : "raw ");
    describe_candidate(plan->memo, node->candidate, text);
    if (node->summary.index &&
        (operation->kind == OPERATOR_SUMMARY_BUILD || operation->kind == OPERATOR_WINDOW_CHAIN)) {
        text_add_char(text, ',');
        describe_size(plan->memo, node->summary, text);
    }
}

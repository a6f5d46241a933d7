#include "report/export/scope.h"

#include "frontend/promql/promql.h"
#include "rules/rules.h"

#include <math.h>

bool group_can_serve_others(const Setting *setting, uint32_t group) {
    int64_t interval = group_schedule(setting->rules, group)->interval_ms;
    /* A sample must stay within the look-back until the next is written, even if that is late. */
    return interval <= setting->max_staleness_ms && 2 * interval <= LOOKBACK_MS;
}

bool rollup_of(const ExportScope *scope, CandidateId candidate, Rollup *rollup) {
    const Memo *memo = &scope->memo;
    GroupId group = memo->candidates.group[candidate.index];
    const Behaviour *behaviour = &scope->behaviours[group.index];
    if (behaviour->is_tied || SAME_ID(candidate, memo->groups.first_candidate[group.index]) ||
        memo->candidates.input_count[candidate.index] != 1)
        return false;
    const Operation *operation = candidate_operation(memo, candidate);
    GroupId input = candidate_input(memo, candidate, 0);
    *rollup = (Rollup){input, group, operation->predicate, false};
    if (operation->kind == OPERATOR_FILTER) return true;

    *rollup = (Rollup){input, input, EMPTY_LIST, true};
    const Operation *below = group_operation(memo, input);
    if (is_label_filter(&memo->ir, below))
        *rollup = (Rollup){group_input(memo, input, 0), input, below->predicate, true};
    /* A ranking of a ranking may break ties otherwise. */
    return operation->kind == OPERATOR_AGGREGATE && behaviour->takes_stand_ins;
}

static void add_rules(ExportScope *scope, uint32_t number) {
    const RuleSet *rules = scope->setting->rules;
    Arena scratch = {0};
    for (uint32_t i = 0; i < rules->groups.items[number].rules.count; i++, arena_reset(&scratch)) {
        ScopeRule rule = {{number, i}, NO_ID(GroupId), NO_INDEX};
        const Query *query = query_at(rules, rule.place);
        /* Without a request, a subquery's step is printed only if it was written. */
        PromqlError unused;
        Node *tree =
            query->status == QUERY_PLANNED
                ? promql_lower(&scope->memo.ir, &scratch, query->text, (PromqlRequest){0}, &unused)
                : NULL;
        if (tree) rule.root = memo_add_tree(&scope->memo, tree);
        VECTOR_PUSH(&scope->rules, rule);
    }
    arena_free(&scratch);
}

/* What is known of a recorded metric comes from rules that may be in other groups. */
static void take_facts(Memo *memo, const Costs *whole) {
    for (uint32_t i = 0; i < memo->sources.count; i++) {
        Source *source = &memo->sources.items[i];
        uint32_t known =
            source_of_metric(whole->memo, symbol_text(&memo->ir.symbols, source->name));
        CHECK(known != NO_INDEX);
        SourceEstimate estimate = whole->sources[known];
        source->facts = whole->memo->sources.items[known].facts;
        source->facts.stated.series_count = estimate.series;
        source->facts.stated.sample_interval_ms =
            (int64_t)fmax(fmin(1000 * estimate.series / estimate.rows_per_second, 1e15), 1);
    }
}

/* The first `written` groups are the rules' own. */
static void keep_ties(ExportScope *scope, uint32_t written) {
    const Ties *ties = scope->setting->ties;
    for (uint32_t i = 0; i < scope->rules.count; i++) {
        ScopeRule rule = scope->rules.items[i];
        if (HAS_ID(rule.root) &&
            ties->is_weighed[rule_at(scope->setting->rules, rule.place)->query])
            scope->behaviours[rule.root.index].is_tied = true;
    }
    ties_keep(ties, &scope->memo, written, scope->behaviours);
}

static void choose(ExportScope *scope, uint32_t written) {
    scope->behaviours = find_behaviours(&scope->memo, scope->setting->rules);
    keep_ties(scope, written);
    choice_graph_init(&scope->graph);
    list_choices(scope);
    if (scope->graph.required.count) {
        Selection selection =
            search_finish(search_begin(&scope->graph, &scope->setting->options->search));
        rewrite_rules(scope, selection.way_of_result);
        free(selection.way_of_result);
    }
    choice_graph_free(&scope->graph);
    VECTOR_FREE(&scope->moves);
    VECTOR_FREE(&scope->recordings);
    free(scope->behaviours);
}

Changes plan_scope(const Setting *setting, const uint32_t *groups, uint32_t count) {
    ExportScope scope = {.setting = setting};
    Workload workload = {.deployment = setting->rules->workload->deployment};
    memo_init(&scope.memo, &workload, true);
    for (uint32_t i = 0; i < count; i++) add_rules(&scope, groups[i]);
    /* To the memo's rules they all run at the same moments. Who may read whom is settled later. */
    for (uint32_t i = 0; i < scope.rules.count; i++) {
        VECTOR_PUSH(&workload.queries,
                    (Query){.schedule = *group_schedule(setting->rules, *groups)});
        VECTOR_PUSH(&scope.memo.roots, scope.rules.items[i].root);
    }
    take_facts(&scope.memo, setting->costs);
    uint32_t written = scope.memo.groups.count;
    const PlanOptions *options = setting->options;
    rules_reuse(&scope.memo, (RuleOptions){.disabled = options->disabled_rules,
                                           .original_only = options->original_rules});

    scope.prices = prices_estimate(&scope.memo, setting->costs->model);
    for (uint32_t i = 0; i < scope.rules.count; i++) {
        ScopeRule *rule = &scope.rules.items[i];
        if (!HAS_ID(rule->root)) continue;
        scope.changes.cost_before +=
            scope.prices.as_written[rule->root.index] * evaluations_per_second(&scope, rule->place);
        /* Thanos, Mimir and vmalert need not read back just what they wrote, nor at once. */
        if (setting->rules->groups.items[rule->place.group].foreign_key)
            rule->root = NO_ID(GroupId);
    }
    choose(&scope, written);
    prices_free(&scope.prices);
    VECTOR_FREE(&scope.rules);
    memo_free(&scope.memo);
    VECTOR_FREE(&workload.queries);
    return scope.changes;
}

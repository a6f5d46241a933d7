/* fused-top-k: rank sums or counts in one heap sketch, with no state for each item.
 *   before: Aggregate[topk](Aggregate[sum or count, by item](x))
 *   after:  SummaryEstimate[topk](SummaryAgg[heap sketch, keyed by item](x))
 * The ranking's own keys must be found in x with the values that they have in the sums. */
#include "rules/rule.h"

#include "frontend/sql/names.h"
#include "memo/value_bound.h"

/* A heap never hears of a group whose values are all NULL, but SQL ranks that group too. */
static bool may_be_null(const Memo *memo, GroupId rows, TermId value) {
    const Ir *ir = &memo->ir;
    const Term *term = term_of(ir, value);
    if (term->kind == TERM_COLUMN) {
        const TableColumn *column = declared_column(memo, rows, value);
        return !column || column->nullable;
    }
    uint32_t nullable = 0;
    for (uint32_t i = 0; i < term->child_count; i++)
        nullable += may_be_null(memo, rows, term_child(ir, value, i));
    if (term_is_total(ir, value, SQL_COALESCE)) return nullable == term->child_count;
    bool is_arithmetic = term->function == FUNCTION_ABS ||
                         (term->function >= FUNCTION_NEGATE && term->function <= FUNCTION_DIVIDE);
    return nullable || term->kind == TERM_INPUT || (term->kind == TERM_CALL && !is_arithmetic);
}

static bool can_fuse(Memo *memo, const Operation *ranking, const Operation *totals) {
    if (totals->kind != OPERATOR_AGGREGATE ||
        (totals->function != FUNCTION_SUM && totals->function != FUNCTION_COUNT) ||
        ranking->grouping != GROUPING_BY)
        return false;
    Ir *ir = &memo->ir;
    if (totals->grouping == GROUPING_BY) return set_is_subset(ir, ranking->keys, totals->keys);
    return SAME_ID(set_difference(ir, ranking->keys, totals->keys), ranking->keys) &&
           !has_metric_name(ir, ranking->keys);
}

void add_fused_top_k(const RuleRun *run) {
    Memo *memo = run->memo;
    FOR_EACH_ID (GroupId, group, run->group_count) {
        const Operation *ranking = group_operation(memo, group);
        if (ranking->function != FUNCTION_TOPK || !run->approximate[group.index] ||
            !is_summarisable(memo, group))
            continue;
        GroupId ranked = group_input(memo, group, 0);
        const Operation *totals = group_operation(memo, ranked);
        if (!can_fuse(memo, ranking, totals) || !may_be_rewritten(memo, ranked) ||
            may_be_null(memo, group_input(memo, ranked, 0), totals->value))
            continue;

        Operation top = *ranking, build = operation_grouped_like(ranking, OPERATOR_SUMMARY_BUILD);
        build.function = totals->function == FUNCTION_COUNT ? FUNCTION_COUNT : FUNCTION_NONE;
        build.item_grouping = totals->grouping;
        build.extra_keys = totals->keys;
        build.value = totals->value;
        for (build.family = 1; family_of(build.family); build.family++) {
            if (!family_answer(family_of(build.family), FUNCTION_TOPK)) continue;
            GroupId state = add_state(run, build, group_input(memo, ranked, 0));
            add_readout(run, group, &top, &state, 1);
        }
    }
}

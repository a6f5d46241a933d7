/* wider-rollups: the rollups that `rollup` leaves alone.
 *   sum without (pod, zone) (m)     from  sum without (pod) (m), as is sum by (job) (m)
 *   sum(m{code=~"5.."})             from  sum by (code) (m)
 *   median(x) WHERE city = 'NYC'    from  median(x) GROUP BY city
 * The last holds for aggregates that do not combine, too, since the filter leaves each of the
 * reader's groups one row. */
#include "rules/rollup.h"

/* It gives each group one value, which depends on that group's rows alone. */
static bool has_value_per_group(const Memo *memo, GroupId group) {
    Function function = group_operation(memo, group)->function;
    return is_summarisable(memo, group) && function != FUNCTION_TOPK &&
           function != FUNCTION_BOTTOMK && function != FUNCTION_COUNT_VALUES &&
           !(function == FUNCTION_GROUP && group_is_relational(memo, group));
}

static bool aggregates_across(Memo *memo, GroupId group, Kinship *kinship) {
    Grouping grouping = group_operation(memo, group)->grouping;
    if ((grouping != GROUPING_BY && grouping != GROUPING_WITHOUT) ||
        !(combines(memo, group) || has_value_per_group(memo, group)) ||
        !may_be_rewritten(memo, group))
        return false;
    *kinship = aggregate_kinship(memo, group);
    return true;
}

static bool pins(const Ir *ir, TermId selection, TermId label) {
    for (uint32_t i = 0; i < term_count(ir, selection); i++) {
        TermId test = term_child(ir, selection, i);
        if (test_is_equality(ir, test) && SAME_ID(test_label(ir, test), label)) return true;
    }
    return false;
}

/* Whether the reader's selection pins every label by which only the finer group tells rows apart.
 */
static bool leaves_one_row(Memo *memo, Member coarse, GroupId fine) {
    const Operation *wanted = group_operation(memo, coarse.group),
                    *had = group_operation(memo, fine);
    if (wanted->grouping != had->grouping) return false;
    TermId further = wanted->grouping == GROUPING_BY
                         ? set_difference(&memo->ir, had->keys, wanted->keys)
                         : set_difference(&memo->ir, wanted->keys, had->keys);
    for (uint32_t i = 0; i < term_count(&memo->ir, further); i++)
        if (!pins(&memo->ir, coarse.selection, term_child(&memo->ir, further, i))) return false;
    return true;
}

/* SQL gives a row even for no rows, and the reader's aggregate must leave the same in it. In
 * ClickHouse that is NaN for most aggregates, but 0 for a maximum. */
static bool differs_over_no_rows(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    if (!group_is_relational(memo, group) || !SAME_ID(operation->keys, EMPTY_LIST) ||
        combines(memo, group) || operation->function == FUNCTION_DISTINCT)
        return false;
    if (operation->function == FUNCTION_ENTROPY || operation->function == FUNCTION_L2) return true;
    while (memo->candidates.input_count[memo->groups.first_candidate[group.index].index])
        group = group_input(memo, group, 0);
    return group_operation(memo, group)->kind != OPERATOR_SCAN ||
           group_operation(memo, group)->flags & FLAG_CLICKHOUSE;
}

static void roll_up_cluster(const RuleRun *run, const Member *members, uint32_t count) {
    Memo *memo = run->memo;
    SummaryList sizes = listed_summaries(memo, memo->groups.family[members[0].group.index]);
    SelectionIndex index = selection_index_new(&memo->ir, members, count, MOST_COMPARED);
    for (const Member *coarse = members; coarse < members + count; coarse++) {
        if (differs_over_no_rows(memo, coarse->group)) continue;
        const IndexVector *found = selection_index_find(&index, coarse->selection);
        for (uint32_t i = 0; i < found->count; i++) {
            Member fine = members[found->items[i]];
            if (can_roll_up(memo, *coarse, fine) && has_room(run, coarse->group) &&
                (combines(memo, fine.group) || leaves_one_row(memo, *coarse, fine.group)))
                add_rollup(run, *coarse, fine, &sizes);
        }
    }
    selection_index_free(&index);
    VECTOR_FREE(&sizes);
}

void add_wider_rollups(const RuleRun *run) {
    apply_to_contemporaries(run, aggregates_across, roll_up_cluster);
}

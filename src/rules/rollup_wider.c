/* wider-rollups: the rollups that `rollup` leaves alone.
 *   sum without (pod, zone) (m)     from  sum without (pod) (m), as is sum by (job) (m)
 *   sum(m{code=~"5.."})             from  sum by (code) (m)
 *   median(x) WHERE city = 'NYC'    from  median(x) GROUP BY city
 * The last holds for aggregates that do not combine, too, since the filter leaves each of the
 * reader's groups one row. A SQL aggregate with several measures is rolled up as a whole. */
#include "rules/rollup.h"

#include "frontend/sql/names.h"

static bool for_every_measure(const Memo *memo, GroupId group, bool (*holds)(Function)) {
    const Ir *ir = &memo->ir;
    const Operation *operation = group_operation(memo, group);
    if (operation->kind != OPERATOR_MEASURES) return holds(operation->function);
    for (uint32_t i = 0; i < term_count(ir, operation->arguments); i++)
        if (!holds(term_of(ir, term_child(ir, operation->arguments, i))->function)) return false;
    return true;
}

/* It gives each group one value, which depends on that group's rows alone. */
static bool has_value_per_group(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    return operation->kind == OPERATOR_MEASURES ||
           (is_summarisable(memo, group) && aggregate_has_one_value(operation->function));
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

/* Whether the reader's selection pins every label that only the finer group keeps. */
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

static bool takes_any_rows(Function function) {
    return function_combines(function) || function == FUNCTION_GROUP;
}

/* Another's value may be of a type that has no maximum. */
static bool is_known(Function function) { return !function_is_named(function); }

static bool gives_same_values(Memo *memo, Member coarse, GroupId fine) {
    if (combines(memo, fine) || groups_alike(memo, coarse.group, fine) ||
        for_every_measure(memo, fine, takes_any_rows))
        return true;
    return for_every_measure(memo, fine, is_known) && leaves_one_row(memo, coarse, fine);
}

static bool keeps_empty_value_in_clickhouse(Function function) {
    return function_combines(function) || function == FUNCTION_DISTINCT;
}

static bool keeps_empty_value(Function function) {
    return function != FUNCTION_ENTROPY && function != FUNCTION_L2;
}

static bool may_be_clickhouse(const Memo *memo, GroupId group) {
    while (memo->candidates.input_count[memo->groups.first_candidate[group.index].index])
        group = group_input(memo, group, 0);
    const Operation *leaf = group_operation(memo, group);
    return leaf->kind != OPERATOR_SCAN || leaf->flags & FLAG_CLICKHOUSE;
}

/* SQL gives a row even for no rows, and the reader's aggregate must leave the same in it. In
 * ClickHouse that is NaN for most aggregates, but 0 for a maximum. */
static bool differs_over_no_rows(const Memo *memo, GroupId group) {
    if (!group_is_relational(memo, group) || combines(memo, group) ||
        !SAME_ID(group_operation(memo, group)->keys, EMPTY_LIST))
        return false;
    return !for_every_measure(memo, group,
                              may_be_clickhouse(memo, group) ? keeps_empty_value_in_clickhouse
                                                             : keeps_empty_value);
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
                gives_same_values(memo, *coarse, fine.group))
                add_rollup(run, *coarse, fine, &sizes);
        }
    }
    selection_index_free(&index);
    VECTOR_FREE(&sizes);
}

void add_wider_rollups(const RuleRun *run) {
    apply_to_contemporaries(run, aggregates_across, roll_up_cluster);
}

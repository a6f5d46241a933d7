/* shared-selections: what is done to each series is done once, for the wider of two selections.
 *   before: rate(m{code=~"5.."}[5m]), beside rate(m[5m])
 *   after:  Filter[code=~"5.."](rate(m[5m]))
 * The same goes for the rows of a range, an instant selector or a whole table. Selections that
 * overlap also get one that covers them, which no query need have asked for. */
#include "rules/selections.h"

static bool selects_series(Memo *memo, GroupId group, Kinship *kinship) {
    const Operation *operation = group_operation(memo, group);
    bool per_series =
        operation->kind == OPERATOR_TIME_RANGE ||
        (operation->kind == OPERATOR_AGGREGATE && operation->grouping == GROUPING_SERIES) ||
        (operation->kind == OPERATOR_SCAN && operation->flags & FLAG_ALL_ROWS);
    if (!per_series || !may_be_rewritten(memo, group)) return false;
    kinship->coverage = coverage_of(memo, group, LIFT_PATTERNS);
    return true;
}

/* Only a strictly wider selection is read, so that no two read each other. */
static void filter_if_wider(const RuleRun *run, Member narrow, Member wide) {
    Ir *ir = &run->memo->ir;
    if (!selection_implies(ir, narrow.selection, wide.selection) ||
        selection_implies(ir, wide.selection, narrow.selection) || !has_room(run, narrow.group))
        return;
    Operation filter = {.kind = OPERATOR_FILTER,
                        .predicate = set_difference(ir, narrow.selection, wide.selection)};
    add_new_candidates(run, narrow.group, expression_over(run->memo, filter, wide.group), NULL);
}

static void read_one_that_covers(const RuleRun *run, const Member *members, uint32_t count) {
    Member all = {.selection = selection_of_all(&run->memo->ir, members, count)};
    all.group = add_reselected(run, members[0].group, members[0].selection, all.selection);
    for (uint32_t i = 0; i < count; i++) filter_if_wider(run, members[i], all);
}

static void share_in_cluster(const RuleRun *run, const Member *members, uint32_t count) {
    apply_to_overlapping(run, members, count, read_one_that_covers);
    SelectionIndex index = selection_index_new(&run->memo->ir, members, count, MOST_COMPARED);
    for (uint32_t i = 0; i < count; i++) {
        const IndexVector *found = selection_index_find(&index, members[i].selection);
        for (uint32_t j = 0; j < found->count; j++)
            filter_if_wider(run, members[i], members[found->items[j]]);
    }
    selection_index_free(&index);
}

void add_shared_selections(const RuleRun *run) {
    apply_to_contemporaries(run, selects_series, share_in_cluster);
}

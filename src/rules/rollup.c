/* rollup: a coarse aggregate reads a finer one of the same definition.
 *   before: sum by (job) (rate(m{env="a"}[5m])), beside sum by (env, job) (rate(m[5m]))
 *   after:  sum by (job) (Filter[env="a"](sum by (env, job) (rate(m[5m]))))
 * States merge, and finished sums, counts, minima and maxima aggregate again. The filter may test
 * only the finer group's keys, since its rows have lost every other label. Each cluster also gets
 * its finest common group, which no query need have asked for. */
#include "rules/rollup.h"

#include "frontend/sql/names.h"

bool combines(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    const Family *family = group_family(memo, group);
    if (operation->kind == OPERATOR_SUMMARY_BUILD)
        return !family->one_series_only && !family->shared_by_groups;
    return operation->kind == OPERATOR_AGGREGATE &&
           (operation->function == FUNCTION_SUM || operation->function == FUNCTION_COUNT ||
            operation->function == FUNCTION_MIN || operation->function == FUNCTION_MAX);
}

static Hash hash_of_failing(const Ir *ir, TermId keys) {
    Hash hash = {0};
    for (uint32_t i = 0; i < term_count(ir, keys); i++) {
        const Term *key = term_of(ir, term_child(ir, keys, i));
        if (key->traits & TERM_CAN_FAIL) hash = hash_combine(hash, key->hash);
    }
    return hash;
}

Coverage aggregate_coverage(Memo *memo, GroupId group, Lifting lifting) {
    GroupId input = group_input(memo, group, 0);
    Coverage coverage = coverage_of(memo, input, lifting);
    const Operation *operation = group_operation(memo, group);
    /* A term that can fail must be run neither on more rows nor for other queries. */
    if (operation_term_traits(&memo->ir, operation) & TERM_CAN_FAIL)
        coverage = (Coverage){hash_combine(memo->groups.hash[input.index],
                                           hash_of_failing(&memo->ir, operation->keys)),
                              EMPTY_LIST};
    coverage.definition =
        HASH_WORDS(HASH_PARTS(coverage.definition), operation->kind, operation->function,
                   operation->family, operation->item_grouping, operation->extra_keys.index,
                   operation->arguments.index, operation->value.index);
    return coverage;
}

Kinship aggregate_kinship(Memo *memo, GroupId group) {
    const Operation *input = group_operation(memo, group_input(memo, group, 0));
    bool from_chain = group_family(memo, group) && input->range_ms && !(input->flags & FLAG_LATEST);
    return (Kinship){aggregate_coverage(memo, group, LIFT_PATTERNS), from_chain};
}

TermId keys_of_all(Memo *memo, const Member *members, uint32_t count, TermId selection) {
    Ir *ir = &memo->ir;
    VECTOR(TermId) keys = {0};
    for (const Member *member = members; member < members + count; member++) {
        TermId own = group_operation(memo, member->group)->keys;
        for (uint32_t i = 0; i < term_count(ir, own); i++)
            VECTOR_PUSH(&keys, term_child(ir, own, i));
        for (uint32_t i = 0; i < term_count(ir, member->selection); i++)
            if (!set_contains(ir, selection, term_child(ir, member->selection, i)))
                VECTOR_PUSH(&keys, test_label(ir, term_child(ir, member->selection, i)));
    }
    TermId all = keys.count ? ir_set(ir, keys.items, keys.count) : EMPTY_LIST;
    VECTOR_FREE(&keys);
    return all;
}

static bool keeps_label(const Ir *ir, const Operation *aggregate, TermId label) {
    if (aggregate->grouping == GROUPING_BY) return set_contains(ir, aggregate->keys, label);
    return !set_contains(ir, aggregate->keys, label) &&
           strcmp(term_text(ir, label), METRIC_NAME_LABEL) != 0;
}

static bool keeps_labels_of(const Ir *ir, const Operation *fine, const Operation *coarse) {
    if (coarse->grouping == GROUPING_WITHOUT)
        return fine->grouping == GROUPING_WITHOUT && set_is_subset(ir, fine->keys, coarse->keys);
    for (uint32_t i = 0; i < term_count(ir, coarse->keys); i++)
        if (!keeps_label(ir, fine, term_child(ir, coarse->keys, i))) return false;
    return true;
}

static bool group_alike(const Operation *one, const Operation *other) {
    return one->grouping == other->grouping && SAME_ID(one->keys, other->keys);
}

bool can_roll_up(const Memo *memo, Member coarse, Member fine) {
    const Ir *ir = &memo->ir;
    const Operation *wanted = group_operation(memo, coarse.group),
                    *had = group_operation(memo, fine.group);
    if (!keeps_labels_of(ir, had, wanted) ||
        !selection_implies(ir, coarse.selection, fine.selection))
        return false;
    /* Only strictly finer or wider groups are read, so that no two read each other. */
    if (group_alike(wanted, had) && selection_implies(ir, fine.selection, coarse.selection))
        return false;
    for (uint32_t i = 0; i < term_count(ir, coarse.selection); i++) {
        TermId test = term_child(ir, coarse.selection, i);
        if (!set_contains(ir, fine.selection, test) && !keeps_label(ir, had, test_label(ir, test)))
            return false;
    }
    return true;
}

/* Over no rows SQL counts 0, but sums to NULL. Merged states do give 0. */
static bool counts_all_rows(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    return group_is_relational(memo, group) && operation->kind == OPERATOR_AGGREGATE &&
           (operation->function == FUNCTION_COUNT || operation->function == FUNCTION_DISTINCT) &&
           SAME_ID(operation->keys, EMPTY_LIST);
}

static Operation zero_for_null(Ir *ir) {
    TermId count = ir_input(ir, 0), choices[] = {count, ir_number(ir, 0)};
    TermId value =
        ir_named_call(ir, FUNCTION_NAMED_TOTAL,
                      symbol_intern(&ir->symbols, SQL_COALESCE, strlen(SQL_COALESCE)), choices, 2);
    return (Operation){.kind = OPERATOR_SELECT,
                       .extra_keys = ir_list(ir, &count, 1),
                       .arguments = ir_list(ir, &value, 1)};
}

void add_rollup(const RuleRun *run, Member coarse, Member fine, const SummaryList *sizes) {
    Memo *memo = run->memo;
    GroupId input = fine.group;
    Operation filter = {.kind = OPERATOR_FILTER,
                        .predicate = set_difference(&memo->ir, coarse.selection, fine.selection)};
    if (!SAME_ID(filter.predicate, EMPTY_LIST)) {
        Expression filtered = expression_over(memo, filter, input);
        if (group_alike(group_operation(memo, coarse.group), group_operation(memo, fine.group))) {
            add_new_candidates(run, coarse.group, filtered, sizes);
            return;
        }
        input = memo_add_group(memo, filtered, sizes, run->rule);
    }
    Operation combine = *group_operation(memo, coarse.group);
    if (combine.kind == OPERATOR_SUMMARY_BUILD) {
        combine = merge_into(&combine);
    } else {
        if (combine.function == FUNCTION_COUNT) combine.function = FUNCTION_SUM;
        /* Any other aggregate is read only where each group has one row, which this passes on. */
        if (!combines(memo, coarse.group)) {
            combine.function = FUNCTION_MAX;
            combine.arguments = EMPTY_LIST;
        }
        if (group_is_relational(memo, input)) combine.value = ir_input(&memo->ir, 0);
    }
    Expression combined = expression_over(memo, combine, input);
    if (counts_all_rows(memo, coarse.group))
        combined = expression_over(memo, zero_for_null(&memo->ir),
                                   memo_add_group(memo, combined, NULL, run->rule));
    add_new_candidates(run, coarse.group, combined, sizes);
}

typedef VECTOR(Member) MemberList;

/* It is built over the rows of a member that selects all that the others do, if there is one. */
static void add_finest_common_group(const RuleRun *run, MemberList *list,
                                    const SummaryList *sizes) {
    Memo *memo = run->memo;
    const Ir *ir = &memo->ir;
    Member widest = list->items[0];
    for (uint32_t i = 1; i < list->count; i++)
        if (!selection_implies(ir, list->items[i].selection, widest.selection))
            if (selection_implies(ir, widest.selection, list->items[i].selection))
                widest = list->items[i];
    for (uint32_t i = 0; i < list->count; i++)
        if (!selection_implies(ir, list->items[i].selection, widest.selection)) return;

    Operation finest = *group_operation(memo, widest.group);
    finest.keys = keys_of_all(memo, list->items, list->count, widest.selection);
    Expression expression = expression_over(memo, finest, group_input(memo, widest.group, 0));
    uint32_t known = memo->groups.count;
    widest.group = memo_add_group(memo, expression, sizes, run->rule);
    if (widest.group.index >= known) VECTOR_PUSH(list, widest);
}

/* A bit for each key. Most pairs fail on these alone. */
static uint64_t key_bits_of(const Memo *memo, GroupId group) {
    TermId keys = group_operation(memo, group)->keys;
    uint64_t bits = 0;
    for (uint32_t i = 0; i < term_count(&memo->ir, keys); i++)
        bits |= UINT64_C(1) << term_child(&memo->ir, keys, i).index % 64;
    return bits;
}

static void roll_up_cluster(const RuleRun *run, const Member *members, uint32_t count) {
    if (count < 2) return;
    Memo *memo = run->memo;
    MemberList list = {0};
    for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(&list, members[i]);
    SummaryList sizes = listed_summaries(memo, memo->groups.family[members[0].group.index]);
    add_finest_common_group(run, &list, &sizes);

    uint64_t *key_bits = ALLOCATE(uint64_t, list.count);
    for (uint32_t i = 0; i < list.count; i++) key_bits[i] = key_bits_of(memo, list.items[i].group);
    SelectionIndex index = selection_index_new(&memo->ir, list.items, list.count, list.count);
    for (uint32_t i = 0; i < list.count; i++) {
        Member coarse = list.items[i];
        if (counts_all_rows(memo, coarse.group)) continue;
        const IndexVector *found = selection_index_find(&index, coarse.selection);
        for (uint32_t j = 0; j < found->count; j++) {
            uint32_t fine = found->items[j];
            if (!(key_bits[i] & ~key_bits[fine]) && can_roll_up(memo, coarse, list.items[fine]))
                add_rollup(run, coarse, list.items[fine], &sizes);
        }
    }
    selection_index_free(&index);
    free(key_bits);
    VECTOR_FREE(&sizes);
    VECTOR_FREE(&list);
}

void add_rollups(const RuleRun *run) {
    Memo *memo = run->memo;
    Clusters clusters = {0};
    FOR_EACH_ID (GroupId, group, run->group_count) {
        if (group_operation(memo, group)->grouping != GROUPING_BY || !combines(memo, group) ||
            !may_be_rewritten(memo, group))
            continue;
        Coverage coverage = aggregate_coverage(memo, group, LIFT_PLAIN_TESTS);
        clusters_add(&clusters, coverage.definition, group, coverage.selection);
    }
    clusters_apply(&clusters, run, roll_up_cluster);
}

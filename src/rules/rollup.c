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
    return operation->kind == OPERATOR_AGGREGATE && function_combines(operation->function);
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

bool groups_alike(const Memo *memo, GroupId one, GroupId other) {
    const Operation *left = group_operation(memo, one), *right = group_operation(memo, other);
    return left->grouping == right->grouping && SAME_ID(left->keys, right->keys);
}

bool can_roll_up(const Memo *memo, Member coarse, Member fine) {
    const Ir *ir = &memo->ir;
    const Operation *wanted = group_operation(memo, coarse.group),
                    *had = group_operation(memo, fine.group);
    if (!keeps_labels_of(ir, had, wanted) ||
        !selection_implies(ir, coarse.selection, fine.selection))
        return false;
    /* Only strictly finer or wider groups are read, so that no two read each other. */
    if (groups_alike(memo, coarse.group, fine.group) &&
        selection_implies(ir, fine.selection, coarse.selection))
        return false;
    for (uint32_t i = 0; i < term_count(ir, coarse.selection); i++) {
        TermId test = term_child(ir, coarse.selection, i);
        if (!set_contains(ir, fine.selection, test) && !keeps_label(ir, had, test_label(ir, test)))
            return false;
    }
    return true;
}

/* Over no rows SQL counts 0, but sums to NULL. Merged states do give 0. */
static bool counts_all_rows(Function function, TermId keys) {
    return (function == FUNCTION_COUNT || function == FUNCTION_DISTINCT) &&
           SAME_ID(keys, EMPTY_LIST);
}

static bool needs_zero_for_null(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    return group_is_relational(memo, group) && operation->kind == OPERATOR_AGGREGATE &&
           counts_all_rows(operation->function, operation->keys);
}

static TermId zero_for_null(Ir *ir, TermId count) {
    TermId choices[] = {count, ir_number(ir, 0)};
    Symbol name = symbol_intern(&ir->symbols, SQL_COALESCE, strlen(SQL_COALESCE));
    return ir_named_call(ir, FUNCTION_NAMED_TOTAL, name, choices, 2);
}

/* What takes an aggregate's finer results to a coarser one. Where it does not combine, there is
 * only one row to pass on. An average can be a native histogram, which a maximum would drop. */
static Function second_step(Function function) {
    if (function == FUNCTION_COUNT) return FUNCTION_SUM;
    bool repeats =
        function_combines(function) || function == FUNCTION_AVG || function == FUNCTION_GROUP;
    return repeats ? function : FUNCTION_MAX;
}

static Expression select_over(const RuleRun *run, Operation aggregate, GroupId input,
                              const TermId *names, const TermId *values, uint32_t count) {
    Memo *memo = run->memo;
    Operation select = {.kind = OPERATOR_SELECT,
                        .extra_keys = ir_list(&memo->ir, names, count),
                        .arguments = ir_list(&memo->ir, values, count)};
    GroupId below = memo_add_group(memo, expression_over(memo, aggregate, input), NULL, run->rule);
    return expression_over(memo, select, below);
}

static Expression combine_values(const RuleRun *run, GroupId coarse, GroupId input) {
    Memo *memo = run->memo;
    Operation combine = *group_operation(memo, coarse);
    combine.function = second_step(combine.function);
    combine.arguments = EMPTY_LIST;
    if (!group_is_relational(memo, input) || combine.function == FUNCTION_GROUP)
        return expression_over(memo, combine, input);
    TermId column = combine.value = ir_input(&memo->ir, 0);
    if (!needs_zero_for_null(memo, coarse)) return expression_over(memo, combine, input);
    TermId count = zero_for_null(&memo->ir, column);
    return select_over(run, combine, input, &column, &count, 1);
}

/* Each measure's column is aggregated again, and then gets its name back. */
static Expression combine_measures(const RuleRun *run, GroupId coarse, GroupId input) {
    Ir *ir = &run->memo->ir;
    Operation combine = *group_operation(run->memo, coarse);
    VECTOR(TermId) names = {0}, values = {0}, calls = {0};
    for (uint32_t i = 0; i < term_count(ir, combine.keys); i++) {
        VECTOR_PUSH(&names, term_child(ir, combine.keys, i));
        VECTOR_PUSH(&values, term_child(ir, combine.keys, i));
    }
    for (uint32_t i = 0; i < term_count(ir, combine.arguments); i++) {
        TermId measure = term_child(ir, combine.arguments, i);
        Function function = term_of(ir, measure)->function;
        TermId call = ir_call(ir, second_step(function), &measure, 1);
        VECTOR_PUSH(&calls, call);
        VECTOR_PUSH(&names, measure);
        VECTOR_PUSH(&values,
                    counts_all_rows(function, combine.keys) ? zero_for_null(ir, call) : call);
    }
    combine.arguments = ir_set(ir, calls.items, calls.count);
    Expression combined = select_over(run, combine, input, names.items, values.items, names.count);
    VECTOR_FREE(&names);
    VECTOR_FREE(&values);
    VECTOR_FREE(&calls);
    return combined;
}

static Expression combine_groups(const RuleRun *run, GroupId coarse, GroupId input) {
    const Operation *operation = group_operation(run->memo, coarse);
    switch (operation->kind) {
    case OPERATOR_SUMMARY_BUILD: return expression_over(run->memo, merge_into(operation), input);
    case OPERATOR_MEASURES: return combine_measures(run, coarse, input);
    default: return combine_values(run, coarse, input);
    }
}

void add_rollup(const RuleRun *run, Member coarse, Member fine, const SummaryList *sizes) {
    Memo *memo = run->memo;
    GroupId input = fine.group;
    Operation filter = {.kind = OPERATOR_FILTER,
                        .predicate = set_difference(&memo->ir, coarse.selection, fine.selection)};
    if (!SAME_ID(filter.predicate, EMPTY_LIST)) {
        Expression filtered = expression_over(memo, filter, input);
        if (groups_alike(memo, coarse.group, fine.group)) {
            add_new_candidates(run, coarse.group, filtered, sizes);
            return;
        }
        input = memo_add_group(memo, filtered, sizes, run->rule);
    }
    add_new_candidates(run, coarse.group, combine_groups(run, coarse.group, input), sizes);
}

/* ---- The rule itself ---- */

/* Any two members of a cluster may make a rollup. So that time and memory stay in proportion to a
 * very large cluster, its members share these many comparisons and rollups. */
enum { MOST_COMPARISONS = 1 << 24, FEWEST_COMPARISONS_EACH = 256 };
enum { MOST_ROLLUPS = 1 << 16, FEWEST_ROLLUPS_EACH = 8 };

/* It is built over the rows of a member that selects all that the others do. Without such a member,
 * the result has no group. */
static Member add_finest_common_group(const RuleRun *run, const Member *members, uint32_t count,
                                      const SummaryList *sizes) {
    Memo *memo = run->memo;
    const Ir *ir = &memo->ir;
    Member widest = members[0];
    for (const Member *member = members; member < members + count; member++)
        if (!selection_implies(ir, member->selection, widest.selection) &&
            selection_implies(ir, widest.selection, member->selection))
            widest = *member;
    for (const Member *member = members; member < members + count; member++)
        if (!selection_implies(ir, member->selection, widest.selection))
            return (Member){.group = NO_ID(GroupId)};

    Operation finest = *group_operation(memo, widest.group);
    finest.keys = keys_of_all(memo, members, count, widest.selection);
    Expression expression = expression_over(memo, finest, group_input(memo, widest.group, 0));
    widest.group = memo_add_group(memo, expression, sizes, run->rule);
    return widest;
}

/* A bit for each key, and for each equality. Most pairs fail on these alone. */
typedef struct {
    uint64_t keys, equalities;
} Signature;

static uint64_t bit_of(TermId term) { return UINT64_C(1) << term.index % 64; }

static Signature signature_of(const Memo *memo, Member member) {
    const Ir *ir = &memo->ir;
    TermId keys = group_operation(memo, member.group)->keys;
    Signature signature = {0};
    for (uint32_t i = 0; i < term_count(ir, keys); i++)
        signature.keys |= bit_of(term_child(ir, keys, i));
    for (uint32_t i = 0; i < term_count(ir, member.selection); i++)
        if (test_is_equality(ir, term_child(ir, member.selection, i)))
            signature.equalities |= bit_of(term_child(ir, member.selection, i));
    return signature;
}

static bool may_roll_up(Signature coarse, Signature fine) {
    return !(coarse.keys & ~fine.keys) && !(fine.equalities & ~coarse.equalities);
}

/* Keeps the `most` members that have the fewest keys, and so likely the fewest rows. */
static void keep_coarsest(const Memo *memo, const Member *members, IndexVector *finer,
                          uint32_t most) {
    if (finer->count <= most) return;
    IntegerVector ranked = {0};
    for (uint32_t i = 0; i < finer->count; i++) {
        TermId keys = group_operation(memo, members[finer->items[i]].group)->keys;
        VECTOR_PUSH(&ranked, (int64_t)term_count(&memo->ir, keys) << 32 | finer->items[i]);
    }
    integers_make_set(&ranked);
    for (finer->count = 0; finer->count < most; finer->count++)
        finer->items[finer->count] = (uint32_t)ranked.items[finer->count];
    VECTOR_FREE(&ranked);
}

static void roll_up_cluster(const RuleRun *run, const Member *members, uint32_t count) {
    CHECK(count > 1);
    Memo *memo = run->memo;
    SummaryList sizes = listed_summaries(memo, memo->groups.family[members[0].group.index]);
    Member finest = add_finest_common_group(run, members, count, &sizes);
    Signature *signatures = ALLOCATE(Signature, count);
    for (uint32_t i = 0; i < count; i++) signatures[i] = signature_of(memo, members[i]);
    SelectionIndex index = selection_index_new(
        &memo->ir, members, count, MAX(MOST_COMPARISONS / count, FEWEST_COMPARISONS_EACH));
    IndexVector finer = {0};
    for (uint32_t i = 0; i < count; i++, finer.count = 0) {
        Member coarse = members[i];
        if (needs_zero_for_null(memo, coarse.group)) continue;
        const IndexVector *found = selection_index_find(&index, coarse.selection);
        for (uint32_t j = 0; j < found->count; j++) {
            uint32_t fine = found->items[j];
            if (may_roll_up(signatures[i], signatures[fine]) &&
                can_roll_up(memo, coarse, members[fine]))
                VECTOR_PUSH(&finer, fine);
        }
        keep_coarsest(memo, members, &finer, MAX(MOST_ROLLUPS / count, FEWEST_ROLLUPS_EACH));
        for (uint32_t j = 0; j < finer.count; j++)
            add_rollup(run, coarse, members[finer.items[j]], &sizes);
        if (HAS_ID(finest.group) && can_roll_up(memo, coarse, finest))
            add_rollup(run, coarse, finest, &sizes);
    }
    VECTOR_FREE(&finer);
    selection_index_free(&index);
    free(signatures);
    VECTOR_FREE(&sizes);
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
    clusters_apply_to_several(&clusters, run, roll_up_cluster, UINT32_MAX);
}

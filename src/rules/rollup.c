/* rollup: a coarse aggregate reads a finer one of the same definition.
 *   before: sum by (job) (rate(m{env="a"}[5m])), beside sum by (env, job) (rate(m[5m]))
 *   after:  sum by (job) (Filter[env="a"](sum by (env, job) (rate(m[5m]))))
 * States merge, and finished sums, counts, minima and maxima aggregate again. The filter may test
 * only the finer group's keys, since its rows have lost every other label. Each cluster also gets
 * its finest common group, which no query need have asked for. */
#include "rules/rule.h"

#include "memo/coverage.h"

typedef struct {
    GroupId group;
    TermId keys, selection;
    uint64_t key_bits;  /* a key's bit is set: most pairs fail on this alone */
    TermId rarest_test; /* the empty list if it has none */
    uint32_t next_in_bucket, next_on_label;
} Grouped;

typedef VECTOR(Grouped) GroupedList;

static bool rolls_up(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    if (operation->grouping != GROUPING_BY || !may_be_rewritten(memo, group)) return false;
    const Family *family = group_family(memo, group);
    if (operation->kind == OPERATOR_SUMMARY_BUILD)
        return !family->one_series_only && !family->shared_by_groups;
    return operation->kind == OPERATOR_AGGREGATE &&
           (operation->function == FUNCTION_SUM || operation->function == FUNCTION_COUNT ||
            operation->function == FUNCTION_MIN || operation->function == FUNCTION_MAX);
}

static void add_grouped(const Memo *memo, GroupedList *list, GroupId group, TermId selection) {
    Grouped grouped = {
        .group = group, .keys = group_operation(memo, group)->keys, .selection = selection};
    for (uint32_t i = 0; i < term_count(&memo->ir, grouped.keys); i++)
        grouped.key_bits |= UINT64_C(1) << term_child(&memo->ir, grouped.keys, i).index % 64;
    VECTOR_PUSH(list, grouped);
}

/* It is built over the rows of a member that selects all that the others do, if there is one. */
static void add_finest_common_group(const RuleRun *run, GroupedList *list,
                                    const SummaryList *sizes) {
    Memo *memo = run->memo;
    Ir *ir = &memo->ir;
    Grouped widest = list->items[0];
    for (uint32_t i = 1; i < list->count; i++)
        if (!selection_implies(ir, list->items[i].selection, widest.selection))
            if (selection_implies(ir, widest.selection, list->items[i].selection))
                widest = list->items[i];

    VECTOR(TermId) keys = {0};
    Map seen = {0};
    bool covers_all = true;
    for (uint32_t i = 0; i < list->count && covers_all; i++) {
        const Grouped *member = &list->items[i];
        covers_all = selection_implies(ir, member->selection, widest.selection);
        uint32_t own = term_count(ir, member->keys);
        for (uint32_t j = 0; j < own + term_count(ir, member->selection); j++) {
            TermId term = j < own ? term_child(ir, member->keys, j)
                                  : term_child(ir, member->selection, j - own);
            if (j >= own && set_contains(ir, widest.selection, term)) continue;
            TermId key = j < own ? term : test_label(ir, term);
            if (map_intern(&seen, map_key(key.index, 0, 0, 0), keys.count) == keys.count)
                VECTOR_PUSH(&keys, key);
        }
    }
    if (covers_all) {
        Operation finest = *group_operation(memo, widest.group);
        finest.keys = ir_set(ir, keys.items, keys.count);
        Expression expression = expression_over(memo, finest, group_input(memo, widest.group, 0));
        uint32_t known = memo->groups.count;
        GroupId group = memo_add_group(memo, expression, sizes, run->rule);
        if (group.index >= known) add_grouped(memo, list, group, widest.selection);
    }
    map_free(&seen);
    VECTOR_FREE(&keys);
}

static bool can_read(const Ir *ir, const Grouped *coarse, const Grouped *fine) {
    if (coarse->key_bits & ~fine->key_bits || !set_is_subset(ir, coarse->keys, fine->keys) ||
        !selection_implies(ir, coarse->selection, fine->selection))
        return false;
    /* Only strictly finer or wider groups are read, so that no two read each other. */
    if (SAME_ID(coarse->keys, fine->keys) &&
        selection_implies(ir, fine->selection, coarse->selection))
        return false;
    for (uint32_t i = 0; i < term_count(ir, coarse->selection); i++) {
        TermId test = term_child(ir, coarse->selection, i);
        if (!set_contains(ir, fine->selection, test) &&
            !set_contains(ir, fine->keys, test_label(ir, test)))
            return false;
    }
    return true;
}

static void add_rollup(const RuleRun *run, const Grouped *coarse, const Grouped *fine,
                       const SummaryList *sizes) {
    Memo *memo = run->memo;
    GroupId input = fine->group;
    Operation filter = {.kind = OPERATOR_FILTER,
                        .predicate = set_difference(&memo->ir, coarse->selection, fine->selection)};
    if (!SAME_ID(filter.predicate, EMPTY_LIST)) {
        Expression filtered = expression_over(memo, filter, input);
        if (SAME_ID(coarse->keys, fine->keys)) {
            memo_add_candidates(memo, coarse->group, filtered, sizes, run->rule);
            return;
        }
        input = memo_add_group(memo, filtered, sizes, run->rule);
    }
    Operation combine = *group_operation(memo, coarse->group);
    if (combine.kind == OPERATOR_SUMMARY_BUILD) {
        combine = merge_into(&combine);
    } else {
        if (combine.function == FUNCTION_COUNT) combine.function = FUNCTION_SUM;
        if (group_is_relational(memo, input)) combine.value = ir_input(&memo->ir, 0);
    }
    memo_add_candidates(memo, coarse->group, expression_over(memo, combine, input), sizes,
                        run->rule);
}

/* A cluster can have a member for each of a label's values, so pairs are found through buckets. A
 * member sits in the bucket of its rarest test, which each of its readers must make or imply. */
typedef struct {
    Map bucket_by_term;
    IndexVector first, uses;
} Buckets;

static uint32_t bucket_of(Buckets *buckets, TermId term) {
    uint32_t bucket =
        map_intern(&buckets->bucket_by_term, map_key(term.index, 0, 0, 0), buckets->first.count);
    if (bucket == buckets->first.count) {
        VECTOR_PUSH(&buckets->first, NO_INDEX);
        VECTOR_PUSH(&buckets->uses, 0);
    }
    return bucket;
}

/* An inequality also follows from nearly every equality on its label. To keep those pairs from
 * growing with the square, only this many of its members are listed under the label as well. */
enum { MOST_ON_LABEL = 32 };

static uint32_t *uses_of(Buckets *buckets, TermId term) {
    uint32_t bucket = bucket_of(buckets, term);
    return &buckets->uses.items[bucket];
}

/* Returns the member that was first before. */
static uint32_t put_first(Buckets *buckets, TermId term, uint32_t member) {
    uint32_t bucket = bucket_of(buckets, term), next = buckets->first.items[bucket];
    buckets->first.items[bucket] = member;
    return next;
}

static void fill_buckets(Buckets *buckets, const Ir *ir, GroupedList *list) {
    for (uint32_t i = 0; i < list->count; i++)
        for (uint32_t j = 0; j < term_count(ir, list->items[i].selection); j++)
            ++*uses_of(buckets, term_child(ir, list->items[i].selection, j));
    for (uint32_t i = list->count; i-- > 0;) {
        Grouped *member = &list->items[i];
        uint32_t fewest = UINT32_MAX;
        for (uint32_t j = 0; j < term_count(ir, member->selection); j++) {
            TermId test = term_child(ir, member->selection, j);
            if (*uses_of(buckets, test) >= fewest) continue;
            fewest = *uses_of(buckets, test);
            member->rarest_test = test;
        }
        member->next_in_bucket = put_first(buckets, member->rarest_test, i);
        if (fewest == UINT32_MAX || test_is_equality(ir, member->rarest_test)) continue;
        TermId label = test_label(ir, member->rarest_test);
        if (++*uses_of(buckets, label) <= MOST_ON_LABEL)
            member->next_on_label = put_first(buckets, label, i);
    }
}

static void read_bucket(const RuleRun *run, Buckets *buckets, TermId term, const GroupedList *list,
                        const Grouped *coarse, const SummaryList *sizes) {
    const Ir *ir = &run->memo->ir;
    bool on_label = term_of(ir, term)->kind == TERM_COLUMN;
    uint32_t bucket = bucket_of(buckets, term);
    for (uint32_t i = buckets->first.items[bucket]; i != NO_INDEX;) {
        const Grouped *fine = &list->items[i];
        bool met_by_test = on_label && set_contains(ir, coarse->selection, fine->rarest_test);
        if (!met_by_test && can_read(ir, coarse, fine)) add_rollup(run, coarse, fine, sizes);
        i = on_label ? fine->next_on_label : fine->next_in_bucket;
    }
}

/* Over no rows SQL counts 0, but sums to NULL. Merged states do give 0. */
static bool counts_all_rows(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    return group_is_relational(memo, group) && operation->kind == OPERATOR_AGGREGATE &&
           operation->function == FUNCTION_COUNT && SAME_ID(operation->keys, EMPTY_LIST);
}

static void roll_up_cluster(const RuleRun *run, const Member *members, uint32_t count) {
    if (count < 2) return;
    Memo *memo = run->memo;
    const Ir *ir = &memo->ir;
    GroupedList list = {0};
    for (uint32_t i = 0; i < count; i++)
        add_grouped(memo, &list, members[i].group, members[i].selection);
    SummaryList sizes = listed_summaries(memo, memo->groups.family[members[0].group.index]);
    add_finest_common_group(run, &list, &sizes);

    Buckets buckets = {0};
    fill_buckets(&buckets, ir, &list);
    for (uint32_t i = 0; i < list.count; i++) {
        const Grouped *coarse = &list.items[i];
        if (counts_all_rows(memo, coarse->group)) continue;
        read_bucket(run, &buckets, EMPTY_LIST, &list, coarse, &sizes);
        TermId previous_label = EMPTY_LIST; /* a set keeps the tests on one label together */
        for (uint32_t j = 0; j < term_count(ir, coarse->selection); j++) {
            TermId test = term_child(ir, coarse->selection, j), label = test_label(ir, test);
            read_bucket(run, &buckets, test, &list, coarse, &sizes);
            if (!test_is_equality(ir, test) || SAME_ID(label, previous_label)) continue;
            read_bucket(run, &buckets, label, &list, coarse, &sizes);
            previous_label = label;
        }
    }
    map_free(&buckets.bucket_by_term);
    VECTOR_FREE(&buckets.first);
    VECTOR_FREE(&buckets.uses);
    VECTOR_FREE(&sizes);
    VECTOR_FREE(&list);
}

static Hash hash_of_failing(const Ir *ir, TermId keys) {
    Hash hash = {0};
    for (uint32_t i = 0; i < term_count(ir, keys); i++) {
        const Term *key = term_of(ir, term_child(ir, keys, i));
        if (key->traits & TERM_CAN_FAIL) hash = hash_combine(hash, key->hash);
    }
    return hash;
}

void add_rollups(const RuleRun *run) {
    Memo *memo = run->memo;
    Clusters clusters = {0};
    FOR_EACH_ID (GroupId, group, run->group_count) {
        if (!rolls_up(memo, group)) continue;
        GroupId input = group_input(memo, group, 0);
        Coverage coverage = coverage_of(memo, input);
        const Operation *operation = group_operation(memo, group);
        /* A term that can fail must be run neither on more rows nor for other queries. */
        if (operation_term_traits(&memo->ir, operation) & TERM_CAN_FAIL)
            coverage = (Coverage){hash_combine(memo->groups.hash[input.index],
                                               hash_of_failing(&memo->ir, operation->keys)),
                                  EMPTY_LIST};
        Hash key =
            HASH_WORDS(HASH_PARTS(coverage.definition), operation->kind, operation->function,
                       operation->family, operation->item_grouping, operation->extra_keys.index,
                       operation->arguments.index, operation->value.index);
        clusters_add(&clusters, key, group, coverage.selection);
    }
    clusters_apply(&clusters, run, roll_up_cluster);
}

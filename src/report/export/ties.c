#include "report/export/ties.h"

#include "report/export/metric_names.h"

/* What a result may hold. A recorded series may hold anything, unless its rules read no series. */
enum { HOLDS_SERIES = 1 << 0, HOLDS_SUM = 1 << 1, HOLDS_RATIO = 1 << 2 };

/* It compares or subtracts what may tie. Its readers do not inherit this. */
enum { DECIDES = 1 << 3 };

/* Its result depends on the order of its input's series. */
static bool adds_across_series(const Operation *operation) {
    Function function = operation->function;
    return operation->kind == OPERATOR_AGGREGATE && operation->grouping != GROUPING_SERIES &&
           (function == FUNCTION_SUM || function == FUNCTION_AVG || function == FUNCTION_STDDEV ||
            function == FUNCTION_STDVAR);
}

/* What the ratio of two equal sums comes to, as a share or in percent. */
static bool mentions_whole(const Ir *ir, TermId id) {
    const Term *term = term_of(ir, id);
    if (term->kind == TERM_NUMBER) return term->number == 1 || term->number == 100;
    for (uint32_t i = 0; i < term->child_count; i++)
        if (mentions_whole(ir, term_child(ir, id, i))) return true;
    return false;
}

static bool decides(const Ir *ir, const Operation *operation, uint8_t held,
                    uint32_t summed_inputs) {
    if (operation->kind != OPERATOR_FILTER && operation->function != FUNCTION_SUBTRACT &&
        !function_is_comparison(operation->function))
        return false;
    return summed_inputs > 1 || (held & HOLDS_RATIO && (mentions_whole(ir, operation->predicate) ||
                                                        mentions_whole(ir, operation->arguments)));
}

static void survey(const Memo *memo, const bool *is_derived, uint8_t *traits) {
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        CandidateId written = memo->groups.first_candidate[group.index];
        const Operation *operation = candidate_operation(memo, written);
        uint8_t held = adds_across_series(operation) ? HOLDS_SUM : 0;
        if (operation->kind == OPERATOR_SCAN)
            held = is_derived[memo->groups.source[group.index].index]
                       ? HOLDS_SERIES | HOLDS_SUM | HOLDS_RATIO
                       : HOLDS_SERIES;
        uint32_t sums = 0;
        FOR_EACH_INPUT (input, memo, written) {
            uint8_t of_input = traits[memo->inputs.group[input.index].index] & ~DECIDES;
            held |= of_input;
            sums += (of_input & HOLDS_SUM) != 0;
        }
        if (operation->function == FUNCTION_DIVIDE && sums > 1) held |= HOLDS_RATIO;
        traits[group.index] = held | (decides(&memo->ir, operation, held, sums) ? DECIDES : 0);
    }
}

static void weigh_writers(Ties *ties, const RuleSet *rules, SourceId source, GroupList *open) {
    const RulePlaces *writers = rule_set_writers(rules, source_name(ties->whole, source));
    for (uint32_t i = 0; writers && i < writers->count; i++) {
        uint32_t query = rule_at(rules, writers->items[i])->query;
        ties->is_weighed[query] = true;
        if (HAS_ID(ties->whole->roots.items[query]))
            VECTOR_PUSH(open, ties->whole->roots.items[query]);
    }
}

/* From each group that decides, down through its inputs and the rules that write them. */
static void follow_deciders(Ties *ties, const RuleSet *rules, bool *is_unfollowed) {
    const Memo *memo = ties->whole;
    GroupList open = {0};
    FOR_EACH_ID (GroupId, group, memo->groups.count)
        if (ties->traits[group.index] & DECIDES) VECTOR_PUSH(&open, group);
    bool *is_met = ALLOCATE(bool, memo->groups.count);
    while (open.count) {
        GroupId group = VECTOR_POP(&open);
        if (is_met[group.index]) continue;
        is_met[group.index] = true;
        FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index])
            VECTOR_PUSH(&open, memo->inputs.group[input.index]);
        SourceId source = memo->groups.source[group.index];
        if (group_operation(memo, group)->kind != OPERATOR_SCAN || !is_unfollowed[source.index])
            continue;
        is_unfollowed[source.index] = false;
        weigh_writers(ties, rules, source, &open);
    }
    VECTOR_FREE(&open);
    free(is_met);
}

Ties ties_find(const Memo *whole, const RuleSet *rules) {
    Ties ties = {whole, ALLOCATE(uint8_t, whole->groups.count), ALLOCATE(bool, whole->roots.count)};
    bool *is_derived = ALLOCATE(bool, whole->sources.count);
    /* The first survey finds the rules that read series, and the second builds on them. */
    survey(whole, is_derived, ties.traits);
    for (uint32_t i = 0; i < whole->roots.count; i++) {
        const char *name = rules->workload->queries.items[i].recorded_as;
        GroupId root = whole->roots.items[i];
        uint32_t source = name ? source_of_metric(whole, name) : NO_INDEX;
        if (source != NO_INDEX && (!HAS_ID(root) || ties.traits[root.index]))
            is_derived[source] = true;
    }
    survey(whole, is_derived, ties.traits);
    follow_deciders(&ties, rules, is_derived);
    free(is_derived);
    return ties;
}

void ties_free(Ties *ties) {
    free(ties->traits);
    free(ties->is_weighed);
}

void ties_keep(const Ties *ties, const Memo *memo, uint32_t written, Behaviour *behaviours) {
    for (GroupId group = {written}; group.index-- > 0;) {
        /* The whole memo lacks what has a subquery without a step, since it fills those in. */
        uint32_t known = map_find(&ties->whole->group_by_hash, memo->groups.hash[group.index]);
        uint8_t traits = known == NO_INDEX ? HOLDS_SUM | DECIDES : ties->traits[known];
        Behaviour *behaviour = &behaviours[group.index];
        behaviour->is_tied = (behaviour->is_tied || traits & DECIDES) && traits & HOLDS_SUM;
        if (!behaviour->is_tied) continue;
        if (adds_across_series(group_operation(memo, group))) behaviour->takes_stand_ins = false;
        FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index])
            behaviours[memo->inputs.group[input.index].index].is_tied = true;
    }
}

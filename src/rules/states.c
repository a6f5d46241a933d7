#include "rules/rule.h"

#include "memo/contract.h"
#include "memo/guarantee.h"

#include <math.h>

bool may_be_rewritten(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    return !group_is_foreign(memo, group) && !group_is_pinned(memo, group) &&
           !(operation->flags & FLAG_CORRELATED) &&
           !(operation_term_traits(&memo->ir, operation) & TERM_VOLATILE);
}

bool is_summarisable(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    if (operation->kind != OPERATOR_AGGREGATE || !may_be_rewritten(memo, group)) return false;
    if (term_count(&memo->ir, operation->arguments) == 0) return true;
    double parameter;
    if (!operation_literal(&memo->ir, operation, 0, &parameter)) return false;
    if (operation->function == FUNCTION_QUANTILE) return parameter >= 0 && parameter <= 1;
    return (parameter >= 1 || operation->function == FUNCTION_PREDICT_LINEAR) &&
           isfinite(parameter);
}

SummaryList listed_summaries(Memo *memo, uint8_t number) {
    const Family *family = family_of(number);
    SummaryList list = {0};
    for (uint32_t i = 0; family && i < family->listed_count; i++)
        VECTOR_PUSH(&list, memo_summary(memo, number, family->listed(i)));
    Parameters size;
    for (uint32_t position = 0;
         family && next_measured_size(&memo->workload->deployment, family, &position, &size);) {
        SummaryId measured = memo_summary(memo, number, size);
        bool known = false;
        for (uint32_t i = 0; i < list.count; i++) known |= SAME_ID(list.items[i], measured);
        if (!known) VECTOR_PUSH(&list, measured);
    }
    return list;
}

GroupId add_state(const RuleRun *run, Operation build, GroupId input) {
    SummaryList sizes = listed_summaries(run->memo, build.family);
    GroupId state =
        memo_add_group(run->memo, expression_over(run->memo, build, input), &sizes, run->rule);
    VECTOR_FREE(&sizes);
    return state;
}

static void add_in_metric(const RuleRun *run, GroupId aggregate, Expression readout,
                          Metric metric) {
    Memo *memo = run->memo;
    CandidateId candidate = memo_add_candidate(memo, aggregate, readout, (SummaryId){0}, run->rule);
    if (metric)
        memo->candidates.level[candidate.index] =
            memo_level(memo, (Level){INFINITY, 1, NO_INDEX, metric});
}

void add_readout(const RuleRun *run, GroupId group, const Operation *aggregate,
                 const GroupId *states, uint32_t count) {
    Memo *memo = run->memo;
    Operation estimate =
        operation_grouped_like(group_operation(memo, states[0]), OPERATOR_SUMMARY_ESTIMATE);
    estimate.function = aggregate->function;
    estimate.arguments = aggregate->arguments;
    Expression readout = {ir_operation(&memo->ir, estimate), count, {{0}}};
    memcpy(readout.inputs, states, count * sizeof *states);

    const Answer *answer = family_answer(group_family(memo, states[0]), estimate.function);
    add_in_metric(run, group, readout, answer ? answer->metric : METRIC_NONE);
    if (answer && memo->enforces_targets && !isnan(stream_norm(memo, states[0], answer)))
        add_in_metric(run, group, readout, METRIC_ABSOLUTE);
}

static GroupId add_state_of(const RuleRun *run, const Operation *aggregate, GroupId input,
                            const Family *family, bool counts_rows) {
    Operation build = operation_grouped_like(aggregate, OPERATOR_SUMMARY_BUILD);
    build.family = family_number(family);
    build.function = counts_rows ? FUNCTION_COUNT : FUNCTION_NONE;
    build.value = aggregate->value;
    return add_state(run, build, input);
}

/* A grid needs real groups to share. And a sketch for each group never beats SQL's own count. */
static unsigned kind_for(const Memo *memo, const Family *family, const Operation *aggregate,
                         GroupId input) {
    if (!family_is_sketch(family)) return family->is_range_state ? RANGE_STATES : EXACT_STATES;
    if (!family->shared_by_groups)
        return aggregate->function == FUNCTION_COUNT && group_is_relational(memo, input)
                   ? 0
                   : OWN_SKETCHES;
    bool has_groups =
        aggregate->grouping == GROUPING_WITHOUT || !SAME_ID(aggregate->keys, EMPTY_LIST);
    return has_groups ? SHARED_SKETCHES : 0;
}

void add_states_for(const RuleRun *run, GroupId group, const Operation *aggregate, GroupId input,
                    unsigned kinds) {
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++) {
        const Answer *answer = family_answer(family, aggregate->function);
        if (!answer || !(kinds & kind_for(run->memo, family, aggregate, input))) continue;
        GroupId state = add_state_of(run, aggregate, input, family, answer->counts_rows);
        add_readout(run, group, aggregate, &state, 1);
    }
    /* Averages do not merge, but their sums and counts do. */
    if (aggregate->function == FUNCTION_AVG && kinds & EXACT_STATES) {
        GroupId states[2];
        states[0] = add_state_of(run, aggregate, input, &sum_family, false);
        states[1] = add_state_of(run, aggregate, input, &count_family, false);
        add_readout(run, group, aggregate, states, 2);
    }
}

bool is_range_of_one_metric(const Memo *memo, GroupId group) {
    return group_operation(memo, group)->kind == OPERATOR_TIME_RANGE &&
           group_source(memo, group)->name.index;
}

GroupId samples_under_both(const Memo *memo, GroupId group) {
    const Operation *across = group_operation(memo, group);
    if (across->kind != OPERATOR_AGGREGATE || across->grouping == GROUPING_SERIES)
        return NO_ID(GroupId);
    GroupId per_series = group_input(memo, group, 0);
    if (group_operation(memo, per_series)->grouping != GROUPING_SERIES ||
        group_is_pinned(memo, group))
        return NO_ID(GroupId);
    /* The inner function drops the metric name: it must be no key, nor tell series apart. */
    GroupId samples = group_input(memo, per_series, 0);
    bool fuses = is_range_of_one_metric(memo, samples) && !has_metric_name(&memo->ir, across->keys);
    return fuses ? samples : NO_ID(GroupId);
}

Operation merge_into(const Operation *build) {
    Operation merge = *build;
    merge.kind = OPERATOR_SUMMARY_MERGE;
    return merge;
}

#include "rules/rule.h"

#include "memo/contract.h"

#include <math.h>

bool is_summarisable(const Memo *memo, GroupId group) {
    const Operation *operation = group_operation(memo, group);
    if (operation->kind != OPERATOR_AGGREGATE) return false;
    if (term_count(&memo->ir, operation->arguments) == 0) return true;
    double parameter;
    if (!operation_literal(&memo->ir, operation, 0, &parameter)) return false;
    if (operation->function == FUNCTION_QUANTILE) return parameter >= 0 && parameter <= 1;
    return parameter >= 1 && isfinite(parameter);
}

SummaryList listed_summaries(Memo *memo, uint8_t number) {
    const Family *family = family_of(number);
    SummaryList list = {0};
    for (uint32_t i = 0; family && i < family->listed_count; i++)
        VECTOR_PUSH(&list, memo_summary(memo, number, family->listed(i)));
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

void add_readout(const RuleRun *run, GroupId aggregate, const GroupId *states, uint32_t count) {
    Memo *memo = run->memo;
    Operation estimate =
        operation_grouped_like(group_operation(memo, states[0]), OPERATOR_SUMMARY_ESTIMATE);
    estimate.function = group_operation(memo, aggregate)->function;
    estimate.arguments = group_operation(memo, aggregate)->arguments;
    Expression readout = {ir_operation(&memo->ir, estimate), count, {{0}}};
    memcpy(readout.inputs, states, count * sizeof *states);

    const Answer *answer = family_answer(group_family(memo, states[0]), estimate.function);
    add_in_metric(run, aggregate, readout, answer ? answer->metric : METRIC_NONE);
    if (answer && memo->enforces_targets && !isnan(stream_norm(memo, states[0], answer)))
        add_in_metric(run, aggregate, readout, METRIC_ABSOLUTE);
}

Operation merge_into(const Operation *build) {
    Operation merge = *build;
    merge.kind = OPERATOR_SUMMARY_MERGE;
    return merge;
}

#include "memo/carry.h"

#include "memo/value_bound.h"

#include <math.h>

static void carry_up_to(Contract *contract, uint32_t input, double factor, double largest_error) {
    contract->carries[input] = true;
    contract->factor[input] = factor;
    contract->largest_error[input] = largest_error;
}

/* Past a relative error of 1 an estimate can change sign, and no order is kept. */
Contract carrying(bool holds, double factor, Metric metric) {
    Contract contract = {0};
    if (holds) carry_up_to(&contract, 0, factor, metric == METRIC_RELATIVE ? 1 : INFINITY);
    return contract;
}

static Contract both_inputs(double left, double right, double largest_right, bool takes_largest) {
    Contract contract = {.takes_largest = takes_largest};
    carry_up_to(&contract, 0, left, INFINITY);
    carry_up_to(&contract, 1, right, largest_right);
    return contract;
}

/* Relative errors a and b make a + b + ab of a product, and (a + b) / (1 - b) of a quotient. */
static Contract ratio_contract(Function function, double right_error) {
    const double small = 0.1, largest_divisor_error = 0.9;
    bool is_known = right_error >= 0;
    if (!is_known) right_error = small;
    if (function == FUNCTION_MULTIPLY)
        return both_inputs(1 + right_error, 1, is_known ? 1 : small, false);
    double factor = 1 / (1 - fmin(right_error, largest_divisor_error));
    return both_inputs(factor, factor, is_known ? largest_divisor_error : small, false);
}

static Sign sign_of(const Memo *memo, GroupId group) { return memo->groups.sign[group.index]; }

/* Stream errors count as absolute here, since the stream stays the same. */
Contract literal_contract(Function function, double literal, bool value_first, Sign sign,
                          Metric metric, double error) {
    if (!isfinite(literal)) return (Contract){0};
    bool relative = metric == METRIC_RELATIVE, rank = metric == METRIC_RANK;

    if (function == FUNCTION_ADD || function == FUNCTION_SUBTRACT) {
        Sign other = sign_of_number(function == FUNCTION_ADD ? literal : -literal);
        bool increasing = function == FUNCTION_ADD || value_first;
        bool one_sign = (sign | other) != SIGN_UNKNOWN;
        return carrying(relative ? one_sign : !rank || increasing, 1, metric);
    }
    if (literal == 0) return (Contract){0};
    if (function == FUNCTION_DIVIDE && !value_first) {
        Contract contract = {0}, quotient = ratio_contract(function, error);
        if (relative) carry_up_to(&contract, 0, quotient.factor[1], quotient.largest_error[1]);
        return contract;
    }
    double scale = fabs(function == FUNCTION_MULTIPLY ? literal : 1 / literal);
    return carrying(isfinite(scale) && (!rank || literal > 0), relative || rank ? 1 : scale,
                    metric);
}

static Contract project_contract(const Memo *memo, const Operation *operation,
                                 Expression expression, Metric metric, double error) {
    if (expression.input_count != 1) return (Contract){0};
    GroupId input = expression.inputs[0];
    switch (operation->function) {
    case FUNCTION_ABS:
    case FUNCTION_NEGATE:
    case FUNCTION_CLAMP:
    case FUNCTION_CLAMP_MIN:
    case FUNCTION_CLAMP_MAX: return carrying(metric != METRIC_RANK, 1, metric);
    case FUNCTION_ADD:
    case FUNCTION_SUBTRACT:
    case FUNCTION_MULTIPLY:
    case FUNCTION_DIVIDE: {
        double literal;
        bool value_first = operation_literal(&memo->ir, operation, 1, &literal);
        if (!value_first && !operation_literal(&memo->ir, operation, 0, &literal))
            return (Contract){0};
        return literal_contract(operation->function, literal, value_first, sign_of(memo, input),
                                metric, error);
    }
    /* A rank survives any strictly increasing function. */
    case FUNCTION_EXP:
    case FUNCTION_DEG:
    case FUNCTION_RAD: return carrying(metric == METRIC_RANK, 1, metric);
    case FUNCTION_SQRT:
    case FUNCTION_LN:
    case FUNCTION_LOG2:
    case FUNCTION_LOG10:
        return carrying(metric == METRIC_RANK && sign_is_non_negative(sign_of(memo, input)), 1,
                        metric);
    default: return (Contract){0};
    }
}

/* The most rows of the input that can fall into one group. */
static double rows_per_group(const Memo *memo, const Operation *operation, GroupId input) {
    double rows = memo->groups.value_bound[input.index];
    const Operation *finer = group_operation(memo, input);
    if (operation->grouping != GROUPING_BY || finer->grouping != GROUPING_BY ||
        finer->kind == OPERATOR_JOIN || finer->function == FUNCTION_COUNT_VALUES ||
        memo->groups.traits[input.index] & TRAIT_RANKED)
        return rows;
    double combinations = 1;
    for (uint32_t i = 0; i < term_count(&memo->ir, finer->keys); i++) {
        TermId key = term_child(&memo->ir, finer->keys, i);
        if (!set_contains(&memo->ir, operation->keys, key))
            combinations *= label_value_bound(memo, input, key);
    }
    return fmin(rows, combinations);
}

static bool is_stream_metric(Metric metric) {
    return metric == METRIC_STREAM_L1 || metric == METRIC_STREAM_L2;
}

/* Rank errors do not pass: at a gap in the data, a tiny one is any error in value. Stream errors
 * pass only into a sum of one aggregate's counts, which all have the same stream. */
static Contract reduction_contract(const Memo *memo, const Operation *operation, GroupId input,
                                   Metric metric) {
    const Family *family = family_of(operation->family);
    if (family && family_is_sketch(family)) return (Contract){0};
    if (group_is_relational(memo, input) && operation->kind != OPERATOR_SUMMARY_MERGE) {
        Properties properties = group_properties(memo, input);
        bool plain_value = term_of(&memo->ir, operation->value)->kind == TERM_INPUT ||
                           SAME_ID(operation->value, EMPTY_LIST);
        if (!plain_value || term_is_computed(&memo->ir, &properties, operation->keys))
            return (Contract){0};
    }
    Function function = family ? family->answers[0].function : operation->function;
    if (function == FUNCTION_COUNT && operation->kind == OPERATOR_SUMMARY_MERGE)
        function = FUNCTION_SUM;
    bool absolute = metric == METRIC_ABSOLUTE, relative = metric == METRIC_RELATIVE;
    bool averages = absolute || (relative && sign_of(memo, input) != SIGN_UNKNOWN);
    bool one_stream = is_stream_metric(metric) &&
                      group_operation(memo, input)->function == FUNCTION_COUNT &&
                      group_operation(memo, input)->grouping != GROUPING_SERIES;
    double quantile;

    Contract contract = {0};
    switch (function) {
    case FUNCTION_COUNT: carry_up_to(&contract, 0, 0, INFINITY); break;
    case FUNCTION_MIN:
    case FUNCTION_MAX: contract = carrying(absolute || relative, 1, metric); break;
    case FUNCTION_AVG: contract = carrying(averages, 1, metric); break;
    case FUNCTION_QUANTILE:
        contract = carrying(averages && operation_literal(&memo->ir, operation, 0, &quantile) &&
                                quantile >= 0 && quantile <= 1,
                            1, metric);
        break;
    case FUNCTION_SUM: {
        double terms = absolute || one_stream ? rows_per_group(memo, operation, input) : 1;
        contract = carrying((averages || one_stream) && isfinite(terms), terms, metric);
        break;
    }
    default: break;
    }
    contract.reduces = true;
    return contract;
}

Contract binary_contract(Function function, Sign left, Sign right, Metric metric,
                         double right_error) {
    bool relative = metric == METRIC_RELATIVE;
    if (function == FUNCTION_OR) return both_inputs(1, 1, INFINITY, true);
    if (function_is_set_operator(function)) return both_inputs(1, 0, INFINITY, false);
    if ((function == FUNCTION_MULTIPLY || function == FUNCTION_DIVIDE) && relative)
        return ratio_contract(function, right_error);
    if (function != FUNCTION_ADD && function != FUNCTION_SUBTRACT) return (Contract){0};
    if (metric == METRIC_ABSOLUTE) return both_inputs(1, 1, INFINITY, false);
    bool one_sign =
        (left | (function == FUNCTION_ADD ? right : sign_negated(right))) != SIGN_UNKNOWN;
    return relative && one_sign ? both_inputs(1, 1, INFINITY, true) : (Contract){0};
}

static bool reads_no_estimate(const Memo *memo, GroupId input, TermId terms) {
    if (!group_is_relational(memo, input))
        return !(term_of(&memo->ir, terms)->traits & TERM_READS_VALUE);
    Properties properties = group_properties(memo, input);
    return !term_is_computed(&memo->ir, &properties, terms);
}

static bool keeps_values(const Memo *memo, const Operation *operation, GroupId input) {
    switch (operation->kind) {
    case OPERATOR_TIME_SHIFT:
    case OPERATOR_TIME_RANGE:
    case OPERATOR_SORT:
    case OPERATOR_SUMMARY_ESTIMATE: return true;
    case OPERATOR_FILTER: return reads_no_estimate(memo, input, operation->predicate);
    /* The same rows come first only if no estimate orders them. */
    case OPERATOR_LIMIT:
        return group_operation(memo, input)->kind == OPERATOR_SORT &&
               !(memo->groups.traits[input.index] & TRAIT_RANKED) &&
               reads_no_estimate(memo, input, group_operation(memo, input)->arguments);
    default:
        return operation->function == FUNCTION_SORT || operation->function == FUNCTION_SORT_DESC ||
               operation->function == FUNCTION_LABEL_REPLACE ||
               operation->function == FUNCTION_LABEL_JOIN;
    }
}

/* A compensating filter reads a wider stream than its group's own, and so a greater norm. */
static bool widens_stream(const Memo *memo, CandidateId candidate) {
    GroupId group = memo->candidates.group[candidate.index];
    if (SAME_ID(candidate, memo->groups.first_candidate[group.index])) return false;
    return candidate_operation(memo, candidate)->kind == OPERATOR_FILTER ||
           group_operation(memo, candidate_input(memo, candidate, 0))->kind == OPERATOR_FILTER;
}

static Contract carrying_all(uint32_t input_count, bool takes_largest) {
    Contract contract = {.takes_largest = takes_largest};
    for (uint32_t i = 0; i < input_count; i++) carry_up_to(&contract, i, 1, INFINITY);
    return contract;
}

Contract contract_at(const Memo *memo, CandidateId candidate, Metric metric,
                     const double errors[MAX_INPUTS]) {
    Expression expression = candidate_expression(memo, candidate);
    const Operation *operation = operation_of(&memo->ir, expression.operation);
    GroupId input = expression.inputs[0];
    Contract contract = {0};
    if (!expression.input_count || (is_stream_metric(metric) && widens_stream(memo, candidate)))
        return contract;
    if (keeps_values(memo, operation, input)) return carrying_all(expression.input_count, false);
    double last_error =
        memo->has_tight_bounds ? errors[expression.input_count - 1] : ANY_SMALL_ERROR;
    switch (operation->kind) {
    case OPERATOR_PROJECT: return project_contract(memo, operation, expression, metric, last_error);
    case OPERATOR_SELECT:
        return select_contract(memo, operation, input, metric,
                               memo->has_tight_bounds ? errors[0] : ANY_SMALL_ERROR);
    case OPERATOR_JOIN:
        contract = binary_contract(operation->function, sign_of(memo, input),
                                   sign_of(memo, expression.inputs[1]), metric, last_error);
        break;
    case OPERATOR_SET:
        if (operation->function == FUNCTION_UNION_ALL) contract = carrying_all(2, true);
        break;
    case OPERATOR_ZIP: return carrying_all(expression.input_count, true);
    case OPERATOR_AGGREGATE:
    case OPERATOR_SUMMARY_BUILD:
    case OPERATOR_SUMMARY_MERGE:
        contract = reduction_contract(memo, operation, input, metric);
        break;
    default: break;
    }
    /* An estimated top-k may return other rows, which no operator across rows can allow for. */
    for (uint32_t i = 0; i < expression.input_count; i++)
        if (memo->groups.traits[expression.inputs[i].index] & TRAIT_RANKED)
            contract.carries[i] = false;
    return contract;
}

/* A subquery can see one sample at each of its steps, which multiplies the stream's weight. */
static bool repeats_samples(const Memo *memo, GroupId group) {
    for (; group_operation(memo, group)->kind != OPERATOR_SCAN; group = group_input(memo, group, 0))
        if (operator_has_steps(group_operation(memo, group)->kind)) return true;
    return false;
}

double stream_norm(const Memo *memo, GroupId state, const Answer *answer) {
    if (!(memo->groups.traits[state.index] & TRAIT_RAW_VALUES) ||
        group_is_relational(memo, state) || repeats_samples(memo, state))
        return NAN;
    const SourceFacts *facts =
        &memo->sources.items[memo->groups.source[state.index].index].facts.stated;
    if (answer->function == FUNCTION_COUNT) return NAN;
    if (answer->metric == METRIC_STREAM_L1 && facts->has_l1_norm) return facts->l1_norm;
    if (answer->metric == METRIC_STREAM_L2 && facts->has_l2_norm) return facts->l2_norm;
    return NAN;
}

Accuracy accuracy_of_readout(const Memo *memo, CandidateId readout, Guarantee guarantee) {
    GroupId state = candidate_input(memo, readout, 0);
    const Answer *answer = candidate_answer(memo, readout);
    double failure = guarantee.failure_probability;
    Accuracy accuracy = {guarantee.error, failure, 0, candidate_level(memo, readout)->metric};
    if (failure > 0)
        accuracy.failure_in_all = fmin(1, failure * memo->groups.value_bound[state.index]);
    if (answer->function == FUNCTION_TOPK) accuracy.failure_per_value = accuracy.failure_in_all;
    if (accuracy.metric != answer->metric && isfinite(accuracy.error))
        accuracy.error *= stream_norm(memo, state, answer);
    return accuracy;
}

bool accuracy_through(const Memo *memo, CandidateId candidate, const Accuracy *inputs,
                      Accuracy *output) {
    uint32_t count = memo->candidates.input_count[candidate.index];
    *output = (Accuracy){0};
    for (uint32_t i = 0; i < count && !output->metric; i++) output->metric = inputs[i].metric;
    if (!output->metric) return true;

    double errors[MAX_INPUTS] = {0};
    for (uint32_t i = 0; i < count; i++) errors[i] = inputs[i].error;
    Contract contract = contract_at(memo, candidate, output->metric, errors);
    for (uint32_t i = 0; i < count; i++) {
        const Accuracy *input = &inputs[i];
        if (!input->metric) continue;
        if (input->metric != output->metric || !contract.carries[i] ||
            !within_limit(input->error, contract.largest_error[i]))
            return false;
        if (contract.factor[i] == 0) continue;
        double error = contract.factor[i] * input->error;
        output->error = contract.takes_largest ? fmax(output->error, error) : output->error + error;
        output->failure_per_value +=
            contract.reduces ? input->failure_in_all : input->failure_per_value;
        output->failure_in_all += input->failure_in_all;
    }
    output->failure_per_value = fmin(output->failure_per_value, 1);
    output->failure_in_all = fmin(output->failure_in_all, 1);
    return true;
}

double accuracy_failure(const Memo *memo, Accuracy accuracy, const Target *target, GroupId root) {
    if (accuracy.failure_per_value == 0) return 0;
    double covered = target_values_covered(target, memo->groups.value_bound[root.index]);
    return fmin(accuracy.failure_in_all, accuracy.failure_per_value * covered);
}

bool accuracy_meets(const Memo *memo, Accuracy accuracy, const Target *target, GroupId root) {
    if (!accuracy.metric) return true;
    return target->error > 0 && target_metrics(target) & METRIC_BIT(accuracy.metric) &&
           within_limit(accuracy.error, target->error) &&
           (target->any_failure_probability ||
            within_limit(accuracy_failure(memo, accuracy, target, root),
                         target->failure_probability));
}

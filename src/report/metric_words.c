#include "report/metric_words.h"

#include "plan/describe.h"
#include "plan/obstacles.h"
#include "report/page.h"

static const char *common_name(const Operation *operation) {
    if (operation->kind == OPERATOR_SUBQUERY) return "a subquery";
    if (operation->kind == OPERATOR_TABLE_JOIN) return "a join";
    if (function_is_comparison(operation->function)) return "a comparison";
    switch (operation->function) {
    case FUNCTION_ADD: return "an addition";
    case FUNCTION_SUBTRACT: return "a subtraction";
    case FUNCTION_MULTIPLY: return "a multiplication";
    case FUNCTION_DIVIDE: return "a division";
    default: return NULL;
    }
}

static void add_operator(const Memo *memo, CandidateId candidate, Text *text) {
    const Operation *operation = candidate_operation(memo, candidate);
    if (common_name(operation)) {
        text_add(text, common_name(operation));
        return;
    }
    Text words = {0};
    describe_candidate(memo, candidate, &words);
    text_add(text, operation->kind == OPERATOR_FILTER ? "the comparison `" : "`");
    page_add_brief(text, text_string(&words), false);
    text_add_char(text, '`');
    text_free(&words);
}

static void add_metrics(MetricSet metrics, Text *text) {
    for (Metric metric = 1; metric < METRIC_COUNT; metric++) {
        if (!(metrics & METRIC_BIT(metric))) continue;
        metrics &= (MetricSet)~METRIC_BIT(metric);
        text_format(text, "%s%s", metric_name(metric), metrics ? " or " : " error");
    }
}

/* Some contracts hold only once a fact is known. */
static const char *missing_fact(const Memo *memo, Metric metric, Barrier barrier) {
    Function function = candidate_operation(memo, barrier.candidate)->function;
    GroupId input = candidate_input(memo, barrier.candidate, barrier.input);
    if (memo->groups.traits[input.index] & TRAIT_RANKED)
        return ", as an estimated top-k may return other rows";
    /* No stated fact helps past these. */
    const Operation *operation = candidate_operation(memo, barrier.candidate);
    if (operation->kind == OPERATOR_SELECT)
        return metrics_carried(memo, barrier.candidate, 0)
                   ? ""
                   : ", as one of its items passes no error bound on, such as a division of "
                     "integers or a rounding";
    if (group_is_relational(memo, input) && operation->grouping &&
        term_of(&memo->ir, operation->value)->kind != TERM_INPUT)
        return ", as no error bound passes from a subquery into an aggregate";
    if (metric == METRIC_ABSOLUTE && function == FUNCTION_SUM)
        return ", as nothing says how many terms it adds (series_count)";
    bool adds = function == FUNCTION_SUM || function == FUNCTION_AVG ||
                function == FUNCTION_QUANTILE || function == FUNCTION_ADD;
    if (metric == METRIC_RELATIVE && adds && memo->groups.sign[input.index] == SIGN_UNKNOWN)
        return ", as its values are not stated to be of one sign (column_signs)";
    return "";
}

void describe_barrier(const Memo *memo, Metric metric, Barrier barrier, Text *text) {
    text_format(text, "bounds %s error, and ", metric_name(metric));
    add_operator(memo, barrier.candidate, text);
    MetricSet carried = metrics_carried(memo, barrier.candidate, barrier.input);
    text_add(text, carried ? " needs " : " needs exact values");
    add_metrics(carried, text);
    text_add(text, missing_fact(memo, metric, barrier));
}

void describe_other_metric(Metric metric, const Target *target, Text *text) {
    text_format(text, "bounds %s error, and the target is in %s error (accuracy_metric)",
                metric_name(metric), metric_name(target->metric));
}

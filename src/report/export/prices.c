#include "report/export/prices.h"

#include "cost/estimates.h"
#include "memo/value_bound.h"

#include <math.h>

/* The cost model gives a grouping without stated counts a group for each series. That is safe for
 * its work, but would make a sum as dear to store as all that it sums. */
#define ASSUMED_GROUPING_SHARE 0.1

static double price_of_run(const Prices *prices, CandidateId candidate, Run run) {
    run.runs_per_second = 1;
    return fmin(cost_of_run(&prices->costs, candidate, (SummaryId){0}, run), MOST_ROWS);
}

double price_of_operator(const Prices *prices, CandidateId candidate) {
    return price_of_run(prices, candidate, (Run){0});
}

static double price_of_selecting(const Prices *prices, GroupId range) {
    const Memo *memo = prices->costs.memo;
    GroupId scan = range;
    while (group_operation(memo, scan)->kind != OPERATOR_SCAN) scan = group_input(memo, scan, 0);
    return price_of_run(prices, memo->groups.first_candidate[scan.index],
                        (Run){.seconds = interval_seconds(memo, range),
                              .latest_only = group_operation(memo, range)->flags & FLAG_LATEST});
}

static double price_as_written(const Prices *prices, GroupId group) {
    const Memo *memo = prices->costs.memo;
    if (memo->groups.shape[group.index] == SHAPE_STREAM) return 0;
    CandidateId written = memo->groups.first_candidate[group.index];
    const Operation *operation = candidate_operation(memo, written);
    double inputs = operation->kind == OPERATOR_TIME_RANGE ? price_of_selecting(prices, group) : 0;
    FOR_EACH_INPUT (input, memo, written)
        inputs += prices->as_written[memo->inputs.group[input.index].index];
    if (operation->kind == OPERATOR_SUBQUERY) {
        double rows_a_step = prices->costs.rows[group_input(memo, group, 0).index];
        if (rows_a_step > 0) inputs *= prices->costs.rows[group.index] / rows_a_step;
    }
    return fmin(price_of_operator(prices, written) + inputs, MOST_ROWS);
}

static double series_to_record(const Prices *prices, GroupId group) {
    const Memo *memo = prices->costs.memo;
    const double *modelled = prices->costs.series;
    CandidateId written = memo->groups.first_candidate[group.index];
    const Operation *operation = candidate_operation(memo, written);
    double share = memo->candidates.input_count[written.index] ? 0 : 1;
    FOR_EACH_INPUT (input, memo, written) {
        uint32_t row = memo->inputs.group[input.index].index;
        if (memo->groups.shape[row] != SHAPE_SCALAR)
            share = fmax(share, prices->series[row] / fmax(modelled[row], 1));
    }
    if (operation->kind == OPERATOR_AGGREGATE && operation->grouping != GROUPING_SERIES) {
        bool is_counted =
            operation->grouping == GROUPING_BY &&
            isfinite(key_combination_bound(memo, group_input(memo, group, 0), operation->keys));
        share = is_counted ? 1 : share * ASSUMED_GROUPING_SHARE;
    }
    return fmax(modelled[group.index] * share, 1);
}

Prices prices_estimate(const Memo *memo, CostModel model) {
    Prices prices = {costs_estimate(memo, model), ALLOCATE(double, memo->groups.count),
                     ALLOCATE(double, memo->groups.count)};
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        prices.as_written[group.index] = price_as_written(&prices, group);
        prices.series[group.index] = series_to_record(&prices, group);
    }
    return prices;
}

void prices_free(Prices *prices) {
    costs_free(&prices->costs);
    free(prices->as_written);
    free(prices->series);
}

double price_of_recording(const Prices *prices, GroupId result, int64_t interval_ms) {
    const CostModel *model = &prices->costs.model;
    double per_series =
        APPEND_OPERATIONS * model->operation_price +
        model->stored_sample_bytes * RETENTION_DAYS * 86400 * model->disk_byte_second_price +
        SERIES_BYTES * (double)interval_ms / 1000 * model->memory_byte_second_price;
    return RULE_OPERATIONS * model->operation_price + prices->series[result.index] * per_series;
}

double price_of_reading(const Prices *prices, GroupId result, bool drops_labels) {
    const CostModel *model = &prices->costs.model;
    double operations = 1 + model->per_range_row + (drops_labels ? model->per_output_group : 0);
    return prices->series[result.index] *
           (operations * model->operation_price + SAMPLE_BYTES * model->scanned_byte_price);
}

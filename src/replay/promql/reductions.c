/* Aggregates of a group's rows, or of a series' samples. None of this uses a state, so that a slip
 * in one shows against the other. */
#include "replay/exact.h"
#include "replay/promql/promql.h"
#include "replay/states/state.h"

#include <math.h>

/* Compensated, and wide enough that a mean does not overflow. */
static long double sum_of(Machine *machine, Reduced input) {
    long double sum = 0, lost = 0;
    for (uint32_t i = 0; i < input.count; i++) {
        long double term = machine_rounded(machine, input.rows[i].value), next = sum + term;
        lost += fabsl(sum) >= fabsl(term) ? sum - next + term : term - next + sum;
        sum = next;
    }
    return isfinite(sum) ? sum + lost : sum;
}

static double variance_of(Machine *machine, Reduced input) {
    long double first = input.rows[0].value, sum = 0, squares = 0;
    for (uint32_t i = 0; i < input.count; i++) sum += input.rows[i].value - first;
    for (uint32_t i = 0; i < input.count; i++) {
        long double deviation =
            machine_rounded(machine, input.rows[i].value) - first - sum / input.count;
        squares += deviation * deviation;
    }
    return (double)(squares / input.count);
}

static double extreme_of(Reduced input, double (*pick)(double, double)) {
    double extreme = NAN;
    for (uint32_t i = 0; i < input.count; i++)
        if (!isnan(input.rows[i].value)) extreme = pick(extreme, input.rows[i].value);
    return extreme;
}

static double quantile_of(Reduced input) {
    double q = input.parameter;
    if (!(q >= 0 && q <= 1)) return q * INFINITY;
    double *values = ALLOCATE(double, input.count);
    for (uint32_t i = 0; i < input.count; i++) values[i] = input.rows[i].value;
    sort_numbers(values, input.count);
    double result = exact_quantile(values, input.count, q);
    free(values);
    return result;
}

static double frequency_statistic_of(Function function, Reduced input) {
    uint64_t *items = ALLOCATE(uint64_t, input.count);
    for (uint32_t i = 0; i < input.count; i++) items[i] = state_item_of_number(input.rows[i].value);
    double result = exact_frequency_statistic(function, items, input.count);
    free(items);
    return result;
}

static double count_steps(Reduced input, bool only_falls) {
    double count = 0;
    for (uint32_t i = 1; i < input.count; i++) {
        double before = input.rows[i - 1].value, after = input.rows[i].value;
        count += only_falls ? after < before : after != before && !(isnan(after) && isnan(before));
    }
    return count;
}

static double seconds_between(int64_t from_ms, int64_t to_ms) {
    return (double)(to_ms - from_ms) / 1000;
}

/* The change is stretched to an end of the range if a sample lies near it, and otherwise by half a
 * gap. A counter is not stretched back past the time at which it would have been zero. */
static double extrapolated_change(Function function, Reduced input) {
    const Row *first = input.rows, *last = first + input.count - 1;
    bool is_counter = function != FUNCTION_DELTA;
    double change = last->value - first->value;
    for (const Row *row = first; is_counter && row < last; row++)
        if (row[1].value < row->value) change += row->value;
    double covered = seconds_between(first->time_ms, last->time_ms),
           gap = covered / (input.count - 1);
    double before = seconds_between(input.range.after_ms, first->time_ms);
    double after = seconds_between(last->time_ms, input.range.until_ms);
    if (before >= gap * 1.1) before = gap / 2;
    if (after >= gap * 1.1) after = gap / 2;
    if (is_counter && change > 0 && first->value >= 0)
        before = fmin(before, covered * (first->value / change));
    double factor = (covered + before + after) / covered;
    if (function == FUNCTION_RATE)
        factor /= seconds_between(input.range.after_ms, input.range.until_ms);
    return change * factor;
}

static double latest_change(Function function, Reduced input) {
    const Row *last = &input.rows[input.count - 1], *previous = last - 1;
    double change = last->value - previous->value;
    if (function == FUNCTION_IDELTA) return change;
    return (last->value < previous->value ? last->value : change) /
           seconds_between(previous->time_ms, last->time_ms);
}

/* By least squares: the slope, or the value `parameter` seconds after the evaluation. */
static double fitted_line(Machine *machine, Function function, Reduced input) {
    long double first = input.rows[0].value, mean_time = 0, mean_value = 0, spread = 0,
                together = 0;
    for (uint32_t i = 0; i < input.count; i++) {
        mean_time += seconds_between(input.time_ms, input.rows[i].time_ms);
        mean_value += input.rows[i].value - first;
    }
    mean_time /= input.count, mean_value /= input.count;
    for (uint32_t i = 0; i < input.count; i++) {
        long double time = seconds_between(input.time_ms, input.rows[i].time_ms) - mean_time;
        spread += time * time;
        together += time * (machine_rounded(machine, input.rows[i].value) - first - mean_value);
    }
    long double slope = together / spread;
    return (double)(function == FUNCTION_DERIV
                        ? slope
                        : first + mean_value + slope * (input.parameter - mean_time));
}

static bool reduce_two_or_more(Machine *machine, Function function, Reduced input, double *result) {
    if (input.count < 2) return false;
    if (function == FUNCTION_IRATE || function == FUNCTION_IDELTA)
        *result = latest_change(function, input);
    else if (function == FUNCTION_DERIV || function == FUNCTION_PREDICT_LINEAR)
        *result = fitted_line(machine, function, input);
    else
        *result = machine_rounded(machine, extrapolated_change(function, input));
    return true;
}

bool reduce_rows(Machine *machine, Function function, Reduced input, double *result) {
    switch (function) {
    case FUNCTION_SUM: *result = (double)sum_of(machine, input); break;
    case FUNCTION_AVG: *result = (double)(sum_of(machine, input) / input.count); break;
    case FUNCTION_COUNT: *result = input.count; break;
    case FUNCTION_MIN: *result = extreme_of(input, fmin); break;
    case FUNCTION_MAX: *result = extreme_of(input, fmax); break;
    case FUNCTION_STDVAR: *result = variance_of(machine, input); break;
    case FUNCTION_STDDEV: *result = sqrt(variance_of(machine, input)); break;
    case FUNCTION_QUANTILE: *result = machine_rounded(machine, quantile_of(input)); break;
    case FUNCTION_GROUP:
    case FUNCTION_PRESENT: *result = 1; break;
    case FUNCTION_DISTINCT:
    case FUNCTION_ENTROPY:
    case FUNCTION_L2: *result = frequency_statistic_of(function, input); break;
    case FUNCTION_FIRST: *result = input.rows[0].value; break;
    case FUNCTION_LAST: *result = input.rows[input.count - 1].value; break;
    case FUNCTION_RESETS:
    case FUNCTION_CHANGES: *result = count_steps(input, function == FUNCTION_RESETS); break;
    default: return reduce_two_or_more(machine, function, input, result);
    }
    return true;
}

/* Exact states. They treat NaN and the infinities as the aggregates that they stand for do. */
#include "replay/states/kind.h"

#include <math.h>

/* With what rounding took off, so that the way rows are split into windows hardly shows. It is wide
 * enough that a mean of finite values is finite, as Prometheus's is. */
typedef struct {
    State state;
    long double sum;
    double lost;
} Sum;

static void add_term(Sum *sum, long double term) {
    long double next = sum->sum + term;
    if (isfinite(next))
        sum->lost += (double)(fabsl(sum->sum) >= fabsl(term) ? sum->sum - next + term
                                                             : term - next + sum->sum);
    sum->sum = next;
}

static void update_sum(State *state, const StateRow *row) { add_term((Sum *)state, row->value); }

static void merge_sum(State *into, const State *other) {
    add_term((Sum *)into, ((const Sum *)other)->sum);
    ((Sum *)into)->lost += ((const Sum *)other)->lost;
}

static bool read_sum(State *state, const StateQuestion *question, double *result) {
    long double sum = ((Sum *)state)->sum + ((Sum *)state)->lost;
    *result = (double)(question->function == FUNCTION_AVG ? sum / state->rows : sum);
    return true;
}

const StateKind sum_states = {sizeof(Sum), update_sum, merge_sum, .read = read_sum};
const StateKind mean_states = {sizeof(Sum), update_sum, merge_sum, .read = read_sum};

/* Every state counts its rows. */
static void update_count(State *state, const StateRow *row) { (void)state, (void)row; }

static void merge_count(State *into, const State *other) { (void)into, (void)other; }

static bool read_count(State *state, const StateQuestion *question, double *result) {
    (void)question;
    *result = (double)state->rows;
    return true;
}

const StateKind count_states = {sizeof(State), update_count, merge_count, .read = read_count};

typedef struct {
    State state;
    double value;
} Extreme;

static void update_min(State *state, const StateRow *row) {
    double *least = &((Extreme *)state)->value;
    if (!state->rows || row->value < *least || isnan(*least)) *least = row->value;
}

static void update_max(State *state, const StateRow *row) {
    double *greatest = &((Extreme *)state)->value;
    if (!state->rows || row->value > *greatest ||
        isnan(state->shape.nan_is_greatest ? row->value : *greatest))
        *greatest = row->value;
}

static void merge_extreme(State *into, const State *other) {
    into->kind->update(into, &(StateRow){.value = ((const Extreme *)other)->value});
}

static bool read_extreme(State *state, const StateQuestion *question, double *result) {
    (void)question;
    *result = ((Extreme *)state)->value;
    return true;
}

const StateKind min_states = {sizeof(Extreme), update_min, merge_extreme, .read = read_extreme};
const StateKind max_states = {sizeof(Extreme), update_max, merge_extreme, .read = read_extreme};

typedef struct {
    State state;
    double mean, squared_deviations;
} Variance;

static void pool(Variance *into, double rows, double mean, double squared_deviations) {
    double earlier = (double)into->state.rows, share = rows / (earlier + rows);
    double gap = mean - into->mean;
    into->mean += gap * share;
    into->squared_deviations += squared_deviations + earlier * share * gap * gap;
}

static void update_variance(State *state, const StateRow *row) {
    pool((Variance *)state, 1, row->value, isfinite(row->value) ? 0 : NAN);
}

static void merge_variance(State *into, const State *other) {
    const Variance *part = (const Variance *)other;
    pool((Variance *)into, (double)other->rows, part->mean, part->squared_deviations);
}

static bool read_variance(State *state, const StateQuestion *question, double *result) {
    Function function = question->function;
    bool of_sample = function == FUNCTION_SAMPLE_STDVAR || function == FUNCTION_SAMPLE_STDDEV;
    if (of_sample && state->rows < 2) return false;
    *result = ((Variance *)state)->squared_deviations / (double)(state->rows - of_sample);
    if (function == FUNCTION_STDDEV || function == FUNCTION_SAMPLE_STDDEV) *result = sqrt(*result);
    return true;
}

const StateKind variance_states = {sizeof(Variance), update_variance, merge_variance,
                                   .read = read_variance};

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

typedef struct {
    State state;
    NumberVector values; /* but for NaNs */
    bool in_order;
} Sorted;

static void update_sorted(State *state, const StateRow *row) {
    Sorted *sorted = (Sorted *)state;
    if (!isnan(row->value)) VECTOR_PUSH(&sorted->values, row->value);
    sorted->in_order = false;
}

static uint32_t end_of_run(const NumberVector *values, uint32_t start) {
    uint32_t end = MIN(start + 1, values->count);
    while (end < values->count && values->items[end - 1] <= values->items[end]) end++;
    return end;
}

/* Merges ascending runs in pairs, so k windows that are each in order take log k passes. */
static void put_in_order(Sorted *sorted) {
    NumberVector *values = &sorted->values, merged = {0};
    while (!sorted->in_order && end_of_run(values, 0) < values->count) {
        merged.count = 0;
        VECTOR_RESERVE(&merged, values->count);
        while (merged.count < values->count) {
            uint32_t left = merged.count, middle = end_of_run(values, left), right = middle,
                     end = end_of_run(values, middle);
            const double *from = values->items;
            double *to = merged.items + left;
            /* Which run comes next cannot be predicted, so no branch depends on it. */
            while (left < middle && right < end) {
                uint32_t from_right = from[right] < from[left];
                *to++ = from[right] < from[left] ? from[right] : from[left];
                right += from_right;
                left += 1 - from_right;
            }
            while (left < middle) *to++ = from[left++];
            while (right < end) *to++ = from[right++];
            merged.count = end;
        }
        NumberVector spare = *values;
        *values = merged;
        merged = spare;
    }
    VECTOR_FREE(&merged);
    sorted->in_order = true;
}

/* A window is put in order when it is first merged, which changes none of its answers. */
static void merge_sorted(State *into, const State *other) {
    put_in_order((Sorted *)other);
    const NumberVector *values = &((const Sorted *)other)->values;
    for (uint32_t i = 0; i < values->count; i++)
        update_sorted(into, &(StateRow){.value = values->items[i]});
}

static double sorted_value_at(const State *state, uint64_t rank) {
    return ((const Sorted *)state)->values.items[rank];
}

static bool read_sorted(State *state, const StateQuestion *question, double *result) {
    Sorted *sorted = (Sorted *)state;
    put_in_order(sorted);
    *result = interpolated_quantile(state, state->rows - sorted->values.count, question->parameter,
                                    sorted_value_at);
    return true;
}

static void release_sorted(State *state) { VECTOR_FREE(&((Sorted *)state)->values); }

static size_t sorted_bytes(const State *state) {
    return ((const Sorted *)state)->values.capacity * sizeof(double);
}

const StateKind sorted_states = {sizeof(Sorted),
                                 update_sorted,
                                 merge_sorted,
                                 .read = read_sorted,
                                 .release = release_sorted,
                                 .further_bytes = sorted_bytes};

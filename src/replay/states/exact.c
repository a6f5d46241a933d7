/* Exact states. They treat NaN and the infinities as the aggregates that they stand for do. */
#include "replay/states/kind.h"

#include <math.h>

/* With what rounding took off, so that the way rows are split into windows hardly shows. */
typedef struct {
    State state;
    double sum, lost;
} Sum;

static void add_term(Sum *sum, double term) {
    double next = sum->sum + term;
    if (isfinite(next))
        sum->lost += fabs(sum->sum) >= fabs(term) ? sum->sum - next + term : term - next + sum->sum;
    sum->sum = next;
}

static void update_sum(State *state, const StateRow *row) { add_term((Sum *)state, row->value); }

static void merge_sum(State *into, const State *other) {
    add_term((Sum *)into, ((const Sum *)other)->sum);
    ((Sum *)into)->lost += ((const Sum *)other)->lost;
}

static bool read_sum(State *state, const StateQuestion *question, double *result) {
    (void)question;
    *result = ((Sum *)state)->sum + ((Sum *)state)->lost;
    return true;
}

const StateKind sum_states = {sizeof(Sum), update_sum, merge_sum, .read = read_sum};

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
    int64_t time_ms;
    double value;
} Sample;

static double seconds_between(int64_t from_ms, int64_t to_ms) {
    return (double)(to_ms - from_ms) / 1000;
}

typedef struct {
    Sample first, last;
    double taken_by_resets;
} Stretch;

typedef struct {
    State state;
    Stretch stretch;
} Counter;

static Stretch joined(Stretch earlier, Stretch later) {
    double reset = later.first.value < earlier.last.value ? earlier.last.value : 0;
    return (Stretch){earlier.first, later.last,
                     earlier.taken_by_resets + reset + later.taken_by_resets};
}

static void add_stretch(State *state, Stretch added) {
    Stretch *own = &((Counter *)state)->stretch;
    if (!state->rows)
        *own = added;
    else
        *own = added.last.time_ms < own->first.time_ms ? joined(added, *own) : joined(*own, added);
}

static void update_counter(State *state, const StateRow *row) {
    Sample sample = {row->time_ms, row->value};
    add_stretch(state, (Stretch){sample, sample, 0});
}

static void merge_counter(State *into, const State *other) {
    add_stretch(into, ((const Counter *)other)->stretch);
}

/* A series is taken to reach an end of the range if it comes about one sample close. Otherwise it
 * is taken to go on for half a sample. */
static double extension(double gap, double spacing) {
    return gap >= 1.1 * spacing ? spacing / 2 : gap;
}

static bool read_counter(State *state, const StateQuestion *question, double *result) {
    Stretch seen = ((Counter *)state)->stretch;
    double sampled = seconds_between(seen.first.time_ms, seen.last.time_ms);
    if (sampled <= 0) return false;
    double rise = seen.last.value - seen.first.value + seen.taken_by_resets;
    double spacing = sampled / (double)(state->rows - 1);
    double before =
        extension(seconds_between(question->range_start_ms, seen.first.time_ms), spacing);
    double after = extension(seconds_between(seen.last.time_ms, question->range_end_ms), spacing);
    /* A counter was never below zero. */
    if (rise > 0 && seen.first.value >= 0)
        before = fmin(before, sampled * (seen.first.value / rise));
    double factor = (sampled + before + after) / sampled;
    if (question->function == FUNCTION_RATE)
        factor /= seconds_between(question->range_start_ms, question->range_end_ms);
    *result = rise * factor;
    return true;
}

const StateKind counter_states = {sizeof(Counter), update_counter, merge_counter,
                                  .read = read_counter};

typedef struct {
    State state;
    Sample previous, last;
} LastTwo;

static void offer_sample(LastTwo *kept, uint64_t rows, Sample sample) {
    if (!rows || sample.time_ms >= kept->last.time_ms) {
        kept->previous = kept->last;
        kept->last = sample;
    } else if (rows == 1 || sample.time_ms > kept->previous.time_ms) {
        kept->previous = sample;
    }
}

static void update_last_two(State *state, const StateRow *row) {
    offer_sample((LastTwo *)state, state->rows, (Sample){row->time_ms, row->value});
}

static void merge_last_two(State *into, const State *other) {
    const LastTwo *part = (const LastTwo *)other;
    offer_sample((LastTwo *)into, into->rows, part->last);
    if (other->rows > 1) offer_sample((LastTwo *)into, into->rows + 1, part->previous);
}

static bool read_last_two(State *state, const StateQuestion *question, double *result) {
    (void)question;
    Sample previous = ((LastTwo *)state)->previous, last = ((LastTwo *)state)->last;
    if (state->rows < 2 || previous.time_ms == last.time_ms) return false;
    double rise = last.value < previous.value ? last.value : last.value - previous.value;
    *result = rise / seconds_between(previous.time_ms, last.time_ms);
    return true;
}

const StateKind irate_states = {sizeof(LastTwo), update_last_two, merge_last_two,
                                .read = read_last_two};

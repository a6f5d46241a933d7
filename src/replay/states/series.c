/* Exact states of one series, which read its samples' times or their order. */
#include "replay/states/kind.h"

#include <math.h>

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
    uint64_t resets, changes;
} Stretch;

typedef struct {
    State state;
    Stretch stretch;
} Course;

static Stretch joined(Stretch earlier, Stretch later) {
    double from = earlier.last.value, to = later.first.value;
    bool resets = to < from, changes = to != from && !(isnan(to) && isnan(from));
    return (Stretch){earlier.first, later.last,
                     earlier.taken_by_resets + (resets ? from : 0) + later.taken_by_resets,
                     earlier.resets + resets + later.resets,
                     earlier.changes + changes + later.changes};
}

static void add_stretch(State *state, Stretch added) {
    Stretch *own = &((Course *)state)->stretch;
    if (!state->rows)
        *own = added;
    else
        *own = added.last.time_ms < own->first.time_ms ? joined(added, *own) : joined(*own, added);
}

static void update_course(State *state, const StateRow *row) {
    Sample sample = {row->time_ms, row->value};
    add_stretch(state, (Stretch){.first = sample, .last = sample});
}

static void merge_course(State *into, const State *other) {
    add_stretch(into, ((const Course *)other)->stretch);
}

/* A series is taken to reach an end of the range if it comes about one sample close. Otherwise it
 * is taken to go on for half a sample. */
static double extension(double gap, double spacing) {
    return gap >= 1.1 * spacing ? spacing / 2 : gap;
}

static bool read_rise(State *state, const StateQuestion *question, double *result) {
    Stretch seen = ((Course *)state)->stretch;
    double sampled = seconds_between(seen.first.time_ms, seen.last.time_ms);
    if (sampled <= 0) return false;
    bool is_counter = question->function != FUNCTION_DELTA;
    double rise = seen.last.value - seen.first.value + (is_counter ? seen.taken_by_resets : 0);
    double spacing = sampled / (double)(state->rows - 1);
    double before =
        extension(seconds_between(question->range_start_ms, seen.first.time_ms), spacing);
    double after = extension(seconds_between(seen.last.time_ms, question->range_end_ms), spacing);
    /* A counter was never below zero. */
    if (is_counter && rise > 0 && seen.first.value >= 0)
        before = fmin(before, sampled * (seen.first.value / rise));
    double factor = (sampled + before + after) / sampled;
    if (question->function == FUNCTION_RATE)
        factor /= seconds_between(question->range_start_ms, question->range_end_ms);
    *result = rise * factor;
    return true;
}

const StateKind counter_states = {sizeof(Course), update_course, merge_course, .read = read_rise};

static bool read_gauge(State *state, const StateQuestion *question, double *result) {
    const Stretch *seen = &((Course *)state)->stretch;
    switch (question->function) {
    case FUNCTION_DELTA: return read_rise(state, question, result);
    case FUNCTION_CHANGES: *result = (double)seen->changes; break;
    case FUNCTION_RESETS: *result = (double)seen->resets; break;
    case FUNCTION_LAST: *result = seen->last.value; break;
    default: *result = 1;
    }
    return true;
}

const StateKind gauge_states = {sizeof(Course), update_course, merge_course, .read = read_gauge};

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

/* Times count from a sample's, so that their squares keep their digits. */
typedef struct {
    State state;
    int64_t origin_ms;
    double mean_seconds, mean_value;
    double seconds_by_seconds, seconds_by_value; /* sums of products of deviations */
} Trend;

static void merge_trend(State *into, const State *other) {
    Trend *trend = (Trend *)into;
    const Trend *part = (const Trend *)other;
    if (!into->rows) trend->origin_ms = part->origin_ms;
    double earlier = (double)into->rows,
           share = (double)other->rows / (earlier + (double)other->rows);
    double later = seconds_between(trend->origin_ms, part->origin_ms) + part->mean_seconds -
                   trend->mean_seconds;
    double higher = part->mean_value - trend->mean_value;
    trend->mean_seconds += later * share;
    trend->mean_value += higher * share;
    trend->seconds_by_seconds += part->seconds_by_seconds + earlier * share * later * later;
    trend->seconds_by_value += part->seconds_by_value + earlier * share * later * higher;
}

static void update_trend(State *state, const StateRow *row) {
    Trend one = {.state.rows = 1,
                 .origin_ms = row->time_ms,
                 .mean_value = row->value,
                 .seconds_by_value = isfinite(row->value) ? 0 : NAN};
    merge_trend(state, &one.state);
}

static bool read_trend(State *state, const StateQuestion *question, double *result) {
    const Trend *trend = (Trend *)state;
    *result = trend->seconds_by_value / trend->seconds_by_seconds;
    if (question->function == FUNCTION_PREDICT_LINEAR)
        *result = trend->mean_value +
                  *result * (seconds_between(trend->origin_ms, question->evaluation_ms) +
                             question->parameter - trend->mean_seconds);
    return state->rows > 1;
}

const StateKind trend_states = {sizeof(Trend), update_trend, merge_trend, .read = read_trend};

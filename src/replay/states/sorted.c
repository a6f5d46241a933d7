/* Every value, in ascending runs. A merge only joins the lists of runs, and a readout selects its
 * rank among them. */
#include "replay/states/kind.h"

#include <math.h>
#include <string.h>

/* More are merged into one before they are passed on. */
enum { MOST_RUNS = 16 };

typedef struct {
    State state;
    NumberVector values;  /* but for NaNs */
    IndexVector run_ends; /* any values after the last are in no order */
} Sorted;

static void update_sorted(State *state, const StateRow *row) {
    if (!isnan(row->value)) VECTOR_PUSH(&((Sorted *)state)->values, row->value);
}

static bool is_in_runs(const Sorted *sorted) {
    return sorted->values.count == (sorted->run_ends.count ? VECTOR_LAST(&sorted->run_ends) : 0);
}

static uint32_t end_of_run(const NumberVector *values, uint32_t start) {
    uint32_t end = MIN(start + 1, values->count);
    while (end < values->count && values->items[end - 1] <= values->items[end]) end++;
    return end;
}

/* Merges ascending runs in pairs, so k windows that are each in order take log k passes. */
static void put_in_order(Sorted *sorted) {
    NumberVector *values = &sorted->values, merged = {0};
    while (end_of_run(values, 0) < values->count) {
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
    sorted->run_ends.count = 0;
    VECTOR_PUSH(&sorted->run_ends, values->count);
}

/* A window is put in order when it is first merged, which changes none of its answers. */
static void merge_sorted(State *state, const State *other) {
    Sorted *into = (Sorted *)state, *from = (Sorted *)other;
    if (!from->values.count) return;
    if (!is_in_runs(into)) put_in_order(into);
    if (!is_in_runs(from) || from->run_ends.count > MOST_RUNS) put_in_order(from);
    uint32_t start = into->values.count;
    VECTOR_RESERVE(&into->values, (size_t)start + from->values.count);
    memcpy(into->values.items + start, from->values.items, from->values.count * sizeof(double));
    into->values.count += from->values.count;
    for (uint32_t i = 0; i < from->run_ends.count; i++)
        VECTOR_PUSH(&into->run_ends, start + from->run_ends.items[i]);
}

/* What is left of a run. The pivot's equals lie from `low` to `high`. */
typedef struct {
    uint32_t start, end, low, high;
} Span;

static uint32_t first_above(const double *values, uint32_t start, uint32_t end, double pivot,
                            bool or_equal) {
    while (start < end) {
        uint32_t middle = start + (end - start) / 2;
        if (or_equal ? values[middle] < pivot : values[middle] <= pivot)
            start = middle + 1;
        else
            end = middle;
    }
    return start;
}

/* Quickselect, which takes a binary search in each span for a round. */
static double select_rank(const double *values, Span *spans, uint32_t count, uint32_t rank) {
    Random random = {rank};
    for (uint32_t left = spans[count - 1].end;;) {
        const Span *chosen = spans;
        uint32_t place = random_below(&random, left), below = 0, up_to = 0;
        for (; place >= chosen->end - chosen->start; chosen++) place -= chosen->end - chosen->start;
        double pivot = values[chosen->start + place];
        for (Span *span = spans; span < spans + count; span++) {
            span->high = span->low = first_above(values, span->start, span->end, pivot, true);
            if (span->low < span->end && values[span->low] == pivot)
                span->high = first_above(values, span->low, span->end, pivot, false);
            below += span->low - span->start;
            up_to += span->high - span->start;
        }
        if (below <= rank && rank < up_to) return pivot;
        bool is_lower = rank < below;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            spans[kept] = is_lower ? (Span){.start = spans[i].start, .end = spans[i].low}
                                   : (Span){.start = spans[i].high, .end = spans[i].end};
            kept += spans[kept].start < spans[kept].end;
        }
        count = kept;
        left = is_lower ? below : left - up_to;
        if (!is_lower) rank -= up_to;
    }
}

static double sorted_value_at(const State *state, uint64_t rank) {
    const Sorted *sorted = (const Sorted *)state;
    const uint32_t *ends = sorted->run_ends.items, count = sorted->run_ends.count;
    if (count == 1) return sorted->values.items[rank];
    Span *spans = ALLOCATE(Span, count);
    for (uint32_t i = 0; i < count; i++)
        spans[i] = (Span){.start = i ? ends[i - 1] : 0, .end = ends[i]};
    double value = select_rank(sorted->values.items, spans, count, (uint32_t)rank);
    free(spans);
    return value;
}

static bool read_sorted(State *state, const StateQuestion *question, double *result) {
    Sorted *sorted = (Sorted *)state;
    if (!is_in_runs(sorted)) put_in_order(sorted);
    *result = interpolated_quantile(state, state->rows - sorted->values.count, question->parameter,
                                    sorted_value_at);
    return true;
}

static void release_sorted(State *state) {
    VECTOR_FREE(&((Sorted *)state)->values);
    VECTOR_FREE(&((Sorted *)state)->run_ends);
}

static size_t sorted_bytes(const State *state) {
    const Sorted *sorted = (const Sorted *)state;
    return sorted->values.capacity * sizeof(double) + sorted->run_ends.capacity * sizeof(uint32_t);
}

const StateKind sorted_states = {sizeof(Sorted),
                                 update_sorted,
                                 merge_sorted,
                                 .read = read_sorted,
                                 .release = release_sorted,
                                 .further_bytes = sorted_bytes};

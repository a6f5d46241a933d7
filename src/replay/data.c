#include "replay/data.h"

#include <math.h>

DataSource *dataset_source(Dataset *data, Symbol name) {
    uint32_t index =
        map_intern(&data->source_by_name, map_key(name.index, 0, 0, 0), data->sources.count);
    if (index == data->sources.count) VECTOR_PUSH(&data->sources, (DataSource){.name = name});
    return &data->sources.items[index];
}

static bool is_in_time_order(const DataSource *source) {
    for (uint32_t i = 1; i < source->rows.count; i++)
        if (source->rows.items[i - 1].time_ms > source->rows.items[i].time_ms) return false;
    return true;
}

void dataset_sort(Dataset *data) {
    for (uint32_t i = 0; i < data->sources.count; i++)
        if (!is_in_time_order(&data->sources.items[i]))
            VECTOR_SORT(&data->sources.items[i].rows, compare_row_times);
}

void dataset_free(Dataset *data) {
    for (uint32_t i = 0; i < data->sources.count; i++) VECTOR_FREE(&data->sources.items[i].rows);
    VECTOR_FREE(&data->sources);
    map_free(&data->source_by_name);
}

/* ---- Times ---- */

enum { DAY_MS = 86400000, SPANS_WITH_EDGES = 24, FEWEST_PER_SPAN = 3 };

/* Overlapping spans of one length, joined. */
typedef struct {
    Span span;
    int64_t length_ms;
} Stretch;

typedef VECTOR(Stretch) Stretches;

static int compare_stretches(const void *left, const void *right) {
    const Stretch *a = left, *b = right;
    return a->length_ms != b->length_ms ? COMPARE(a->length_ms, b->length_ms)
                                        : COMPARE(a->span.after_ms, b->span.after_ms);
}

static Span bounded(const DataRequest *request, Span span) {
    if (span.until_ms > ALL_TIME.until_ms / 2) span.until_ms = request->latest_ms;
    if (span.after_ms < ALL_TIME.after_ms / 2) span.after_ms = span.until_ms - DAY_MS;
    return span;
}

static Stretches join_spans(const DataRequest *request, const SourceNeed *need) {
    Stretches all = {0};
    for (uint32_t i = 0; i < need->spans.count; i++) {
        Span span = bounded(request, need->spans.items[i]);
        if (span.until_ms > span.after_ms)
            VECTOR_PUSH(&all,
                        (Stretch){span, request->is_even ? 1 : span.until_ms - span.after_ms});
    }
    VECTOR_SORT(&all, compare_stretches);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        Stretch next = all.items[i], *last = &all.items[count ? count - 1 : 0];
        if (count && last->length_ms == next.length_ms && next.span.after_ms <= last->span.until_ms)
            last->span.until_ms = MAX(last->span.until_ms, next.span.until_ms);
        else
            all.items[count++] = next;
    }
    all.count = count;
    return all;
}

/* Multiples of a round step fall on the edges of windows, whatever widths the plan has. */
static int64_t round_step(double wanted_ms) {
    static const int64_t steps[] = {1,      2,       4,       5,       10,      20,       25,
                                    50,     100,     125,     200,     250,     500,      750,
                                    1000,   1500,    2000,    3000,    5000,    7500,     10000,
                                    15000,  20000,   30000,   60000,   120000,  180000,   300000,
                                    600000, 1200000, 1800000, 3600000, 7200000, 14400000, DAY_MS};
    if (wanted_ms >= DAY_MS) return floor_to((int64_t)wanted_ms, DAY_MS);
    size_t i = 0;
    while ((double)steps[i + 1] <= wanted_ms) i++;
    return steps[i];
}

static void add_grid(DataRequest *request, Span span, int64_t step, IntegerVector *times) {
    for (int64_t time = floor_to(span.after_ms, step) + step; time <= span.until_ms; time += step) {
        uint64_t bits = request->is_even ? 0 : random_next(&request->random);
        VECTOR_PUSH(times, time - (bits & 1 ? (int64_t)((bits >> 1) % (uint64_t)step) / 2 : 0));
    }
}

static void add_edges(Span span, IntegerVector *times) {
    for (int64_t past = 0; past <= 1; past++) {
        VECTOR_PUSH(times, span.after_ms + past);
        VECTOR_PUSH(times, span.until_ms + past);
    }
}

IntegerVector data_times(DataRequest *request, const SourceNeed *need, uint32_t per_span,
                         uint32_t most) {
    Stretches stretches = join_spans(request, need);
    double spans_covered = 0;
    for (uint32_t i = 0; i < stretches.count; i++) {
        Stretch stretch = stretches.items[i];
        spans_covered +=
            (double)(stretch.span.until_ms - stretch.span.after_ms) / (double)stretch.length_ms;
    }
    /* A rate needs two samples in its range, which is worth going well past `most` for. */
    double affordable = most / fmax(spans_covered, 1);
    double density = fmin(per_span, fmax(affordable, fmin(FEWEST_PER_SPAN, 16 * affordable)));
    IntegerVector times = {0};
    for (uint32_t i = 0; i < stretches.count; i++) {
        Stretch stretch = stretches.items[i];
        if (request->is_even) {
            int64_t step = MAX(need->interval_ms, (int64_t)ceil(1 / affordable));
            add_grid(request, stretch.span, step, &times);
            continue;
        }
        add_grid(request, stretch.span, round_step((double)stretch.length_ms / density), &times);
        if (i < SPANS_WITH_EDGES) add_edges(stretch.span, &times);
    }
    uint32_t count = request->is_even ? 0 : need->spans.count;
    for (uint32_t i = 0; i < MIN(count, SPANS_WITH_EDGES); i++) {
        uint32_t chosen = count <= SPANS_WITH_EDGES ? i : random_below(&request->random, count);
        add_edges(bounded(request, need->spans.items[chosen]), &times);
    }
    integers_make_set(&times);
    VECTOR_FREE(&stretches);
    return times;
}

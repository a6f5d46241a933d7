/* What flows between operators, in either language. */
#pragma once

#include "base/id.h"
#include "base/vector.h"

/* A state that rows share. Only summaries.c looks inside. */
typedef struct HeldState HeldState;

#define LONGEST_LATENESS_MS ((1 << 30) - 1)

typedef struct {
    int64_t time_ms;  /* of a sample or a table's row; of a window, its last millisecond */
    double value;     /* a sample's, or an estimate */
    HeldState *state; /* NULL unless the row is a state. Copying the row is enough to pass it on */
    uint32_t key;     /* the engine's number for a set of labels, or for a tuple of cells */
    uint32_t late_ms : 30; /* how long after its time it arrived */
    uint32_t is_stale : 1; /* PromQL's marker for a series that has ended */
    uint32_t is_null : 1;  /* it has no `value` */
} Row;

/* The milliseconds (after_ms, until_ms]. So [start, end) is (start - 1, end - 1]. */
typedef struct {
    int64_t after_ms, until_ms;
} Span;

#define ALL_TIME ((Span){INT64_MIN / 2, INT64_MAX / 2})

/* A VECTOR of rows. Those of a stream are in time order. An operator only pushes rows: the machine
 * fills in the rest from its inputs, and frees it. */
typedef struct {
    Row *items;
    uint32_t count, capacity;
    Span span;               /* the range that they were taken from */
    double l1_norm, l2_norm; /* the greatest of any stream that an estimate in them came from */
    const char *loss;        /* which data they lack or have too much of; NULL if none */
    uint32_t references;
} Rows;

Rows *rows_new(void);
const Rows *rows_retain(const Rows *rows);
void rows_release(const Rows *rows); /* takes NULL too */

/* The position of the first row later than `time_ms`, among rows in time order. */
uint32_t rows_first_after(const Row *rows, uint32_t count, int64_t time_ms);

/* By time, then by key. */
int compare_row_times(const void *left, const void *right);

/* The greatest multiple of `width` that is at most `time_ms`. */
static inline int64_t floor_to(int64_t time_ms, int64_t width) {
    return time_ms - (time_ms % width + width) % width;
}

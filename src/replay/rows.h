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
    Span span; /* the range that they were taken from */
    /* From a machine with ideal sketches: the greatest norms of the streams that estimates came
     * from. Infinite if a sketch took in a value that is not finite, which voids its guarantee. */
    double l1_norm, l2_norm;
    bool rests_on_tie; /* an ideal sketch had to choose between items of equal weight */
    const char *loss;  /* which rows the plan lacked or could not leave out; NULL if none */
    bool is_passed_on; /* they are just a stretch of other rows, so no work went into them */
    uint32_t references;
    uint32_t states_held; /* the first rows, whose states it keeps alive */
} Rows;

Rows *rows_new(void);
const Rows *rows_retain(const Rows *rows);
void rows_release(const Rows *rows); /* takes NULL too */

/* Notes in `rows` that they derive from `input`. */
void rows_inherit(Rows *rows, const Rows *input);

/* Adds the input's rows, inherits from it, and releases it. */
void rows_absorb(Rows *rows, const Rows *input);

/* Keeps the states of the rows that were pushed alive. */
void rows_hold_states(Rows *rows);

/* Numbers the keys that it meets, from 0. Zeroed, it is empty. */
typedef struct {
    IndexVector keys;
    IndexVector number_of_key; /* stale entries are told by `keys` */
} KeyNumbers;

/* NO_INDEX if the key has no number. */
static inline uint32_t key_find(const KeyNumbers *numbers, uint32_t key) {
    if (key >= numbers->number_of_key.count) return NO_INDEX;
    uint32_t number = numbers->number_of_key.items[key];
    return number < numbers->keys.count && numbers->keys.items[number] == key ? number : NO_INDEX;
}

uint32_t key_number_anew(KeyNumbers *numbers, uint32_t key); /* which has none */

static inline uint32_t key_number(KeyNumbers *numbers, uint32_t key) {
    uint32_t number = key_find(numbers, key);
    return number == NO_INDEX ? key_number_anew(numbers, key) : number;
}

static inline void key_numbers_clear(KeyNumbers *numbers) { numbers->keys.count = 0; }
void key_numbers_free(KeyNumbers *numbers);

/* The position of the first row later than `time_ms`, among rows in time order. */
uint32_t rows_first_after(const Row *rows, uint32_t count, int64_t time_ms);

/* By time, then by key. */
int compare_row_times(const void *left, const void *right);

/* The greatest multiple of `width` that is at most `time_ms`. */
static inline int64_t floor_to(int64_t time_ms, int64_t width) {
    return time_ms - (time_ms % width + width) % width;
}

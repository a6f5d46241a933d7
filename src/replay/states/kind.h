/* What a family's implementation provides. Its own struct starts with a State, and starts zeroed.
 */
#pragma once

#include "base/random.h"
#include "replay/states/state.h"

typedef struct StateKind StateKind;

struct State {
    const StateKind *kind;
    StateShape shape;
    uint64_t rows; /* during an update or a merge: before it */
};

struct StateKind {
    size_t size;
    void (*update)(State *state, const StateRow *row);
    void (*merge)(State *into, const State *other); /* `other` has rows */

    /* These may be NULL. Readouts are asked only of a state with rows. */
    bool (*read)(State *state, const StateQuestion *question, double *result);
    void (*list)(const State *state, RankedItems *items); /* its ranked items, or its groups */
    const char *(*objection)(const double *parameters);
    void (*describe)(const State *state, StateContents *contents); /* else all rows differ */
    void (*prepare)(State *state);
    void (*release)(State *state);
    size_t (*further_bytes)(const State *state);
};

/* No state may have more counters or entries. The largest listed size has half as many. */
#define MOST_CELLS 0x1p30

/* NULL if the first `count` parameters are whole and positive, and their product is in range. */
const char *objection_to_counts(const double *parameters, size_t count);

/* Its successive numbers serve as the item's independent hashes. */
static inline Random hashes_of(uint64_t item, uint64_t seed) {
    Random salt = {seed}, mixed = {item ^ random_next(&salt)};
    return (Random){random_next(&mixed)};
}

static inline uint64_t hash_of(uint64_t item, uint64_t seed) { return hashes_of(item, seed).state; }

/* Ascending, for doubles other than NaN. */
int compare_values(const void *left, const void *right);

/* The quantile of a state's rows, interpolated as its query language does. `value_at` gives the
 * value at a rank, counted from 0, among those that are not NaN. */
double interpolated_quantile(const State *state, uint64_t nan_count, double quantile,
                             double (*value_at)(const State *state, uint64_t rank));

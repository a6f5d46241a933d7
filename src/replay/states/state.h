/* Working states of every family in src/summary, behind one interface. */
#pragma once

#include "base/vector.h"
#include "summary/family.h"

typedef struct State State;

/* States merge only if their shapes are equal. */
typedef struct {
    const Family *family;
    Parameters parameters;
    uint64_t seed;
    bool nan_is_greatest; /* as in SQL. PromQL's min and max pass over a NaN */
} StateShape;

/* NULL, or why no state can have this shape: its parameters are out of range, or too large. */
const char *state_shape_objection(const StateShape *shape);

bool state_shapes_equal(const StateShape *a, const StateShape *b);

/* Each family reads the fields that it needs. Leave out NULLs and stale markers. */
typedef struct {
    int64_t time_ms; /* states of one series, which take its rows in time order */
    double value;    /* other exact states, and quantile sketches */
    double weight;   /* Cms, CountSketch, their heaps and Hydra: the value, or 1 to count rows */
    uint64_t item;   /* what is told apart: a ranked key, or a value for distinct, L2 and entropy */
    uint64_t group;  /* Hydra */
} StateRow;

/* Items and groups are any numbers that differ where their keys do; states hash them again. This
 * is the item for a value: all NaNs are one, and so are the two zeros. */
uint64_t state_item_of_number(double value);

/* The shape must have no objection. */
State *state_create(const StateShape *shape);
void state_free(State *state); /* takes NULL */

const StateShape *state_shape(const State *state);

void state_update(State *state, const StateRow *row);

/* States of one series must cover times that do not interleave; either may be the earlier. */
void state_merge(State *into, const State *other);

/* What went into it, as far as that decides its size. */
StateContents state_contents(const State *state);

/* The memory that it holds now. */
size_t state_bytes(const State *state);

typedef struct {
    Function function; /* one that the family answers. An average is a Sum's over a Count's */
    double parameter;  /* a quantile's q, or the seconds that predict_linear looks ahead */
    int64_t range_start_ms, range_end_ms; /* for rate, increase and delta, less any offset */
    uint64_t item;                        /* for a frequency */
    uint64_t group;                       /* for Hydra */
    int64_t evaluation_ms; /* what predict_linear looks ahead from, whatever the offset */
} StateQuestion;

/* False if there is no result: no rows (of that group), or one where two are needed. A readout may
 * tidy the state, but changes no later answer. */
bool state_read(State *state, const StateQuestion *question, double *result);

typedef struct {
    uint64_t item;
    double weight;
} RankedItem;
typedef VECTOR(RankedItem) RankedItems;

/* For a family that answers top-k: replaces `top` with at most k items, heaviest first. */
void state_top_items(const State *state, size_t k, RankedItems *top);

/* For a family that is shared by groups: replaces `groups` with all that it has seen, each with its
 * estimate, in the order of their numbers. */
void state_groups(const State *state, RankedItems *groups);

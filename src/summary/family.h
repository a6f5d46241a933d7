/* One descriptor per family of states. Rules, kernels, costs and writers all read these, so a new
 * family is one descriptor and one line in family_list.h. */
#pragma once

#include "ir/function.h"
#include "summary/family_list.h"
#include "workload/accuracy.h"

#include <stddef.h>

enum { MAX_PARAMETERS = 4 };

/* In the order of the family's parameter_names. */
typedef struct {
    double value[MAX_PARAMETERS];
} Parameters;

static inline bool parameters_equal(const Parameters *a, const Parameters *b) {
    for (size_t i = 0; i < MAX_PARAMETERS; i++)
        if (a->value[i] != b->value[i]) return false;
    return true;
}

/* The error is exceeded with at most this probability. An infinite error promises nothing. */
typedef struct {
    double error, failure_probability;
} Guarantee;

/* The failure probability that bounds are stated at when a query sets no limit. */
#define USUAL_FAILURE_PROBABILITY 0.01

typedef Guarantee (*Bound)(const Parameters *parameters, double failure_probability);

/* What decides which of an answer's bounds applies. */
typedef struct {
    bool tight;  /* the rule `tight-bounds` is on */
    bool merged; /* the state was merged from others */
} BoundTerms;

/* What each estimate must meet. */
typedef struct {
    double error, failure_probability;
    double ranked; /* a top-k's k */
    BoundTerms terms;
} Need;

/* A size with one parameter left open, between two whole numbers or at one value. */
typedef struct {
    Parameters parameters;
    int open;
    double least, most;
} Outline;

/* An aggregate that can be read from a family's states. */
typedef struct {
    Function function;
    const char *readout; /* its name in deployment capabilities */
    Metric metric;       /* METRIC_NONE for an exact state */
    /* Each may be NULL. No target can use an answer without one: see answer_bound. */
    Bound bound, tight_bound, merged_bound;
    const char *unbounded_because; /* for users, where it has none at all */
    /* The outlines that sizes are made from, with ever more work to an update. False past the last.
     */
    bool (*outline)(uint32_t position, Need need, Outline *outline);
    bool certain;        /* the bound cannot fail */
    bool needs_one_sign; /* the bound holds only if no two values have opposite signs */
    bool lost_in_merge;  /* a merged state has no bound but `merged_bound` */
    bool counts_rows;    /* the state adds 1 for each row, not its value */
} Answer;

typedef enum { COSTS_MEASURED, COSTS_UNIT, COST_PRESET_COUNT } CostPreset;

/* What goes into one state. Estimates, for costs only. */
typedef struct {
    double rows, distinct_items;

    double magnitude_ratio; /* of the greatest value to the least */
    bool both_signs;
    double all_keys; /* for a state shared by groups: all that there are, seen here or not */
} StateContents;

/* What one state then looks like. */
typedef struct {
    double bytes;
    double probes;  /* places that one update touches */
    double cells;   /* places that a merge touches */
    double entries; /* items kept by name, which updates search */
} StateLayout;

/* CPU operations, as multiples of the layout's figures. */
typedef struct {
    double update, update_per_probe, update_per_entry, update_per_entry_probe;
    double create_per_cell;
    double merge, merge_per_cell, merge_per_entry_probe; /* for each state merged in */
    double merged, merged_per_cell;                      /* for each state that comes out */
    double readout, readout_per_cell, readout_per_entry_probe;
} StateRates;

#define UNIT_RATES .update_per_probe = 1, .merge = 1, .readout = 1
#define MATRIX_RATES .create_per_cell = 2.1, .merge = 2300, .merge_per_cell = 2.9, .merged = 1100

typedef struct {
    const char *name;
    const Answer *answers;
    size_t answer_count;

    /* A sketch has a list of sizes, weakest first. An exact state has none. */
    const char *parameter_names[MAX_PARAMETERS];
    uint32_t listed_count;
    Parameters (*listed)(uint32_t position);
    double (*heap_size)(const Parameters *parameters); /* only where top-k is answered */

    bool one_series_only; /* merges consecutive windows of a series, and nothing else */
    bool needs_non_negative_weights;
    bool shared_by_groups; /* one state for all of an aggregate's groups, which are its items */
    bool grows_with_magnitudes;
    bool shrinks_with_first_parameter; /* which is an error, not a size */
    bool is_range_state;               /* only the rule `range-states` offers it */
    bool is_sorted;                    /* holds every value, in order: its layout's cells */

    StateLayout (*layout)(const Parameters *parameters, StateContents contents, CostPreset preset);
    StateRates rates[COST_PRESET_COUNT];
} Family;

#define ANSWERS(...)                                                                               \
    .answers = (const Answer[]){__VA_ARGS__},                                                      \
    .answer_count = sizeof((const Answer[]){__VA_ARGS__}) / sizeof(Answer)

#define NUMBER(name) FAMILY_NUMBER_##name,
enum { FAMILY_NUMBER_NONE, FAMILIES(NUMBER) FAMILY_NUMBER_COUNT };
#undef NUMBER
extern const Family *const family_by_number[FAMILY_NUMBER_COUNT + 1];

/* Families are numbered from 1. NULL past the last. */
static inline const Family *family_of(uint32_t number) {
    return family_by_number[number < FAMILY_NUMBER_COUNT ? number : FAMILY_NUMBER_COUNT];
}
uint8_t family_number(const Family *family);

/* NULL if no family has that name in a plan. */
const Family *family_named(const char *name);

/* NULL if the family cannot answer it. */
const Answer *family_answer(const Family *family, Function function);

static inline bool family_is_sketch(const Family *family) { return family->listed_count > 0; }

/* Negative if `a` is the smaller in this parameter. With the others equal, a smaller sketch never
 * has a larger layout: the planner relies on that. */
int family_compare_sizes(const Family *family, int parameter, const Parameters *a,
                         const Parameters *b);

/* NULL where no sound bound is known. */
Bound answer_bound(const Answer *answer, BoundTerms terms);

/* The best bound that fails at most that often; 1 or more stands for no limit. */
Guarantee answer_guarantee(const Answer *answer, BoundTerms terms, const Parameters *parameters,
                           double failure_probability);

/* An average is read from these two. */
extern const Family sum_family, count_family;

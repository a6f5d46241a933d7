/* SQL's operators. Each has a function that prepares a step, and one that runs it. */
#pragma once

#include "replay/sql/measure.h"

typedef struct Relation Relation;

/* One run of a step. */
typedef struct {
    Evaluation evaluation;
    Store *store;
    const Step *step;
    const Relation *relation;
    Moment moment;
    const Rows *const *inputs;
    Rows *out;
    Arena scratch;
} Run;

/* The kind of the values that states have taken in, which their readouts have too. */
typedef struct {
    DatumKind kind;
    Field *field;
} StateValues;

typedef struct Window Window;

/* What is prepared for a step. */
struct Relation {
    Heading heading; /* of states, their keys */
    bool (*run)(Run *run);
    bool reads_outer_row, reads_previous_rows;

    Expressions tests, keys;
    Expressions
        terms; /* a SELECT's items, a state's value, a limit's counts, the cells of VALUES */
    Ordering order;
    Measure *measures;
    Window *windows; /* one for each measure, of a window step */
    uint32_t measure_count;

    Heading pair;              /* a join's two inputs side by side */
    Expressions items;         /* what a ranking state tells apart */
    Heading item_heading;      /* likewise */
    StateValues *state_values; /* shared by the steps that pass the states on */
};

static inline const Relation *relation_of(const Step *step) { return step->prepared; }

/* What a step is prepared with. The resolver is over its first input. */
typedef struct {
    Resolver resolver;
    Store *store;
    Ir *ir;
    Step *step;
    const Operation *operation;
    Relation *relation;
} Preparation;

static inline const Heading *input_heading(const Step *step, uint32_t position) {
    return &relation_of(step->inputs[position])->heading;
}

/* Binds the terms, and gives a heading that names each by itself, with room for more. */
bool prepare_keys(const Preparation *preparation, TermId terms, uint32_t more, Expressions *keys,
                  Heading *heading);

/* These add a row to the result. False if that gets too large to hold. */
bool run_add_key(Run *run, uint32_t key);
bool run_add(Run *run, const Tuple *tuple);

/* False, after giving up, if the run would take too long with this much more work. */
bool run_affords(Run *run, double steps);

bool prepare_scan(const Preparation *preparation);
bool prepare_filter(const Preparation *preparation);
bool prepare_select(const Preparation *preparation);
bool prepare_values(const Preparation *preparation);
bool prepare_sort(const Preparation *preparation);
bool prepare_limit(const Preparation *preparation);
bool prepare_top(const Preparation *preparation);
bool prepare_aggregate(const Preparation *preparation);
bool prepare_zip(const Preparation *preparation);
bool prepare_join(const Preparation *preparation);
bool prepare_set(const Preparation *preparation);
bool prepare_window(const Preparation *preparation);
bool prepare_states(const Preparation *preparation);
bool prepare_estimate(const Preparation *preparation);

struct Window {
    Expressions partition;
    Ordering order;
    enum { FRAME_RANGE, FRAME_ROWS, FRAME_GROUPS } unit;
    struct FrameEnd {
        bool is_unbounded, follows;
        Expression *offset; /* NULL for the current row */
    } ends[2];
    bool excludes_row, excludes_peers;
    uint32_t function; /* see window.c */
};

/* The engine's parts that deal with states. */
bool sql_contribute(Machine *machine, const Step *step, Moment moment, const Rows *rows,
                    Contribution *contributions);
bool sql_finish_estimate(Machine *machine, const Step *step, const Rows *readouts, Rows *out);

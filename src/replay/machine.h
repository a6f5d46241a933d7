/* Runs a program over a dataset, against a clock.
 *
 * A step's result depends only on the moment and the clock, so it is computed when it is first
 * read. What a plan keeps is computed as of the time at which the plan would have: from the rows
 * that had arrived by then, and from what was still retained. */
#pragma once

#include "replay/data.h"
#include "replay/program.h"

/* One request of a query: an instant query has start_ms == end_ms. */
typedef struct {
    int64_t now_ms; /* when it is made */
    int64_t start_ms, end_ms;
} Clock;

typedef struct Memory Memory;

struct Machine {
    Replay *replay;
    const Program *program;
    const Dataset *data;
    Clock clock;
    uint64_t seed; /* of the sketches */
    Error error;   /* why the last evaluation failed */
    bool gave_up;  /* and whether that was for a limit of ours, and not the query's own failure */
    Memory *memory;
};

/* All three must outlive it. */
Machine machine_open(Replay *replay, const Program *program, const Dataset *data, uint64_t seed);
void machine_close(Machine *machine);

/* Begins a request. Results that last for one evaluation are dropped. */
void machine_set_clock(Machine *machine, Clock clock);

/* NULL if the evaluation fails. The caller releases the rows. A step with FLAG_CORRELATED is run
 * anew each time. */
const Rows *machine_read(Machine *machine, const Step *step, Moment moment);

static inline Moment moment_at(int64_t time_ms) {
    return (Moment){.time_ms = time_ms, .span = ALL_TIME};
}

/* The moment after an operation's `@` and offset. */
Moment machine_shift(const Machine *machine, const Operation *operation, Moment moment);

/* Both return false. The first is for what the real system would refuse too, such as a division by
 * zero; the second for what cannot be run here, which leaves the query not verified. */
#define machine_fail(machine, ...) fail(&(machine)->error, __VA_ARGS__)
#define machine_give_up(machine, ...)                                                              \
    ((machine)->gave_up = true, machine_fail(machine, __VA_ARGS__))

/* An operator passes through here each result whose last bits depend on the order of its terms: a
 * floating-point sum, mean, variance or rate. Where two answers differ, the query is evaluated
 * again with these jiggled, which shows whether rounding can explain the difference. */
double machine_rounded(Machine *machine, double value);

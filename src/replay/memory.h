/* The inside of a machine, for the operators that every language shares and for the judge. */
#pragma once

#include "replay/machine.h"
#include "replay/work.h"

/* What a machine's sketches answer. All but the first are ideal: they hold every row. */
typedef enum {
    READOUT_REAL,
    READOUT_EXACT,
    READOUT_OF_REAL_PICKS, /* exact, but a ranking has the items that the real sketch returned */
    READOUT_NEEDED,        /* the same, each raised to the weight that it takes to be returned */
    READOUT_RANK_BELOW,    /* a quantile's rank is lowered by `rank_error`, and by one item */
    READOUT_RANK_ABOVE,
} ReadoutKind;

typedef struct {
    ReadoutKind kind;
    double rank_error;
    Machine *real; /* on the same clock */
} Readout;

/* A window of a chain, or a result at one refresh. */
typedef struct {
    const Step *step;
    const Rows *rows; /* NULL once it has expired */
    int64_t start_ms; /* of its window or period */
    int64_t as_of_ms;
} Kept;

struct Memory {
    Map result_by_key, kept_by_key;
    VECTOR(const Rows *) results; /* of this request */
    size_t result_rows;
    VECTOR(Kept) kept;

    KeyNumbers groups; /* scratch */

    bool is_ingesting;
    int64_t request_ms;  /* the clock's time, even while an earlier refresh is made up for */
    int64_t lateness_ms; /* the greatest in the data */
    double effort;       /* of this request: rows and runs */

    /* Settings. Call machine_set_clock after changing `is_jiggling`. */
    Readout readout;
    bool is_jiggling;
    Random jiggle;
    bool is_rehearsing;  /* there is no data, and a loss is noted wherever a row could be */
    DataRequest *survey; /* if set, scans note their spans there */
    Map *rejecters;      /* if set, each filter that rejects a row notes its number there */
    Meter *meter;        /* if set, work is noted there */
};

/* Runs the step itself, whatever is kept of it. */
const Rows *machine_run(Machine *machine, const Step *step, Operator *run, Moment moment);

/* What a kept step holds for the period from `start_ms` on. Unless that was last made with the
 * clock at `as_of_ms`, `make` runs with it there. */
const Rows *machine_read_kept(Machine *machine, const Step *step, Operator *make, Moment moment,
                              int64_t start_ms, int64_t as_of_ms);

/* Whether what a kept step made for the period from `start_ms` on is gone. */
bool machine_has_dropped(const Machine *machine, const Step *step, int64_t start_ms);

/* "n3 <what> 2027-01-15T08:00:00Z", for Rows.loss. */
const char *machine_describe_loss(Machine *machine, const Step *step, const char *what,
                                  int64_t time_ms);

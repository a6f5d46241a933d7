/* Judges one evaluation of a plan, in two halves. With ideal sketches in place of its own, the plan
 * must give the query's answer exactly: that tests windows, retention, filters and merges, however
 * loose the target. Then its real sketches must be within the promised error of the ideal ones. */
#pragma once

#include "replay/machine.h"

/* All the machines of one round, on one dataset. */
typedef struct {
    Machine direct, real, ideal;
    const Step *query;
    const Output *promise;
    const Target *target;
} Judge;

typedef enum {
    FINDING_COMPARED,
    FINDING_QUERY_FAILS, /* as written, so the plan has nothing to agree with */
    FINDING_UNDECIDED,   /* rounding or a tie decides the answer */
    FINDING_CANNOT_RUN,
    FINDING_WRONG,
} FindingKind;

typedef struct {
    FindingKind kind;
    uint32_t values;    /* that were compared */
    uint32_t estimates; /* of them, that a guarantee covers */
    uint32_t beyond;    /* of those, that are off by more than the promised error */
    double failure;     /* over the target's scope: 0 or 1, or the share of the values */
    const char *loss;   /* see Rows */
} Finding;

Judge judge_open(Replay *replay, const Program *queries, const Program *plan, const Target *target,
                 const Dataset *data, uint64_t seed);
void judge_close(Judge *judge);
void judge_set_clock(Judge *judge, Clock clock);

/* Raises `worst_error` to the worst that it sees. `note` gets what went wrong, or the value that
 * was furthest beyond the promise. */
Finding judge_evaluation(Judge *judge, int64_t time_ms, double *worst_error, Text *note);

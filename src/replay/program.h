/* Something to run: the nodes of a plan file, or the queries as written. */
#pragma once

#include "ir/ir.h"
#include "replay/rows.h"
#include "summary/family.h"
#include "workload/workload.h"

typedef struct Machine Machine;
typedef struct Engine Engine;
typedef struct Step Step;

/* What the programs of one workload share. */
typedef struct {
    const Workload *workload;
    Language language;
    const Engine *engine;
    void *store; /* the engine's own: what keys stand for */
    Ir ir;
    Arena arena; /* for steps, and whatever is prepared for them */
} Replay;

/* Which result of a step is wanted. */
typedef struct {
    int64_t time_ms;    /* of the evaluation: time(), now() */
    Span span;          /* the part of a stream; ALL_TIME unless a range above sets it */
    bool whole_windows; /* of a chain, only those that lie inside the span */
    /* Under an `@` with a time. The raw rows read there are set aside for good, so their age is
     * counted from that time and not from the clock. */
    bool is_pinned;
    int64_t pinned_ms;
} Moment;

/* Pushes the step's rows to `out`. False, after machine_fail, where the evaluation fails. */
typedef bool Operator(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                      Rows *out);

struct Step {
    Operation operation;
    const Step *inputs[MAX_INPUTS];
    uint32_t input_count;
    uint32_t number;       /* its place in the program */
    uint32_t reader_count; /* steps and queries */
    bool is_read_again;    /* at one moment, by its one reader, so its result is worth holding */

    Operator *run;
    bool reads_own_inputs; /* `run` gets none, and calls machine_read when it likes */
    void *prepared;        /* the engine's own */
    const char *obstacle;  /* why it, or a step below it, cannot be run; else NULL */

    /* The rest is zero in a query as written. */
    const char *id;
    uint32_t depth;
    Parameters parameters; /* of operation.family */
    double argument;       /* of an estimate: a quantile, or a k */
    const char *flaw;      /* how it, or a step below it, contradicts the plan; else NULL */
    bool reads_sketch;     /* it or a step below it is an estimate from one */
    bool reads_ranking;    /* the same, of a sketch that ranks items */
    bool is_merged;        /* its states, or those that it reads, have been through a merge */
    Guarantee claim;       /* of an estimate, for each value; zero if the plan makes none */
    double value_failure;  /* the chance, by the plan's claims, that one of its values is off */
    bool at_ingestion, is_kept;
    int64_t refresh_ms, retention_ms;
    int64_t raw_retention_ms; /* on every scan: the longest that the plan gives its source */
};

/* What a plan says of one query. */
typedef struct {
    const Step *step;     /* its output, or NULL */
    const char *obstacle; /* why there is none */
    bool has_promise;     /* false where guarantees were ignored */
    Metric metric;
    double error, failure_probability;
} Output;

typedef struct {
    VECTOR(Step *) steps;   /* each after its inputs */
    VECTOR(Output) outputs; /* one for each query of the workload */
} Program;

/* The workload must outlive it. */
void replay_open(Replay *replay, const Workload *workload);
void replay_close(Replay *replay);

/* Each query on its own, as its frontend lowers it. */
Program program_of_queries(Replay *replay);

/* Copies a step whose inputs are in the program, and prepares it unless it has an obstacle. */
Step *program_add(Program *program, Replay *replay, Step step);

/* The outputs of these queries, which must all have a step, and the steps below them. The steps
 * are shared, and keep their numbers. */
Program program_part(const Program *whole, const uint32_t *queries, uint32_t count);
void program_release(Program *program);

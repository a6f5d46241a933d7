/* Measures what a machine does, step by step. Every meter_ function takes a NULL meter too. */
#pragma once

#include "replay/program.h"

/* What one step does, without what its inputs do. A state counts as a row. */
typedef struct {
    double runs, rows_read, rows_made, bytes_made, cpu_seconds;
    double rows_passed; /* on from an input, and so not made */
    /* Summed over the states that it made. A span is the logarithm of a ratio of magnitudes,
     * counted for each sign. */
    double rows_in_states, items_in_states, spans_of_states;
} Work;

typedef struct {
    Work per_second;              /* of the deployment's time */
    double bytes_held, rows_held; /* across evaluations */
} StepWork;

/* The work of one step for one kept step, or for the requests themselves. */
typedef struct {
    const Step *step, *payer;
    Work work;
} Account;

typedef struct {
    double count, bytes, rows;
} Refreshes;

/* Zeroed, it is ready. */
typedef struct {
    double requests_per_second; /* that the current request stands for */
    const Step *payer;
    double inner_seconds;
    VECTOR(Account) accounts;
    Map account_by_steps;
    VECTOR(Refreshes) refreshes; /* by step number */
} Meter;

typedef struct {
    double start, outer_inner_seconds;
} MeterMark;

MeterMark meter_enter(Meter *meter);
void meter_leave(Meter *meter, MeterMark mark, const Step *step, uint32_t rows_read,
                 const Rows *made);
void meter_add_rows_read(Meter *meter, const Step *step, uint32_t count);

/* Work between these two recurs with each refresh of the kept step, whoever happened to ask. */
const Step *meter_begin_refresh(Meter *meter, const Step *kept);
void meter_end_refresh(Meter *meter, const Step *outer_payer, const Rows *made);

/* One entry for each step of the program. Frees the meter; the caller frees the result. */
StepWork *meter_finish(Meter *meter, const Program *program);

void work_add(Work *total, Work part, double factor);

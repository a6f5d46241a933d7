/* The three kernels: OpenMP loops over table columns, with no allocation, I/O or MPI. Each row is
 * computed on its own, so the outcome is the same on any number of threads. */
#pragma once

#include "memo/memo.h"

/* Below this many rows, waking other threads costs more than the loop. */
enum { PARALLEL_ROWS = 20000 };

/* Fills `error` and `failure` in the memo's guarantees, from row `first` on. */
void kernel_guarantees(Memo *memo, uint32_t first);

/* One demand, on its way through one input of one candidate. */
#define STEP_COLUMNS(COLUMN)                                                                       \
    COLUMN(uint32_t, demand, U32)                                                                  \
    COLUMN(GroupId, input, U32)                                                                    \
    COLUMN(double, factor, F64)                                                                    \
    COLUMN(double, largest_error, F64)                                                             \
    COLUMN(uint8_t, reduces, U8)                                                                   \
    /* Filled by the kernel: what is left for the input. */                                        \
    COLUMN(double, error, F64)                                                                     \
    COLUMN(double, failure_per_value, F64)                                                         \
    COLUMN(double, failure_in_all, F64)

/* One demand, arrived at one sketch readout. */
#define ARRIVAL_COLUMNS(COLUMN)                                                                    \
    COLUMN(uint32_t, demand, U32)                                                                  \
    COLUMN(CandidateId, readout, U32)                                                              \
    /* Filled by the kernel: how often each estimate may fail; NaN for lack of a count. */         \
    COLUMN(double, failure, F64)

DEFINE_TABLE(StepTable, step_table, STEP_COLUMNS)
DEFINE_TABLE(ArrivalTable, arrival_table, ARRIVAL_COLUMNS)

/* The readout caps, in two loops: through operators, and at the readouts. */
void kernel_step_caps(const Memo *memo, StepTable *steps);
void kernel_readout_caps(const Memo *memo, ArrivalTable *arrivals);

/* Fills `verdict` in the memo's edges. */
void kernel_edge_check(Memo *memo);

/* One timed command, and the table of them. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

#define FIGURES(FIGURE)                                                                            \
    FIGURE(seconds)                                                                                \
    FIGURE(cpu_seconds)                                                                            \
    FIGURE(busiest_rank_seconds) /* CPU time, summed over each phase's slowest rank */             \
    FIGURE(imbalance)            /* that, over the ranks' mean */                                  \
    FIGURE(serial_share)         /* of all CPU time, what rank 0 spends on the others' behalf */   \
    FIGURE(peak_memory_bytes)    /* of the largest rank */                                         \
    FIGURE(cost_per_second)                                                                        \
    FIGURE(gap)                                                                                    \
    FIGURE(queries_planned)                                                                        \
    FIGURE(workloads_planned)

/* The members of `seconds` in the program's statistics. */
enum { TIMED_STAGE_COUNT = 11 };
extern const char *const timed_stages[TIMED_STAGE_COUNT];

#define FIGURE_FIELD(name) double name;

typedef struct {
    const char *sweep, *series;
    uint64_t seed, size;
    uint32_t ranks, threads, rounds;
    bool projected;       /* it had more threads in all than there are cores */
    bool stopped;         /* by a peer's time limit, so its time is a lower bound */
    FIGURES(FIGURE_FIELD) /* NAN where unknown */
    double stage_seconds[TIMED_STAGE_COUNT];
} Measurement;

typedef VECTOR(Measurement *) Measurements;

/* With every figure unknown. */
Measurement measurement_begin(void);

/* Takes what it can from a file that --stats wrote. */
bool measurement_read_statistics(Measurement *measurement, const char *path, Error *error);

void measurements_write_csv(const Measurements *measurements, Text *text);

/* Sorts the numbers. NAN if there are none. */
double median(NumberVector *numbers);

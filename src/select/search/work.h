/* Limits on the search. A unit of work is about one visit to a way, so limits repeat exactly. */
#pragma once

#include "base/clock.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Costs that differ by less than this share count as equal: it is rounding in their sums. */
#define COST_NOISE 1e-11

typedef struct {
    uint64_t done, limit;
    double deadline; /* on clock_seconds, or 0 for none */
} Work;

/* 0 seconds means no deadline. */
static inline Work work_until(double seconds) {
    return (Work){.deadline = seconds > 0 ? clock_seconds() + seconds : 0};
}

static inline bool work_is_late(const Work *work) {
    return work->deadline > 0 && clock_seconds() >= work->deadline;
}

/* For work with a deadline. Never 0, which would mean no limit. */
static inline double work_seconds_left(const Work *work) {
    return fmax(work->deadline - clock_seconds(), 1e-3);
}

/* As a time limit: 0 if there is no deadline. */
static inline double work_seconds_allowed(const Work *work) {
    return work->deadline > 0 ? work_seconds_left(work) : 0;
}

static inline bool work_is_spent(const Work *work) {
    return work->done >= work->limit || work_is_late(work);
}

/* The bound at which a selection of this cost is proven good enough. */
static inline double sufficient_bound(double cost, double gap) {
    return cost * (1 - (gap > COST_NOISE ? gap : COST_NOISE));
}

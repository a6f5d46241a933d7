/* A schedule from the moments at which a query was evaluated. The memory is bounded, and the
 * result does not depend on the order in which the moments come. */
#pragma once

#include "base/vector.h"
#include "workload/schedule.h"

typedef struct {
    int64_t time_ms;
    uint64_t requests;
} Moment;

/* Zeroed, it has seen nothing. */
typedef struct {
    uint64_t requests;
    int64_t earliest_ms;
    int64_t lattice_ms;    /* the greatest divisor of the differences between all moments */
    VECTOR(Moment) latest; /* a few, ascending */
} Cadence;

void cadence_add(Cadence *cadence, int64_t time_ms);

/* From the first moment to the last. */
int64_t cadence_length_ms(const Cadence *cadence);

typedef struct {
    bool is_rule;          /* so it recurs, and a pause is an outage and not idleness */
    int64_t log_length_ms; /* the time in which it could have been asked */
} CadenceContext;

/* Completes a schedule that has its step, its span and its cohort. */
void cadence_infer(const Cadence *cadence, CadenceContext context, Schedule *schedule);

void cadence_free(Cadence *cadence);

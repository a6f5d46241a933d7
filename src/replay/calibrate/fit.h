/* Finds the figures of a timing from runs that were timed. */
#pragma once

#include "base/vector.h"
#include "workload/deployment.h"

typedef struct {
    OperatorTiming amounts; /* of one run */
    double nanoseconds;
} Observation;

typedef VECTOR(Observation) Observations;

/* No figure is negative, and the name is left NULL. */
OperatorTiming fit_timing(const Observations *observations);

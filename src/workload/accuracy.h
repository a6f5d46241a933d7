/* What a query asks of its answer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    METRIC_NONE, /* in a target: any metric will do; in a guarantee: the answer is exact */
    METRIC_ABSOLUTE,
    METRIC_STREAM_L1,
    METRIC_STREAM_L2,
    METRIC_RELATIVE,
    METRIC_RANK,
    METRIC_COUNT
} Metric;

typedef uint8_t MetricSet;
#define METRIC_BIT(metric) ((MetricSet)(1U << (metric)))
#define ALL_METRICS ((MetricSet)(METRIC_BIT(METRIC_COUNT) - METRIC_BIT(METRIC_ABSOLUTE)))

/* Which values must all be within the error, but for the failure probability. */
typedef enum { SCOPE_WHOLE_RESULT, SCOPE_PER_VALUE, SCOPE_LARGE_GROUPS } Scope;

/* A zeroed target asks for the exact answer. */
typedef struct {
    double error;
    double failure_probability;
    double group_share; /* SCOPE_LARGE_GROUPS: the least share of the rows that counts as large */
    Metric metric;
    Scope scope;
    bool any_failure_probability; /* the query sets no limit */
} Target;

/* As workload files spell it; NULL for METRIC_NONE. */
const char *metric_name(Metric metric);

/* The metrics in which an error can meet the target. */
MetricSet target_metrics(const Target *target);

/* How many values the target's scope covers in a result of at most `values` (may be infinite). */
double target_values_covered(const Target *target, double values);

/* Every comparison with a limit goes through here, and forgives floating-point noise only. */
static inline bool within_limit(double value, double limit) { return value <= limit * (1 + 1e-9); }

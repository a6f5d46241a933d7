/* What the system that runs the plan can do, and what its resources cost. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A key that a file may leave out. */
typedef enum { UNSTATED, STATED_FALSE, STATED_TRUE } Stated;

typedef struct {
    bool stated;
    double value;
} StatedNumber;

static inline bool stated_or(Stated stated, bool otherwise) {
    return stated == UNSTATED ? otherwise : stated == STATED_TRUE;
}

static inline double stated_number_or(StatedNumber number, double otherwise) {
    return number.stated ? number.value : otherwise;
}

/* Names are spelled as in plans: family "DDSketch" or "Counter", readout "Quantile", operator
 * "Scan", measure "rate". */
typedef struct {
    const char *family;
    const char **readouts; /* NULL allows every readout */
    uint32_t readout_count;
} SupportedSummary;

/* Matches the candidates that agree with every field that is stated or not NULL. */
typedef struct {
    Stated at_ingestion, kept_across_evaluations;
    const char *operator_name, *family, *readout, *measure;
} CandidatePattern;

typedef struct {
    const char *name;
    double value;
} NamedParameter;

/* The accuracy that the deployment has measured for one size of sketch, in the metric that the
 * family's own bound would use. It takes that bound's place. */
typedef struct {
    const char *family, *readout;
    const NamedParameter *parameters; /* all of the family's */
    uint32_t parameter_count;
    double error, failure_probability; /* of each value */
} MeasuredGuarantee;

enum { TIMING_FIGURE_COUNT = 7, SIZE_FIGURE_COUNT = 4 };
extern const char *const timing_figure_names[TIMING_FIGURE_COUNT];
extern const char *const size_figure_names[SIZE_FIGURE_COUNT];

/* The nanoseconds that one kind of operator takes on the deployment's hardware. */
typedef struct {
    const char *name; /* "promql SummaryMerge Kll" */
    union {
        struct {
            double per_run, per_row_read, per_row_made;
            double per_term, per_comparison, per_probe; /* for each row read */
            double per_state_byte;
        };
        double figures[TIMING_FIGURE_COUNT];
    };
} OperatorTiming;

/* A state takes its least bytes, and then grows until it has `scale` times those of its layout. */
typedef struct {
    const char *family;
    union {
        struct {
            double least_bytes, bytes_per_place, scale;
            double bytes_per_group; /* of a state that groups share */
        };
        double figures[SIZE_FIGURE_COUNT];
    };
} StateSize;

/* Zeroed, it states nothing. A list is stated when its pointer is not NULL, even if empty. */
typedef struct {
    Stated raw_data_retained;                    /* default true */
    Stated query_time_results_retained;          /* default false */
    Stated counter_reset_handling;               /* default true */
    Stated counter_extrapolation;                /* default true */
    const SupportedSummary *supported_summaries; /* default all */
    const char **families_without_windows;       /* state_not_mergeable_across_windows */
    const CandidatePattern *excluded_candidates;
    uint32_t supported_summary_count, family_without_windows_count, excluded_candidate_count;
    const MeasuredGuarantee *measured_guarantees;
    uint32_t measured_guarantee_count;

    /* Dollars; the cost model has the defaults. */
    StatedNumber cpu_operation_price, scanned_byte_price;
    StatedNumber memory_byte_second_price, disk_byte_second_price;
    StatedNumber horizon_seconds; /* what queries that do not repeat are spread over */
    const OperatorTiming *operator_timings;
    const StateSize *state_sizes;
    uint32_t operator_timing_count, state_size_count;
} Deployment;

/* Replaces whatever `stronger` states. Its lists are shared, so they must outlive `deployment`. */
void deployment_override(Deployment *deployment, const Deployment *stronger);

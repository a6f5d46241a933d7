/* Cardinalities and prices. Every cost is in dollars per second of wall time. */
#pragma once

#include "cost/model.h"
#include "cost/timings.h"
#include "memo/memo.h"

/* Without column_magnitudes, values are taken to span nine decades. */
#define ASSUMED_MAGNITUDE_RATIO 1e9

/* A sample's time, value and series; a label or a string; any other column. */
enum { SAMPLE_BYTES = 32, LABEL_BYTES = 16, VALUE_BYTES = 8 };

typedef struct {
    double series, rows_per_second;
    double row_bytes;
} SourceEstimate;

typedef struct {
    uint32_t sentence;
    GroupId group;
} AssumptionUse;

typedef struct {
    Arena arena;
    StringVector sentences;
    Map said;
    VECTOR(AssumptionUse) uses;
    GroupId current; /* the group being estimated */
} Assumptions;

/* Estimates belong to groups, so that no cost depends on which candidate made an input. */
typedef struct {
    const Memo *memo;
    CostModel model;
    Calibration calibration;
    SourceEstimate *sources;
    double all_series;       /* of every stated source; 0 unless each has a count */
    double *series;          /* series, or groups */
    double *rows;            /* in one evaluation; for a stream, in one second */
    double *rows_per_state;  /* where the group holds states */
    double *items_per_state; /* the distinct things in them */
    double *all_keys;        /* the groups that there are over all time */
    double *magnitude_ratio; /* of the values in its states: the greatest over the least */
    bool *reordered;         /* a cross join that a later condition connects */
    Assumptions assumptions; /* the defaults that stood in for missing facts */
} Costs;

Costs costs_estimate(const Memo *memo, CostModel model);
void costs_free(Costs *costs);

/* How one candidate is run. */
typedef struct {
    double runs_per_second;
    double seconds;   /* of a stream, in each run */
    bool latest_only; /* a scan that seeks each series' last sample */
    bool at_ingestion, kept;
} Run;

/* CPU, scanning, working memory, and the part of a kept result that retention does not change.
 * `summary` is the size of the sketches that it makes or reads. */
double cost_of_run(const Costs *costs, CandidateId candidate, SummaryId summary, Run run);

/* How long one run takes, on one core. */
double seconds_of_run(const Costs *costs, CandidateId candidate, SummaryId summary, Run run);

/* A chain that needs several cores at ingestion keeps a part of each window on each. This is how
 * long merging those takes, when a query finds the newest window just closed. */
double seconds_of_compaction(const Costs *costs, CandidateId chain, SummaryId summary);

/* Keeping something for longer costs in proportion. */
typedef struct {
    double per_ms;
    int64_t included_ms; /* already in the cost of the run */
} RetentionPrice;

static inline double retention_cost(RetentionPrice price, int64_t retention_ms) {
    return price.per_ms * (double)MAX(retention_ms - price.included_ms, 0);
}

/* For a result that is renewed every `period_ms`. */
RetentionPrice price_of_keeping(const Costs *costs, GroupId group, SummaryId summary,
                                int64_t period_ms, bool at_ingestion);
RetentionPrice price_of_raw_data(const Costs *costs, SourceId source);

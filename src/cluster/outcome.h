/* What became of one workload, and of many. Plain data, so that it can travel between ranks. */
#pragma once

#include "pipeline/pipeline.h"

typedef enum {
    WORKLOAD_OPTIMAL,
    WORKLOAD_FEASIBLE,
    WORKLOAD_ENUMERATED, /* --run-until stopped before a plan was selected */
    WORKLOAD_FAILED,
    WORKLOAD_STATUS_COUNT
} WorkloadStatus;

const char *workload_status_name(WorkloadStatus status);

enum { QUERY_STATUS_COUNT = QUERY_SKIPPED + 1 };

typedef struct {
    WorkloadStatus status;
    bool is_fatal; /* it failed by killing its process */
    uint64_t queries[QUERY_STATUS_COUNT];
    uint64_t unread_files;
    PlanningSummary summary;
} Outcome;

Outcome outcome_of(const Workload *workload, PlanningSummary summary, Stage last_stage);

/* Adds the workload's warnings, its unread files and why queries have no plan, for standard
 * error. Each starts with `label`, unless that is NULL. */
void outcome_add_messages(const Workload *workload, const char *label, Text *text);
void outcome_add_message(const char *label, const char *kind, const char *message, Text *text);

/* The sizes in a PlanningSummary, by name, so that sums, CSV and JSON list the same ones. */
enum { SIZE_COUNT = 9 };
const char *size_name(size_t size);
uint64_t size_in(const PlanningSummary *summary, size_t size);

typedef struct {
    uint64_t workloads[WORKLOAD_STATUS_COUNT];
    uint64_t reused; /* of those */
    uint64_t queries[QUERY_STATUS_COUNT];
    uint64_t unread_files;
    uint64_t sizes[SIZE_COUNT];
    double cost, baseline_cost, lower_bound; /* dollars per second */
} Totals;

void totals_add(Totals *totals, const Outcome *outcome);
uint64_t totals_workload_count(const Totals *totals);

/* Whether everything was read and planned. Skipped queries do not count against that. */
bool totals_complete(const Totals *totals);

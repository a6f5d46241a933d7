/* Recording rules write series that other queries read, so a rule is taken before its readers. */
#pragma once

#include "workload/workload.h"

typedef VECTOR(Hash) HashVector;

typedef struct {
    /* Adds the hashes of the metric names that a query scans to `metrics`, unless that is NULL.
     * False if it cannot be taken. It may be opened again before it is taken. */
    bool (*open)(void *context, uint32_t query, HashVector *metrics);
    /* Before the first query that reads a metric is taken, if all its rules have been. */
    void (*declare)(void *context, const uint32_t *rules, uint32_t count);
    /* The query that was opened last. False if it turns out to have no result. */
    bool (*take)(void *context, uint32_t query);
    void *context;
} RecordedWalk;

/* Clears `is_recorded_as_is` of each rule that may run before a rule whose series it reads, and
 * sets `runs_before_writer` where that one is of its own group. Fills the facts' `late_metrics`. */
void walk_rules_before_readers(Workload *workload, RecordedWalk walk);

/* When a panel asks for its query, over which time range and at which step. */
#pragma once

#include "input/dashboard/expand.h"
#include "input/dashboard/layout.h"
#include "input/reader.h"

/* What the files leave open. */
typedef enum {
    ASSUMED_ON_SCREEN,
    ASSUMED_REFRESH,
    ASSUMED_RANGE,
    ASSUMED_WIDTH,
    ASSUMED_SCRAPE_INTERVAL,
    ASSUMED_SQL_INTERVAL,
    ASSUMED_COUNT
} Assumed;

typedef struct {
    const char *cohort;
    TimeRange range;
    int64_t refresh_ms;
    bool assumed[ASSUMED_COUNT];
} Requests;

/* Warns of a setting that it cannot read. */
Requests requests_read(WorkloadReader *reader, const Value *dashboard, const char *cohort);

/* Sets the expansion's timing, and the schedule. A failure is in the expansion's error. */
bool requests_of_target(Requests *requests, const PanelTarget *target, Expansion *expansion,
                        Schedule *schedule);

/* All dashboards of a workload share one warning. */
void requests_warn_of_defaults(const Requests *requests, const InputOptions *options,
                               Workload *workload);

/* One self-contained page for a workload, a run or a diff; see docs/report.md. */
#pragma once

#include "report/stored_plan.h"

typedef struct Diff Diff;

typedef struct {
    uint64_t explained_queries, enumerated_plans; /* at most */
} PageLimits;

/* The planning must be finished, and have run Stage 3. */
void html_write_workload(Planning *planning, PageLimits limits, Text *text);

void html_write_stored_plan(const StoredPlan *stored, Text *text);

/* Of whatever plan_set_open takes. `is_complete` is whether all was read and planned. */
bool html_write_run(const char *path, bool *is_complete, Text *text, Error *error);

void html_write_diff(const Diff *diff, Text *text);

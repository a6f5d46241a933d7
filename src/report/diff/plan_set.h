/* The plans in a plan file, a plans.jsonl, a run folder or a snapshot folder, one at a time. */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "report/diff/plan_text.h"

typedef struct {
    const char *name; /* in a folder */
    PlanText plan;    /* in a file */
    bool taken;
} PlanEntry;

typedef struct {
    Arena arena, scratch;
    const char *folder;  /* of snapshots; NULL otherwise */
    const char *only_id; /* of a run that was made with --only */
    bool is_one_document;
    SourceFile file; /* all the plans, or the snapshot last read */
    VECTOR(PlanEntry) entries;
    Map entry_of_key; /* by id, or in a folder by name */
    uint32_t next;
    bool gave_a_plan;
} PlanSet;

/* Also one that was copied without its tables. */
bool path_is_run_folder(const char *path);

/* A run folder, or a file that starts as a plan does. */
bool path_holds_plans(const char *path);

/* Close a set even if opening fails. The snapshot folder need not exist. */
bool plan_set_open(PlanSet *set, const char *path, Error *error);
bool plan_set_open_snapshots(PlanSet *set, const char *folder, Error *error);
void plan_set_close(PlanSet *set);

/* What stands in the place of this workload's plan, unchecked; no bytes if nothing does. The
 * results of these two last until the next call of either. */
bool plan_set_take(PlanSet *set, const char *id, Source *source, Error *error);

/* The next plan that is not yet taken; no id after the last. Files that are not the snapshot of the
 * plan in them are passed over. */
bool plan_set_next(PlanSet *set, PlanText *plan, Error *error);

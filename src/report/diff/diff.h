/* How two sets of plans differ; see docs/snapshots.md. */
#pragma once

#include "report/diff/findings.h"
#include "report/diff/plan_set.h"

typedef enum {
    CHANGE_FAILING, /* the workload, one of its queries or one of its inputs newly fails */
    CHANGE_CHANGED,
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_KIND_COUNT
} ChangeKind;

typedef struct {
    ChangeKind kind;
    const char *id;
    double cost[SIDE_COUNT]; /* NaN where there is no plan */
    Findings findings;
} WorkloadChange;

typedef struct Diff {
    /* Set by the caller; the rest starts zeroed. */
    const char *name[SIDE_COUNT];
    double tolerance;
    const char *only_id;  /* NULL for all */
    bool forgives_damage; /* an old plan that cannot be read is then a change, and no error */

    Arena arena;
    VECTOR(WorkloadChange) changes;
    uint32_t counts[CHANGE_KIND_COUNT];
    uint32_t unchanged, still_failing; /* the second are among the first */
    double cost[SIDE_COUNT];
} Diff;

/* Compares a new plan with the old one of its id, which it takes from the set. */
bool diff_add(Diff *diff, PlanSet *old, const PlanText *plan, Error *error);

/* Adds the old plans that were not taken, and sorts: by kind, then the largest change first. */
bool diff_finish(Diff *diff, PlanSet *old, Error *error);

/* All of the above, for the two paths in `name`. */
bool diff_paths(Diff *diff, Error *error);

void diff_free(Diff *diff);

static inline bool diff_wants(const Diff *diff, const char *id) {
    return !diff->only_id || strcmp(diff->only_id, id) == 0;
}

/* A missing plan costs nothing. */
double change_in_cost(const WorkloadChange *change);

void diff_write_text(const Diff *diff, bool verbose, Text *text);
void diff_write_json(const Diff *diff, bool indented, Text *text);

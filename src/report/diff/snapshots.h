/* Compares a stream of plans with a snapshot folder, and rewrites what changed. Nothing is written
 * until every plan has been compared. */
#pragma once

#include "report/diff/diff.h"

typedef struct {
    Diff diff; /* name[BEFORE] is the folder */
    PlanSet stored;
    Arena scratch;
    FILE *changed; /* with --update: the plans to write, in a temporary file */
} Snapshots;

/* The caller has set the diff's options. Close them even on failure. */
bool snapshots_open(Snapshots *snapshots, bool updates, Error *error);
void snapshots_close(Snapshots *snapshots);

bool snapshots_add(Snapshots *snapshots, const Source *plan, Error *error);
bool snapshots_add_stored(Snapshots *snapshots, const char *path, Error *error);

/* After diff_finish. */
bool snapshots_update(Snapshots *snapshots, Error *error);

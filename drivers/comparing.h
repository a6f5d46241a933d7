/* What diff, snapshot and report share. */
#pragma once

#include "base/output_file.h"
#include "drivers/command.h"
#include "report/diff/diff.h"

/* --tolerance, --only, --format, --out and --verbose. */
extern const Option comparing_options[];

/* A diff of these two, under those options. */
Diff comparing_begin(const Settings *settings, const char *old, const char *fresh);

/* Writes the diff as the options ask. */
void comparing_write(const Diff *diff, const Settings *settings, Text *text);

/* Fails if one was given, since the plans in `path` are already made. */
bool refuse_planning_options(const char *path, Error *error);

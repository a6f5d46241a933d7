/* Plans for the tests to change, and what a diff says of the change. */
#pragma once

#include "report/diff/diff.h"
#include "tests/support/test.h"

/* Two queries that share a chain of DDSketch windows. */
const char *example_plan(void);

/* With every `part`, of which there must be one, replaced. */
const char *replaced(const char *text, const char *part, const char *replacement);

/* The caller frees it. */
Diff diff_of(const char *old, const char *fresh, double tolerance);

/* Each finding's sentence on a line. */
const char *sentences_of(const char *old, const char *fresh, double tolerance);

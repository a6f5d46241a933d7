/* What `verify` prints. */
#pragma once

#include "replay/verify.h"

/* A table with a line for each query, and the reasons below it. */
void verification_write_text(const Verification *verification, Text *text);

/* Only the queries that did not pass, each under the workload's id: for a corpus. */
void verification_write_problems(const Verification *verification, Text *text);

/* As sketchplan-verification/1; see docs/verify.md. Ends with a newline. */
void verification_write_json(const Verification *verification, bool indented, Text *text);

/* The same for a workload that could not be read or planned, on one line. */
void verification_write_failure(const char *id, const char *reason, Text *text);

/* "12 verified, 1 failed" */
void text_add_verdict_counts(Text *text, const uint32_t counts[VERDICT_COUNT]);

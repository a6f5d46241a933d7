/* Logs and facts are written with ' for ", and what was read is described as text. */
#pragma once

#include "input/input.h"
#include "tests/support/test.h"

/* Turns ' into ", and returns the file's path. */
const char *write_quoted(const char *relative, const char *quoted);

/* A list of paths that ends with NULL. */
#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Each adds to the workload, and returns the error or NULL. */
const char *add_logs(Workload *workload, const char *const *paths);
const char *add_facts(Workload *workload, const InputOptions *options, const char *const *paths);

/* Without the scratch folder in its paths. */
const char *without_scratch(const char *message);

const char *describe_schedule(const Schedule *schedule);

/* A line "text: schedule" for each query, then the reports of bad lines. */
const char *describe_logs(const char *const *paths);

/* One line of a log, `seconds` after a midnight. `more` is further members, each after a comma. */
const char *log_line(const char *query, double seconds, int step, double span, const char *more);

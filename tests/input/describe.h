/* Inputs are written with ' for ", and what was read is described as text. */
#pragma once

#include "input/input.h"
#include "tests/support/test.h"

#define EVERY_MINUTE "'demand': {'fixed_interval': '1m'}"
#define ONE_QUERY(text)                                                                            \
    "'query_workload': {'language': 'promql', 'repeating_queries': [{'query': '" text              \
    "', " EVERY_MINUTE "}]}"

const char *json(const char *quoted);
const char *write_json(const char *relative, const char *quoted);

/* Turns " back into ', and drops the scratch folder from paths. */
const char *plain(const char *original);

/* One line for each query, table, source, setting, warning and unread file. A query lists the
 * views created (+) and dropped (-), newest first. @ marks a time column, and ! one without NULLs.
 */
const char *describe_workload(const Workload *workload);
const char *describe_deployment(const Deployment *deployment);

/* The description of the file w.json, or its error. */
const char *read_json(const char *quoted);

/* The same for a file of any name, whose text is taken as it is. */
const char *read_text(const char *name, const char *text);

/* The same for a path in the scratch folder, and for two. */
const char *read_path(const char *relative);
const char *read_paths(const char *first, const char *second);
const char *read_with(const InputOptions *options, const char *first, const char *second);

/* False after printing "skipped". */
bool can_read_sql(void);

/* One line of a query log. Most of a line is statistics, so it is skimmed and not parsed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A JSON value as it is written, with its quotes. Zeroed if it is absent. */
typedef struct {
    const char *bytes;
    size_t length;
} Written;

typedef struct {
    Written query, group_file, group_name; /* only a rule's run has the last two */
    int64_t start_ms, end_ms, step_ms;
} LogLine;

/* NULL, or why the line is no entry of a log. */
const char *log_line_read(const char *bytes, size_t length, LogLine *line);

/* Whether the line, which may be cut short, begins as an entry does. */
bool log_line_begins(const char *bytes, size_t length);

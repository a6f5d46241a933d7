/* Prometheus query logs, read in memory that depends on their distinct queries. */
#pragma once

#include "input/reader.h"

/* What all the logs of one workload have shown so far. The caller keeps one pointer to it, NULL
 * at first, which reading sets and query_logs_finish or query_logs_free releases. */
typedef struct QueryLogs QueryLogs;

enum { LOG_START_BYTES = 4096 };

/* Whether a file that starts with these bytes is a query log. LOG_START_BYTES are enough. */
bool query_log_is(const char *start, size_t length);

/* Reads a file or a pipe whose first bytes were taken already, and leaves it open. With a
 * descriptor of -1, those bytes are the whole log. Positions say `name`. Bad lines are noted as
 * unread, and only failing to read fails. No query reaches the workload before query_logs_finish.
 */
bool query_log_read_rest(WorkloadReader *reader, QueryLogs **logs, const char *start, size_t length,
                         int descriptor, const char *name, Error *error);

/* Adds the logged queries, with their ids and schedules. Call it after the last input, and before
 * ids are checked and targets are set. A logged rule is skipped if the workload has the same rule:
 * one with its expression, in a group of its group's name. */
void query_logs_finish(WorkloadReader *reader, QueryLogs **logs);

/* Harmless after query_logs_finish. */
void query_logs_free(QueryLogs **logs);

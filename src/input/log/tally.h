/* The distinct requests of query logs, each with its cadence. */
#pragma once

#include "input/log/cadence.h"
#include "input/log/log_line.h"
#include "workload/workload.h"

/* One text, from one rule group or from the API, with one step and about one span. */
typedef struct {
    Query query;            /* so far its text, its cohort, its step and its longest span */
    const char *group_name; /* NULL unless a rule asked */
    Hash identity;          /* of all but the span */
    int64_t first_span_ms;
    uint32_t next_span; /* the request that differs only in its span, or NO_INDEX */
    Cadence cadence;
} LoggedRequest;

/* Zeroed, it is empty. */
typedef struct QueryLogs {
    VECTOR(LoggedRequest) requests;
    Map by_identity;
    Map by_spelling; /* so that strings are decoded once, and not on each line */
    Arena scratch;
} QueryLogs;

/* Counts the line at `place`. Returns NULL, or why it is bad. Strings go into `arena`. */
const char *tally_line(QueryLogs *logs, const char *bytes, size_t length, Position place,
                       Arena *arena);

void tally_free(QueryLogs *logs);

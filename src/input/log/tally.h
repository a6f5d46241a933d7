/* The distinct requests of query logs, each with its cadence. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "input/log/cadence.h"
#include "input/log/log_line.h"

/* One text, from one rule group or from the API, with one step and about one span. */
typedef struct {
    const char *text, *spelling;
    const char *group_file, *group_name; /* the name is NULL unless a rule asked */
    Hash identity;                       /* of all but the span */
    Position origin;
    int64_t step_ms, first_span_ms, longest_span_ms;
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

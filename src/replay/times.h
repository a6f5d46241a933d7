/* When queries are evaluated in a verification. */
#pragma once

#include "replay/machine.h"

typedef struct {
    Clock clock;
    uint32_t first_time, time_count; /* its evaluations, in Requests.times */
    double share;                    /* of all its evaluations, that those are */
} QueryRequest;

typedef struct {
    VECTOR(QueryRequest) list; /* in time order */
    IntegerVector times;
} Requests;

/* A few requests of a schedule, each with a few of its steps, the first and last among them. Where
 * the schedule leaves times open they are awkward ones, in `period` if that is not ALL_TIME. */
Requests requests_choose(const Schedule *schedule, Span period, bool consecutive, Random *random);
void requests_free(Requests *requests);

/* As RFC 3339 has it, in UTC. */
typedef struct {
    char text[48];
} TimeName;

TimeName time_name(int64_t time_ms);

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

typedef enum {
    SAMPLING_SPREAD,      /* a few requests, each with its first and last steps and some between */
    SAMPLING_FEWEST,      /* one request, with its first and last steps */
    SAMPLING_CONSECUTIVE, /* requests and steps in a row, which share work as real ones do */
} Sampling;

/* Where the schedule leaves times open they are awkward ones, in `period` unless that is ALL_TIME.
 */
Requests requests_choose(const Schedule *schedule, Span period, Sampling sampling, Random *random);
void requests_free(Requests *requests);

/* As RFC 3339 has it, in UTC. */
typedef struct {
    char text[48];
} TimeName;

TimeName time_name(int64_t time_ms);

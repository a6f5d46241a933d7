/* The cheapest plan of a part, when its query's route must use or avoid certain ways. */
#pragma once

#include "report/part.h"

typedef struct {
    bool avoids; /* all the marked ways; otherwise it uses at least one */
    bool (*marks)(const void *context, uint32_t result, uint32_t way);
    const void *context;
} Condition;

typedef struct {
    Plan plan;         /* of the part's queries, with their latencies; the caller frees it */
    double difference; /* in the whole plan's cost */
    bool is_bound;     /* the least possible difference may be smaller */
} Forced;

/* False if no route meets the condition. */
bool force_route(const Part *part, Condition condition, Forced *forced);

/* The other routes that a query could take, each the cheapest of its kind. */
#pragma once

#include "report/part.h"

typedef struct {
    const char *kind;       /* "another size", "without a rollup" */
    const char *route;      /* see describe_route */
    double difference;      /* in the whole plan's cost */
    bool is_bound;          /* the least possible difference may be smaller */
    bool is_baseline;       /* exact, from raw data */
    uint32_t queries_moved; /* how many others then take a new route */
    bool is_late;           /* it breaks the query's latency limit */
    double latency_ms;
    Hash hash;
} OtherRoute;

typedef VECTOR(OtherRoute) OtherRoutes;

/* Cheapest first, and no two alike. Their strings go into the arena. */
OtherRoutes find_other_routes(const Part *part, Arena *arena);

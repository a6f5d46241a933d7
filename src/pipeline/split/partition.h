/* Which part plans what. It follows from the workload alone, never from the number of ranks. */
#pragma once

#include "pipeline/split/census.h"

typedef enum {
    TIER_SOURCES, /* all that is computed from a part's sources alone */
    TIER_JOINS,   /* the operators above, which read results of several such parts */
    TIER_COUNT
} Tier;

typedef struct {
    VECTOR(IndexVector) parts[TIER_COUNT]; /* the queries of each, in order; large parts first */
    uint32_t *part_of_source;
    uint32_t *joined_in; /* per query, its part in TIER_JOINS; NO_INDEX if one part has all of it */
} Partition;

/* A part takes sources, or joins, until it has `part_queries` queries. */
Partition partition_of(const Census *census, uint32_t part_queries);
void partition_free(Partition *partition);

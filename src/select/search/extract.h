/* Copies one part of a reduced block into a block of its own, contracting results on the way. */
#pragma once

#include "base/vector.h"
#include "select/search/reduce.h"

typedef struct {
    double cost;
    uint32_t first_input, input_count, first_origin;
    bool chosen;
} DraftWay;

typedef struct {
    uint32_t first_way, way_count;
    uint32_t number; /* in the new block, or NO_INDEX if its readers absorb it */
} DraftResult;

/* Memory that one thread reuses from part to part. A zeroed Draft is ready. */
typedef struct {
    VECTOR(DraftResult) results;
    VECTOR(DraftWay) ways;
    VECTOR(Origin) origins;
    IndexVector inputs;
} Draft;

/* The new block's choice is the parent's. */
Block extract_part(const Reduced *reduced, uint32_t part, Draft *draft, Arena *arena);
void draft_free(Draft *draft);

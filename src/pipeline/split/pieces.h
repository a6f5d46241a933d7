/* What each part leaves for the workload's one document, and how rank 0 puts that together. */
#pragma once

#include "pipeline/split/part.h"
#include "plan/digest.h"

/* One text of each for every part of a tier. */
typedef struct {
    uint32_t count;
    Text *heads, *queries, *nodes;

    /* Rank 0's own texts wait until the end, so they move to these and have no capacity. On the
     * heap they would cut up the memory that each part reuses. */
    bool uses_blocks;
    VECTOR(char *) blocks;
    size_t room; /* in the last */
} Pieces;

Pieces pieces_new(uint32_t count, const Team *team);
void pieces_free(Pieces *pieces);

/* The part must be finished. */
void pieces_write(Pieces *pieces, const Part *part);

/* Gives rank 0 the sum of the heads, and gives its workload their statuses and warnings. */
void pieces_add_heads(const Pieces *pieces, const Team *team, Workload *workload, Digest *digest,
                      PlanningSummary *summary);

/* Once. */
void pieces_write_json(Pieces tiers[TIER_COUNT], const Team *team, const Workload *workload,
                       const Digest *digest, bool indented, Text *text);

/* A block that the bounds did not settle, kept for GLPK after the blocks above it are gone. */
#pragma once

#include "base/vector.h"
#include "select/search/milp.h"

typedef struct {
    Text problem;
    uint32_t variable_count, row_count;
    IndexVector first_origin; /* per way, and one more */
    VECTOR(Origin) origins;   /* in the caller's graph */
    double bound;             /* before GLPK */
    uint32_t part, sequence;  /* the part of the caller's graph, and the order within it */

    bool answered;
    double gain; /* by which the answer raised the bound */
} Remainder;

/* The block must be indexed. */
Remainder remainder_make(const Block *block, double bound, MilpLimits limits);

/* Recosts the answer and, if it is better, writes it into the choice for the caller's graph. An
 * answer that does not fit is ignored. Remainders write to different results. */
void remainder_accept(Remainder *remainder, const char *answer, size_t length, uint32_t *choice);
void remainder_free(Remainder *remainder);

/* Drops ways, fixes results and splits what is left into parts, in a few linear passes that do not
 * copy the block. */
#pragma once

#include "select/search/block.h"
#include "select/search/reductions.h"

/* Where several results read one. */
#define MANY_READERS (NO_INDEX - 1)

enum {
    RESULT_REQUIRED = 1,
    RESULT_HAD = 2,      /* required, and so free to its readers */
    RESULT_ONE_WAY = 4,  /* the others are dropped */
    RESULT_NO_WAY = 8,   /* all are dropped */
    RESULT_ONE_PATH = 16 /* one way reads it, and that way reads nothing else */
};

typedef struct {
    Block *block;
    uint32_t disabled;
    bool *dropped;    /* per way */
    uint8_t *flags;   /* per result */
    uint32_t *reader; /* per result: the result that reads it, NO_INDEX or MANY_READERS */

    double fixed_cost; /* of the results in no part; infinite if no selection is left */
    uint32_t part_count;
    uint32_t *first_member, *members; /* per part, its results in order */
    uint32_t *place;                  /* per result, its place among its part's members */
} Reduced;

/* Starts from the ways in `dropped`, and adds to them. Moves the block's choice off dropped ways;
 * a choice of NO_INDEX becomes the way that is cheapest without sharing. */
Reduced reduce(Block *block, bool *dropped, uint32_t disabled_reductions, Arena *arena);

/* Whether this input of the way still has to be paid for, and is not a repeat. */
static inline bool is_open_input(const Reduced *reduced, uint32_t way, const uint32_t *input) {
    if (reduced->flags[*input] & RESULT_HAD) return false;
    const Block *block = reduced->block;
    for (const uint32_t *other = block->inputs + block->first_input[way]; other < input; other++)
        if (*other == *input) return false;
    return true;
}

/* Read by one result alone, whose choice then decides whether it is paid for. */
static inline bool is_private(const Reduced *reduced, uint32_t result) {
    return reduced->reader[result] != MANY_READERS && !(reduced->flags[result] & RESULT_REQUIRED);
}

/* A block as a MILP in bytes, and its answer. milp_solve, in search.h, turns one into the other. */
#pragma once

#include "base/text.h"
#include "select/search/block.h"

typedef struct {
    double gap;
    double seconds;      /* 0 for no limit */
    uint64_t work_limit; /* simplex iterations times rows */
} MilpLimits;

/* The block's choice goes with it, as the incumbent. */
void milp_write(const Block *block, MilpLimits limits, Text *problem);

/* Sets the time limit of a problem that is already written. */
void milp_set_seconds(Text *problem, double seconds);

/* Reads back what milp_write wrote. */
Block milp_read(const char *problem, size_t length, MilpLimits *limits, Arena *arena);

uint32_t milp_variable_count(const Block *block);

/* The block must be indexed. */
uint32_t milp_row_count(const Block *block);

void milp_write_answer(const Block *block, double bound, Text *answer);

/* Returns false, and may leave `choice` half written, unless the answer fits the block. */
bool milp_read_answer(const Block *block, const char *answer, size_t length, uint32_t *choice,
                      double *bound);

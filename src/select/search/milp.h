/* A block as a MILP in bytes, and its answer. milp_solve, in search.h, turns one into the other. */
#pragma once

#include "base/text.h"
#include "select/search/block.h"

/* In simplex iterations times rows. The second is for a gap of 0, or when GLPK is all there is. */
enum { GLPK_WORK = 40000000, PATIENT_GLPK_WORK = 1000000000 };

enum { MOST_GLPK_WAYS = 10000 };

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

/* Improves the choice of an indexed block, which must be within the budgets and stays so. Returns
 * a lower bound. The new choice may lie in the arena. */
double milp_solve_block(Block *block, Budgets budgets, MilpLimits limits, Arena *arena);

/* What GLPK's bound proves, given the cost of a known selection. */
double milp_trusted_bound(double bound, double cost);

void milp_write_answer(const Block *block, double bound, Text *answer);

/* Returns false, and may leave `choice` half written, unless the answer fits the block. */
bool milp_read_answer(const Block *block, const char *answer, size_t length, uint32_t *choice,
                      double *bound);

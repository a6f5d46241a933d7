/* Brings a selection within its budgets one lane at a time, and then makes it cheaper. */
#pragma once

#include "select/search/block.h"
#include "select/search/latency.h"

/* A lane's last result is required, and nothing outside the lane reads its results. Every result
 * must have a choice. `fallbacks` has, per lane, ways for its results that are within its budget.
 */
void repair_lanes(Block *block, Budgets budgets, const Steps *fallbacks, Work clock, Arena *arena);

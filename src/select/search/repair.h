/* Makes a selection that is within its budgets cheaper, one lane at a time. */
#pragma once

#include "select/search/block.h"
#include "select/search/work.h"

/* A lane's last result is required, and nothing outside the lane reads its results. Every result
 * must have a choice. The budgets still hold afterwards. */
void repair_lanes(Block *block, Budgets budgets, Work clock, Arena *arena);

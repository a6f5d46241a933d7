/* A relaxation of the budgets that is itself a choice graph.
 *
 * Each result of a lane gets a copy for each time in which it can be had, and the lane's last
 * result only the ways that fit. Times are rounded down to whole ticks, and what a route could
 * reach twice takes none, so every selection within the budgets has an image here at the same cost.
 */
#pragma once

#include "select/search/block.h"

typedef struct {
    ChoiceGraph graph;
    IndexVector origins; /* per way: the block's, or NO_INDEX if it leads to a faster copy */
} Unfolding;

/* The lanes must follow each other, after all other results, and only their last results may be
 * required. Each must have a route that fits. False if the graph would be too large. Free the
 * unfolding either way. */
bool unfold(const Block *block, Budgets budgets, Unfolding *unfolding);

/* Writes a selection of the unfolding into the choice of an indexed block. */
void unfolding_lift(const Unfolding *unfolding, const uint32_t *way_of_result, Block *block);

void unfolding_free(Unfolding *unfolding);

/* Local search: reroutes one result, opens a result for several readers, or closes one. */
#pragma once

#include "select/search/block.h"
#include "select/search/work.h"

/* Improves `choice` in place. The block must be indexed. Results are opened only if `promising`
 * marks them. */
void improve(const Block *block, uint32_t *choice, const bool *promising, Work *work, Arena *arena);

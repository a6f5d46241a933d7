/* A choice graph as the search sees it: the caller's, or a reduced part of another block.
 *
 * A selection is held as a choice of one way for every result, needed or not. Any such choice is
 * feasible, so a part can overwrite its share of a choice without looking at the rest. */
#pragma once

#include "base/arena.h"
#include "select/search/graph.h"

/* A way of a part stands for a list of ways of its parent. */
typedef struct {
    uint32_t result, way, next;
} Origin;

typedef struct Block {
    uint32_t result_count, way_count;
    const uint32_t *first_way, *first_input, *inputs; /* only the caller's graph repeats inputs */
    const double *cost;
    const bool *required;
    uint32_t *choice; /* the best selection known */

    const struct Block *parent;   /* NULL for the caller's graph */
    const uint32_t *first_origin; /* per way */
    const Origin *origins;

    /* Set by block_index. */
    const uint32_t *owner; /* per way */
    /* Per way: its only input, `result_count` if it has none, or NO_INDEX if it has several. */
    const uint32_t *lone_input;
    const uint32_t *first_reader, *readers; /* per result, the ways that need it */
} Block;

#define EACH_WAY(block, result, way)                                                               \
    uint32_t way = (block)->first_way[result], way##_end = (block)->first_way[(result) + 1];       \
    way < way##_end;                                                                               \
    way++

#define EACH_IN_ROW(firsts, items, row, item)                                                      \
    const uint32_t *item = (items) + (firsts)[row], *item##_end = (items) + (firsts)[(row) + 1];   \
    item < item##_end;                                                                             \
    item++

#define EACH_INPUT(block, way, input) EACH_IN_ROW((block)->first_input, (block)->inputs, way, input)
#define EACH_READER(block, result, reader)                                                         \
    EACH_IN_ROW((block)->first_reader, (block)->readers, result, reader)

static inline uint32_t block_input_count(const Block *block, uint32_t way) {
    return block->first_input[way + 1] - block->first_input[way];
}

/* Shares the graph's arrays, and chooses NO_INDEX. The caller frees `required` and `choice`. */
Block block_from_graph(const ChoiceGraph *graph);

void block_index(Block *block, Arena *arena);

/* The cost of a choice. `needed` receives the results that it uses. */
double block_evaluate(const Block *block, const uint32_t *choice, bool *needed);

/* Sums in another order may differ by this share. It is well within what the validator forgives. */
#define LIMIT_NOISE 1e-10

static inline bool fits_limit(double sum, double limit) { return sum <= limit * (1 + LIMIT_NOISE); }

/* A side constraint: the weights of the selected ways of some results sum to at most the limit. */
typedef struct {
    uint32_t first, end; /* results */
    double limit;
} Budget;

typedef struct {
    const Budget *items;
    uint32_t count;
    const double *weight; /* per way */
} Budgets;

bool budget_holds(Budgets budgets, uint32_t number, const uint32_t *choice, const bool *needed);

/* A copy of the block with a choice of its own. */
Block block_fork(const Block *block, Arena *arena);

/* Writes a part's choice into its parent's. */
void block_lift(const Block *part, uint32_t *parent_choice);

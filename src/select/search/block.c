#include "select/search/block.h"

#include <string.h>

Block block_from_graph(const ChoiceGraph *graph) {
    static const uint32_t no_inputs[1];
    uint32_t result_count = choice_graph_result_count(graph);
    bool *required = ALLOCATE(bool, result_count);
    for (uint32_t i = 0; i < graph->required.count; i++) {
        CHECK(graph->required.items[i] < result_count);
        required[graph->required.items[i]] = true;
    }
    uint32_t *choice = reallocate(NULL, result_count, sizeof *choice);
    memset(choice, 0xFF, result_count * sizeof *choice);
    return (Block){.result_count = result_count,
                   .way_count = choice_graph_way_count(graph),
                   .first_way = graph->first_way.items,
                   .first_input = graph->first_input.items,
                   .inputs = graph->inputs.count ? graph->inputs.items : no_inputs,
                   .cost = graph->cost.items,
                   .required = required,
                   .choice = choice};
}

void block_index(Block *block, Arena *arena) {
    uint32_t input_count = block->first_input[block->way_count];
    uint32_t *owner = ARENA_RAW(arena, uint32_t, block->way_count);
    uint32_t *lone_input = ARENA_RAW(arena, uint32_t, block->way_count);
    uint32_t *first_reader = ARENA_NEW(arena, uint32_t, block->result_count + 2);
    uint32_t *readers = ARENA_RAW(arena, uint32_t, input_count);
    /* Counted two places up, so that filling the rows leaves each start in its own place. */
    for (uint32_t i = 0; i < input_count; i++) first_reader[block->inputs[i] + 2]++;
    for (uint32_t result = 0; result < block->result_count; result++)
        first_reader[result + 2] += first_reader[result + 1];
    for (uint32_t result = 0; result < block->result_count; result++) {
        for (EACH_WAY(block, result, way)) {
            owner[way] = result;
            uint32_t count = block_input_count(block, way);
            lone_input[way] = count == 1 ? block->inputs[block->first_input[way]]
                              : count    ? NO_INDEX
                                         : block->result_count;
            for (EACH_INPUT(block, way, input)) readers[first_reader[*input + 1]++] = way;
        }
    }
    block->owner = owner;
    block->lone_input = lone_input;
    block->first_reader = first_reader;
    block->readers = readers;
}

double block_evaluate(const Block *block, const uint32_t *choice, bool *needed) {
    memcpy(needed, block->required, block->result_count * sizeof *needed);
    double cost = 0;
    for (uint32_t result = block->result_count; result-- > 0;) {
        if (!needed[result]) continue;
        cost += block->cost[choice[result]];
        for (EACH_INPUT(block, choice[result], input)) needed[*input] = true;
    }
    return cost;
}

bool budget_holds(Budgets budgets, uint32_t number, const uint32_t *choice, const bool *needed) {
    Budget budget = budgets.items[number];
    double sum = 0;
    for (uint32_t result = budget.first; result < budget.end; result++)
        if (needed[result]) sum += budgets.weight[choice[result]];
    return fits_limit(sum, budget.limit);
}

Block block_fork(const Block *block, Arena *arena) {
    Block fork = *block;
    fork.choice = ARENA_RAW(arena, uint32_t, block->result_count);
    memcpy(fork.choice, block->choice, block->result_count * sizeof *fork.choice);
    return fork;
}

void block_lift(const Block *part, uint32_t *parent_choice) {
    for (uint32_t result = 0; result < part->result_count; result++)
        for (uint32_t at = part->first_origin[part->choice[result]]; at != NO_INDEX;
             at = part->origins[at].next)
            parent_choice[part->origins[at].result] = part->origins[at].way;
}

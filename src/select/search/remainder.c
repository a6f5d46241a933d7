#include "select/search/remainder.h"

#include "select/search/work.h"

/* Appends the ways of the caller's graph that a way stands for, a level at a time. */
static void trace_origins(Remainder *remainder, const Block *block, uint32_t way) {
    uint32_t first = remainder->origins.count;
    VECTOR_PUSH(&remainder->origins, (Origin){.way = way});
    for (; block->parent; block = block->parent) {
        for (uint32_t i = first, end = remainder->origins.count; i < end; i++) {
            Origin origin = block->origins[block->first_origin[remainder->origins.items[i].way]];
            remainder->origins.items[i] = origin;
            while (origin.next != NO_INDEX) {
                origin = block->origins[origin.next];
                VECTOR_PUSH(&remainder->origins, origin);
            }
        }
    }
}

Remainder remainder_make(const Block *block, double bound, MilpLimits limits) {
    Remainder remainder = {.variable_count = milp_variable_count(block),
                           .row_count = milp_row_count(block),
                           .bound = bound};
    milp_write(block, limits, &remainder.problem);
    VECTOR_PUSH(&remainder.first_origin, 0);
    for (uint32_t way = 0; way < block->way_count; way++) {
        trace_origins(&remainder, block, way);
        VECTOR_PUSH(&remainder.first_origin, remainder.origins.count);
    }
    return remainder;
}

static void write_choice(const Remainder *remainder, uint32_t way, uint32_t *choice) {
    const uint32_t *first = remainder->first_origin.items;
    for (uint32_t i = first[way]; i < first[way + 1]; i++)
        choice[remainder->origins.items[i].result] = remainder->origins.items[i].way;
}

void remainder_accept(Remainder *remainder, const char *answer, size_t length, uint32_t *choice) {
    if (remainder->answered) return;
    Arena arena = {0};
    MilpLimits limits;
    Block block = milp_read(remainder->problem.bytes, remainder->problem.length, &limits, &arena);
    uint32_t *found = ARENA_NEW(&arena, uint32_t, block.result_count);
    bool *needed = ARENA_NEW(&arena, bool, block.result_count);
    double bound;
    if (milp_read_answer(&block, answer, length, found, &bound)) {
        remainder->answered = true;
        double cost = block_evaluate(&block, block.choice, needed);
        double found_cost = block_evaluate(&block, found, needed);
        if (found_cost < cost) {
            cost = found_cost;
            for (uint32_t result = 0; result < block.result_count; result++)
                write_choice(remainder, found[result], choice);
        }
        remainder->gain = MAX(milp_trusted_bound(bound, cost) - remainder->bound, 0);
    }
    arena_free(&arena);
}

void remainder_free(Remainder *remainder) {
    text_free(&remainder->problem);
    VECTOR_FREE(&remainder->first_origin);
    VECTOR_FREE(&remainder->origins);
}

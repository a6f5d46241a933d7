#include "select/search/milp.h"

#include <string.h>

/* How far GLPK's bound may be from the recosted selection and still be taken to prove it. */
#define GLPK_NOISE 1e-9

typedef struct {
    MilpLimits limits;
    uint64_t result_count, way_count, input_count;
} Header;

typedef struct {
    const char *bytes;
    size_t length;
    Arena *arena;
} Cursor;

#define PUT(text, items, count)                                                                    \
    text_add_bytes((text), (const char *)(items), (count) * sizeof *(items))

/* A copy, because the bytes may have any alignment. */
static void *take(Cursor *cursor, size_t count, size_t size) {
    CHECK(count <= cursor->length / size);
    void *items = arena_copy(cursor->arena, cursor->bytes, count * size);
    cursor->bytes += count * size;
    cursor->length -= count * size;
    return items;
}

void milp_write(const Block *block, MilpLimits limits, Text *problem) {
    Header header = {limits, block->result_count, block->way_count,
                     block->first_input[block->way_count]};
    PUT(problem, &header, 1);
    PUT(problem, block->first_way, header.result_count + 1);
    PUT(problem, block->first_input, header.way_count + 1);
    PUT(problem, block->inputs, header.input_count);
    PUT(problem, block->cost, header.way_count);
    PUT(problem, block->required, header.result_count);
    PUT(problem, block->choice, header.result_count);
}

void milp_set_seconds(Text *problem, double seconds) {
    memcpy(problem->bytes + offsetof(Header, limits.seconds), &seconds, sizeof seconds);
}

Block milp_read(const char *problem, size_t length, MilpLimits *limits, Arena *arena) {
    Cursor cursor = {problem, length, arena};
    const Header *header = take(&cursor, 1, sizeof *header);
    *limits = header->limits;
    Block block = {.result_count = (uint32_t)header->result_count,
                   .way_count = (uint32_t)header->way_count};
    block.first_way = take(&cursor, header->result_count + 1, sizeof *block.first_way);
    block.first_input = take(&cursor, header->way_count + 1, sizeof *block.first_input);
    block.inputs = take(&cursor, header->input_count, sizeof *block.inputs);
    block.cost = take(&cursor, header->way_count, sizeof *block.cost);
    block.required = take(&cursor, header->result_count, sizeof *block.required);
    block.choice = take(&cursor, header->result_count, sizeof *block.choice);
    return block;
}

uint32_t milp_variable_count(const Block *block) { return block->result_count + block->way_count; }

uint32_t milp_row_count(const Block *block) {
    uint32_t count = block->result_count;
    for (uint32_t result = 0; result < block->result_count; result++) {
        uint32_t last = NO_INDEX;
        for (EACH_READER(block, result, way)) {
            count += block->owner[*way] != last;
            last = block->owner[*way];
        }
    }
    return count;
}

double milp_trusted_bound(double bound, double cost) {
    /* A bound above a known selection is wrong, and proves nothing. */
    if (bound > cost * (1 + GLPK_NOISE)) return 0;
    return bound >= cost * (1 - GLPK_NOISE) ? cost : bound;
}

void milp_write_answer(const Block *block, double bound, Text *answer) {
    PUT(answer, &bound, 1);
    PUT(answer, block->choice, block->result_count);
}

bool milp_read_answer(const Block *block, const char *answer, size_t length, uint32_t *choice,
                      double *bound) {
    if (length != sizeof *bound + block->result_count * sizeof *choice) return false;
    memcpy(bound, answer, sizeof *bound);
    memcpy(choice, answer + sizeof *bound, length - sizeof *bound);
    for (uint32_t result = 0; result < block->result_count; result++)
        if (choice[result] < block->first_way[result] ||
            choice[result] >= block->first_way[result + 1])
            return false;
    return *bound >= 0;
}

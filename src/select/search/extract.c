#include "select/search/extract.h"

/* Contraction copies ways and inputs upward. These caps keep that linear in a deep graph. */
enum { MOST_ABSORBED_WAYS = 32, MOST_ABSORBED_INPUTS = 3 };

/* The way's inputs must be the last in the draft. */
static void add_input(Draft *draft, DraftWay *way, uint32_t number) {
    for (uint32_t i = 0; i < way->input_count; i++)
        if (draft->inputs.items[way->first_input + i] == number) return;
    VECTOR_PUSH(&draft->inputs, number);
    way->input_count++;
}

static uint32_t add_origin(Draft *draft, Origin origin) {
    VECTOR_PUSH(&draft->origins, origin);
    return draft->origins.count - 1;
}

/* One way for each way of the absorbed result, which is the only input. */
static void draft_paths(Draft *draft, DraftWay outer, Origin origin, DraftResult absorbed) {
    for (uint32_t i = 0; i < absorbed.way_count; i++) {
        DraftWay path = draft->ways.items[absorbed.first_way + i];
        origin.next = path.first_origin;
        path.first_origin = add_origin(draft, origin);
        path.cost += outer.cost;
        path.chosen &= outer.chosen;
        VECTOR_PUSH(&draft->ways, path);
    }
}

static void draft_way(const Reduced *reduced, Draft *draft, uint32_t result, uint32_t way) {
    const Block *block = reduced->block;
    Origin origin = {result, way, NO_INDEX};
    DraftWay drafted = {.cost = block->cost[way],
                        .first_input = draft->inputs.count,
                        .chosen = block->choice[result] == way};
    for (EACH_INPUT(block, way, input)) {
        if (!is_open_input(reduced, way, input)) continue;
        DraftResult read = draft->results.items[reduced->place[*input]];
        if (read.number != NO_INDEX) {
            add_input(draft, &drafted, read.number);
        } else if (read.way_count == 1) {
            /* It needs no origin: the parent's choice is already its only way. */
            DraftWay inner = draft->ways.items[read.first_way];
            drafted.cost += inner.cost;
            for (uint32_t i = 0; i < inner.input_count; i++)
                add_input(draft, &drafted, draft->inputs.items[inner.first_input + i]);
        } else {
            draft_paths(draft, drafted, origin, read);
            return;
        }
    }
    drafted.first_origin = add_origin(draft, origin);
    VECTOR_PUSH(&draft->ways, drafted);
}

static bool can_absorb(const Reduced *reduced, const Draft *draft, uint32_t result,
                       DraftResult drafted) {
    uint8_t flags = reduced->flags[result];
    if (!is_enabled(reduced->disabled, CONTRACTION) || (flags & RESULT_REQUIRED) ||
        reduced->reader[result] == NO_INDEX)
        return false;
    if (drafted.way_count > 1)
        return (flags & RESULT_ONE_PATH) && drafted.way_count <= MOST_ABSORBED_WAYS;
    const DraftWay *only = &draft->ways.items[drafted.first_way];
    return only->input_count <= MOST_ABSORBED_INPUTS &&
           (only->cost == 0 || is_private(reduced, result));
}

/* Fills the arrays of a block whose counts are set. */
static void copy_draft(const Reduced *reduced, const uint32_t *members, const Draft *draft,
                       Block *block, Arena *arena) {
    uint32_t *first_way = ARENA_NEW(arena, uint32_t, block->result_count + 1);
    uint32_t *first_input = ARENA_NEW(arena, uint32_t, block->way_count + 1);
    uint32_t *first_origin = ARENA_RAW(arena, uint32_t, block->way_count);
    uint32_t *inputs = ARENA_RAW(arena, uint32_t, draft->inputs.count);
    double *cost = ARENA_RAW(arena, double, block->way_count);
    bool *required = ARENA_NEW(arena, bool, block->result_count);
    block->choice = ARENA_NEW(arena, uint32_t, block->result_count);
    uint32_t way = 0, input_count = 0;
    for (uint32_t place = 0; place < draft->results.count; place++) {
        DraftResult result = draft->results.items[place];
        if (result.number == NO_INDEX) continue;
        required[result.number] = reduced->flags[members[place]] & RESULT_REQUIRED;
        for (uint32_t i = 0; i < result.way_count; i++, way++) {
            const DraftWay *drafted = &draft->ways.items[result.first_way + i];
            if (drafted->chosen) block->choice[result.number] = way;
            cost[way] = drafted->cost;
            first_origin[way] = drafted->first_origin;
            for (uint32_t j = 0; j < drafted->input_count; j++)
                inputs[input_count++] = draft->inputs.items[drafted->first_input + j];
            first_input[way + 1] = input_count;
        }
        first_way[result.number + 1] = way;
    }
    block->first_way = first_way;
    block->first_input = first_input;
    block->first_origin = first_origin;
    block->inputs = inputs;
    block->cost = cost;
    block->required = required;
    block->origins = (const Origin *)(const void *)arena_copy(
        arena, draft->origins.items, draft->origins.count * sizeof(Origin));
}

Block extract_part(const Reduced *reduced, uint32_t part, Draft *draft, Arena *arena) {
    Block block = {.parent = reduced->block};
    draft->results.count = draft->ways.count = draft->origins.count = draft->inputs.count = 0;
    VECTOR_RESERVE(&draft->ways, reduced->block->way_count);
    VECTOR_RESERVE(&draft->origins, reduced->block->way_count);
    for (EACH_IN_ROW(reduced->first_member, reduced->members, part, member)) {
        DraftResult drafted = {.first_way = draft->ways.count, .number = NO_INDEX};
        for (EACH_WAY(reduced->block, *member, way))
            if (!reduced->dropped[way]) draft_way(reduced, draft, *member, way);
        drafted.way_count = draft->ways.count - drafted.first_way;
        if (!can_absorb(reduced, draft, *member, drafted)) {
            drafted.number = block.result_count++;
            block.way_count += drafted.way_count;
        }
        VECTOR_PUSH(&draft->results, drafted);
    }
    copy_draft(reduced, reduced->members + reduced->first_member[part], draft, &block, arena);
    return block;
}

void draft_free(Draft *draft) {
    VECTOR_FREE(&draft->results);
    VECTOR_FREE(&draft->ways);
    VECTOR_FREE(&draft->origins);
    VECTOR_FREE(&draft->inputs);
}

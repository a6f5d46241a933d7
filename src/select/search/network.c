#include "select/search/network.h"

static uint32_t find_copy(Network *network, Copy wanted) {
    uint32_t next = network->copies.count;
    uint32_t copy = map_intern(&network->copy_of, map_key(wanted.lane, wanted.result, 0, 0), next);
    if (copy == next) VECTOR_PUSH(&network->copies, wanted);
    return copy;
}

static uint32_t head_count(const Block *block, uint32_t way) {
    return MIN(block_input_count(block, way), MOST_HEADS);
}

static void find_heights(Network *network) {
    const Block *block = network->block;
    uint32_t *heights = network->heights = ALLOCATE(uint32_t, block->result_count);
    for (uint32_t result = 0; result < block->result_count; result++) {
        for (EACH_WAY(block, result, way)) {
            uint32_t count = head_count(block, way);
            uint32_t below = count ? heights[block->inputs[block->first_input[way]]] : 0;
            heights[result] = MAX(heights[result], below + (count > 1));
        }
    }
}

/* Side lanes count up from 0, and the roots' lanes down from the top. */
Network network_begin(const Block *block) {
    Network network = {.block = block};
    find_heights(&network);
    VECTOR_PUSH(&network.copies, (Copy){0});
    for (uint32_t result = 0; result < block->result_count; result++)
        if (block->required[result])
            find_copy(&network, (Copy){result, NO_INDEX - result, .root = ++network.root_count});
    return network;
}

void network_expand(Network *network, uint32_t copy) {
    const Block *block = network->block;
    Copy tail = network->copies.items[copy];
    tail.first_arc = network->arcs.count;
    for (EACH_WAY(block, tail.result, way)) {
        Arc arc = {.way = way};
        const uint32_t *heads = block->inputs + block->first_input[way];
        for (uint32_t i = 0; i < head_count(block, way); i++) {
            Hash side = map_key(tail.lane, i, network->heights[heads[0]], 0);
            uint32_t lane =
                i ? map_intern(&network->side_lanes, side, network->side_lanes.count) : tail.lane;
            arc.heads[i] = find_copy(network, (Copy){heads[i], lane, .root = tail.root});
        }
        VECTOR_PUSH(&network->arcs, arc);
        tail.arc_count++;
    }
    network->copies.items[copy] = tail;
    VECTOR_PUSH(&network->expanded, copy);
}

void network_free(Network *network) {
    VECTOR_FREE(&network->copies);
    VECTOR_FREE(&network->arcs);
    VECTOR_FREE(&network->expanded);
    map_free(&network->copy_of);
    map_free(&network->side_lanes);
    free(network->heights);
}

uint32_t *network_bottom_up(const Network *network) {
    const Copy *copies = network->copies.items;
    const IndexVector *expanded = &network->expanded;
    uint32_t *first = ALLOCATE(uint32_t, network->block->result_count + 1);
    uint32_t *order = ALLOCATE(uint32_t, expanded->count);
    for (uint32_t i = 0; i < expanded->count; i++) first[copies[expanded->items[i]].result + 1]++;
    for (uint32_t i = 0; i < network->block->result_count; i++) first[i + 1] += first[i];
    for (uint32_t i = 0; i < expanded->count; i++)
        order[first[copies[expanded->items[i]].result]++] = expanded->items[i];
    free(first);
    return order;
}

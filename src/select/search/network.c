#include "select/search/network.h"

static uint32_t find_copy(Network *network, uint32_t lane, uint32_t result, uint32_t root) {
    uint32_t next = network->copies.count;
    uint32_t copy = map_intern(&network->copy_of, map_key(lane, result, 0, 0), next);
    if (copy == next)
        VECTOR_PUSH(&network->copies, (Copy){.result = result, .lane = lane, .root = root});
    return copy;
}

/* A lane is named after the copy that starts it, or counts down from the top for a root. */
Network network_begin(const Block *block) {
    Network network = {.block = block};
    VECTOR_PUSH(&network.copies, (Copy){0});
    for (uint32_t result = 0; result < block->result_count; result++)
        if (block->required[result])
            find_copy(&network, NO_INDEX - result, result, ++network.root_count);
    return network;
}

void network_expand(Network *network, uint32_t copy) {
    const Block *block = network->block;
    Copy tail = network->copies.items[copy];
    tail.first_arc = network->arcs.count;
    for (EACH_WAY(block, tail.result, way)) {
        Arc arc = {.way = way};
        for (uint32_t i = 0; i < MIN(block_input_count(block, way), COUNT_OF(arc.heads)); i++)
            arc.heads[i] = find_copy(network, i ? copy : tail.lane,
                                     block->inputs[block->first_input[way] + i], tail.root);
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

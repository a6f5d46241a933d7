#include "select/search/network.h"

#include <math.h>

static uint32_t find_copy(Network *network, Copy wanted) {
    uint32_t next = network->copies.count;
    uint32_t copy = map_intern(&network->copy_of, map_key(wanted.lane, wanted.result, 0, 0), next);
    if (copy == next) VECTOR_PUSH(&network->copies, wanted);
    return copy;
}

/* The dearest first. Returns how many. */
static uint32_t list_heads(const Network *network, uint32_t way, uint32_t results[MOST_HEADS]) {
    uint32_t count = 0;
    for (EACH_INPUT(network->block, way, input)) {
        uint32_t result = *input;
        for (uint32_t i = 0; i < count; i++) {
            if (network->descents[result].cost <= network->descents[results[i]].cost) continue;
            uint32_t cheaper = results[i];
            results[i] = result;
            result = cheaper;
        }
        if (count < MOST_HEADS) results[count++] = result;
    }
    return count;
}

static void find_descents(Network *network) {
    const Block *block = network->block;
    network->descents = ALLOCATE(Descent, block->result_count);
    for (uint32_t result = 0; result < block->result_count; result++) {
        Descent descent = {INFINITY, 0};
        for (EACH_WAY(block, result, way)) {
            uint32_t heads[MOST_HEADS], count = list_heads(network, way, heads);
            Descent below = count ? network->descents[heads[0]] : (Descent){0};
            descent.cost = MIN(descent.cost, block->cost[way] + below.cost);
            descent.height = MAX(descent.height, below.height + (count > 1));
        }
        network->descents[result] = descent;
    }
}

/* Side lanes count up from 0, and the roots' lanes down from the top. */
Network network_begin(const Block *block) {
    Network network = {.block = block};
    find_descents(&network);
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
        uint32_t heads[MOST_HEADS], count = list_heads(network, way, heads);
        for (uint32_t i = 0; i < count; i++) {
            Hash side = map_key(tail.lane, i, network->descents[heads[0]].height, 0);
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
    free(network->descents);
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

#include "replay/states/heaviest.h"

#include <math.h>

static int compare_ranks(const void *left, const void *right) {
    const RankedItem *a = left, *b = right;
    int order = COMPARE(!!isnan(a->weight), !!isnan(b->weight));
    if (!order) order = COMPARE(b->weight, a->weight);
    return order ? order : COMPARE(a->item, b->item);
}

void keep_heaviest(RankedItems *items, size_t count) {
    VECTOR_SORT(items, compare_ranks);
    items->count = (uint32_t)MIN(items->count, count);
}

static void sweep(Heaviest *heaviest) {
    keep_heaviest(&heaviest->items, heaviest->limit);
    heaviest->has_dropped = true;
    heaviest->lightest = VECTOR_LAST(&heaviest->items).weight;
    map_clear(&heaviest->position);
    for (uint32_t i = 0; i < heaviest->items.count; i++)
        map_intern(&heaviest->position, (Hash){heaviest->items.items[i].item, 0}, i);
}

void heaviest_offer(Heaviest *heaviest, uint64_t item, double estimate) {
    uint32_t position = map_find(&heaviest->position, (Hash){item, 0});
    if (position != NO_INDEX) {
        heaviest->items.items[position].weight = estimate;
        return;
    }
    if (heaviest->has_dropped && estimate <= heaviest->lightest) return;
    map_intern(&heaviest->position, (Hash){item, 0}, heaviest->items.count);
    VECTOR_PUSH(&heaviest->items, (RankedItem){item, estimate});
    if (heaviest->items.count / 2 == heaviest->limit) sweep(heaviest);
}

void heaviest_list(const Heaviest *heaviest, RankedItems *items) {
    items->count = 0;
    for (uint32_t i = 0; i < heaviest->items.count; i++)
        VECTOR_PUSH(items, heaviest->items.items[i]);
    if (items->count > heaviest->limit) keep_heaviest(items, heaviest->limit);
}

size_t heaviest_bytes(const Heaviest *heaviest) {
    return heaviest->items.capacity * sizeof(RankedItem) + map_bytes(&heaviest->position);
}

void heaviest_free(Heaviest *heaviest) {
    VECTOR_FREE(&heaviest->items);
    map_free(&heaviest->position);
}

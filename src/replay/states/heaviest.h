/* A sketch's heap: the `limit` items whose latest estimates are the greatest. Up to as many again
 * wait to be dropped in one sweep, which spares a heap's index of moving positions. */
#pragma once

#include "base/map.h"
#include "replay/states/state.h"

typedef struct {
    RankedItems items;
    Map position;
    uint32_t limit;
    bool has_dropped;
    double lightest; /* of those that the last sweep kept */
} Heaviest;

/* Sorts, heaviest first and NaN last, and keeps at most `count`. */
void keep_heaviest(RankedItems *items, size_t count);

void heaviest_offer(Heaviest *heaviest, uint64_t item, double estimate);

/* Replaces `items` with the heap's. */
void heaviest_list(const Heaviest *heaviest, RankedItems *items);

/* Whether it holds every item ever offered. */
static inline bool heaviest_is_complete(const Heaviest *heaviest) {
    return !heaviest->has_dropped && heaviest->items.count <= heaviest->limit;
}

size_t heaviest_bytes(const Heaviest *heaviest);
void heaviest_free(Heaviest *heaviest);

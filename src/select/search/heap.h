/* A binary min-heap in memory that the caller provides. Equal keys leave in order of item. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double key;
    uint32_t item;
} HeapEntry;

typedef struct {
    HeapEntry *entries;
    uint32_t count;
} Heap;

static inline bool heap_precedes(HeapEntry a, HeapEntry b) {
    return a.key < b.key || (a.key == b.key && a.item < b.item);
}

static inline void heap_push(Heap *heap, double key, uint32_t item) {
    HeapEntry entry = {key, item};
    uint32_t at = heap->count++;
    for (; at > 0 && heap_precedes(entry, heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = entry;
}

static inline HeapEntry heap_pop(Heap *heap) {
    HeapEntry first = heap->entries[0], last = heap->entries[--heap->count];
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count &&
                 heap_precedes(heap->entries[child + 1], heap->entries[child]);
        if (!heap_precedes(heap->entries[child], last)) break;
        heap->entries[at] = heap->entries[child];
    }
    heap->entries[at] = last;
    return first;
}

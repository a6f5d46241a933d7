/* A VECTOR whose items live in an arena, so that giving up needs no clean-up. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

#include <string.h>

static inline void *list_grow(Arena *arena, const void *items, uint32_t *capacity, size_t size) {
    uint32_t held = *capacity;
    *capacity = held ? 2 * held : 4;
    void *grown = arena_allocate(arena, *capacity, size);
    return items ? memcpy(grown, items, held * size) : grown;
}

/* Working out the item must not change the list. */
#define LIST_PUSH(arena, list, ...)                                                                \
    ((list)->count == (list)->capacity                                                             \
         ? (void)((list)->items = list_grow((arena), (const void *)(list)->items,                  \
                                            &(list)->capacity, sizeof *(list)->items))             \
         : (void)0,                                                                                \
     (list)->items[(list)->count] = (__VA_ARGS__), (void)(list)->count++)

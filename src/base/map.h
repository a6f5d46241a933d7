/* A map from 128-bit keys to row numbers: the one index behind all interning. A key is a content
 * hash, or up to four packed ids. It cannot be iterated, so no output can depend on its order. */
#pragma once

#include "base/hash.h"
#include "base/id.h"

typedef struct MapEntry MapEntry;

typedef struct {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

static inline Hash map_key(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return (Hash){(uint64_t)a << 32 | b, (uint64_t)c << 32 | d};
}

/* NO_INDEX when the key is absent. */
uint32_t map_find(const Map *map, Hash key);

/* The key's value, after setting it to `value` if the key was absent. */
uint32_t map_intern(Map *map, Hash key, uint32_t value);

/* Makes room for this many entries at once. */
void map_reserve(Map *map, uint32_t count);

/* Takes time in proportion to the entries held, not to the most ever held. */
void map_clear(Map *map);
void map_free(Map *map);

size_t map_bytes(const Map *map);

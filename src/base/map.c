#include "base/map.h"

#include "base/check.h"

#include <stdlib.h>

/* Packed to 20 bytes: the maps of a large memo are a good part of its memory. */
struct __attribute__((packed, aligned(4))) MapEntry {
    Hash key;
    uint32_t value_plus_one; /* 0 marks a free entry */
};

enum { FIRST_CAPACITY = 64 };

static inline MapEntry *probe(const Map *map, Hash key) {
    /* Packed ids are far from random, so they need mixing. */
    uint64_t mixed = (key.low ^ key.low >> 32) * 0x9E3779B97F4A7C15U + key.high;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
    uint32_t mask = map->capacity - 1;
    for (uint32_t at = (uint32_t)(mixed >> 32) & mask;; at = (at + 1) & mask) {
        MapEntry *entry = &map->entries[at];
        if (!entry->value_plus_one || hash_equal(entry->key, key)) return entry;
    }
}

static bool has_room(const Map *map, uint32_t count) { return count <= map->capacity / 4 * 3; }

void map_reserve(Map *map, uint32_t count) {
    if (has_room(map, count)) return;
    CHECK(count < UINT32_MAX / 4);
    Map old = *map;
    while (!has_room(map, count)) map->capacity = MAX(2 * map->capacity, FIRST_CAPACITY);
    map->entries = ALLOCATE(MapEntry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value_plus_one) *probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint32_t map_find(const Map *map, Hash key) {
    return map->count ? probe(map, key)->value_plus_one - 1 : NO_INDEX;
}

uint32_t map_intern(Map *map, Hash key, uint32_t value) {
    if (!has_room(map, map->count + 1)) map_reserve(map, map->count + 1);
    MapEntry *entry = probe(map, key);
    if (!entry->value_plus_one) {
        *entry = (MapEntry){key, value + 1};
        map->count++;
    }
    return entry->value_plus_one - 1;
}

void map_clear(Map *map) {
    if (!map->count) return;
    if (map->capacity > FIRST_CAPACITY && map->count < map->capacity / 8) {
        map_free(map);
        return;
    }
    memset(map->entries, 0, map->capacity * sizeof(MapEntry));
    map->count = 0;
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}

size_t map_bytes(const Map *map) { return map->capacity * sizeof(MapEntry); }

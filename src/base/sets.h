/* Disjoint sets of indexes, as an array of links. A set's root links to itself. */
#pragma once

#include "base/check.h"

#include <stdint.h>

static inline uint32_t sets_root(uint32_t *links, uint32_t member) {
    while (links[member] != member) member = links[member] = links[links[member]];
    return member;
}

/* The lower root stays one. */
static inline void sets_unite(uint32_t *links, uint32_t one, uint32_t other) {
    uint32_t a = sets_root(links, one), b = sets_root(links, other);
    links[MAX(a, b)] = MIN(a, b);
}

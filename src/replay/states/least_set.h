/* The least `limit` of the distinct numbers added. New ones wait behind the sorted ones until there
 * is no room, so adding takes logarithmic time on average. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

typedef struct {
    VECTOR(uint64_t) numbers;
    uint32_t sorted_count, limit;
} LeastSet;

void least_set_add(LeastSet *set, uint64_t number);
void least_set_add_all(LeastSet *set, const LeastSet *other);

/* Afterwards `numbers` holds just the set, ascending. */
void least_set_tidy(LeastSet *set);

/* Among the sorted numbers. */
bool least_set_has(const LeastSet *set, uint64_t number);

static inline size_t least_set_bytes(const LeastSet *set) {
    return set->numbers.capacity * sizeof(uint64_t);
}

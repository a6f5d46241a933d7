#include "base/vector.h"

void *vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size) {
    CHECK(wanted < UINT32_MAX);
    size_t doubled = MAX(2 * (size_t)*capacity, 16);
    *capacity = (uint32_t)MIN(MAX(doubled, wanted), UINT32_MAX - 1);
    return reallocate(items, *capacity, item_size);
}

int compare_indexes(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

int compare_integers(const void *left, const void *right) {
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

void integers_make_set(IntegerVector *integers) {
    VECTOR_SORT(integers, compare_integers);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < integers->count; i++)
        if (kept == 0 || integers->items[i] != integers->items[kept - 1])
            integers->items[kept++] = integers->items[i];
    integers->count = kept;
}

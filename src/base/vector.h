/* Growable arrays. A zeroed vector is empty and ready; growing may move the items. */
#pragma once

#include "base/check.h"

#include <stdint.h>
#include <stdlib.h>

#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef VECTOR(uint32_t) IndexVector;
typedef VECTOR(int64_t) IntegerVector;
typedef VECTOR(double) NumberVector;
typedef VECTOR(const char *) StringVector;

void *vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size);

#define VECTOR_RESERVE(vector, wanted)                                                             \
    ((size_t)(wanted) > (vector)->capacity                                                         \
         ? (void)((vector)->items = vector_grow((void *)(vector)->items, &(vector)->capacity,      \
                                                (wanted), sizeof *(vector)->items))                \
         : (void)0)

/* The item must not read the vector's own count. */
#define VECTOR_PUSH(vector, ...)                                                                   \
    (VECTOR_RESERVE((vector), (size_t)(vector)->count + 1),                                        \
     (void)((vector)->items[(vector)->count++] = (__VA_ARGS__)))

#define VECTOR_LAST(vector) ((vector)->items[(vector)->count - 1])
#define VECTOR_POP(vector) ((vector)->items[--(vector)->count])

#define VECTOR_SORT(vector, compare)                                                               \
    ((vector)->count > 1                                                                           \
         ? qsort((void *)(vector)->items, (vector)->count, sizeof *(vector)->items, (compare))     \
         : (void)0)

#define VECTOR_FREE(vector)                                                                        \
    (free((void *)(vector)->items), (vector)->items = NULL,                                        \
     (void)((vector)->count = (vector)->capacity = 0))

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Ascending, for int64_t and for uint32_t. */
int compare_integers(const void *left, const void *right);
int compare_indexes(const void *left, const void *right);

/* Sorts ascending and drops repeats. */
void integers_make_set(IntegerVector *integers);

/* Which of a group's sketch sizes is a step smaller than which. */
#pragma once

#include "memo/memo.h"

/* For one offer: the place among the group's offers of the one that is next smaller in a parameter
 * and otherwise equal, or NO_INDEX. */
typedef struct {
    uint32_t by_parameter[MAX_PARAMETERS];
} SmallerSizes;

/* A family can have hundreds of sizes, and most groups have the same ones. Zeroed, it is ready. */
typedef struct {
    Map first_by_sizes;
    VECTOR(SmallerSizes) rows;
} SizeOrder;

/* A row for each of the group's offers, which lasts until the next call. */
const SmallerSizes *size_order_of(SizeOrder *order, const Memo *memo, GroupId state);
void size_order_free(SizeOrder *order);

/* Short ways to make and read states. */
#pragma once

#include "replay/states/state.h"
#include "tests/support/test.h"

#include <math.h>

#define SHAPE(name, ...) ((StateShape){family_named(name), {{__VA_ARGS__}}, 1, false})

/* The row that holds a value, as every family would be given it. */
static inline StateRow row_of(int64_t time_ms, double value) {
    uint64_t item = state_item_of_number(value);
    return (StateRow){time_ms, value, 1, item, item};
}

#include "replay/calibrate/sizes.h"

#include "base/random.h"
#include "cost/timings.h"
#include "replay/rows.h"
#include "replay/states/state.h"
#include "summary/sizing.h"

#include <math.h>

enum { FEW_ROWS = 256, MANY_ROWS = 20000 };

#define MAGNITUDE_RATIO 1e6

static Parameters usual_size(const Family *family) {
    const Need need = {family->shared_by_groups && family->needs_non_negative_weights ? 0.001
                                                                                      : 0.05,
                       0.001,
                       10,
                       {.tight = true, .merged = true}};
    Parameters sizes[MOST_SIZES_FOR_NEED];
    if (sizes_for_need(family, &family->answers[0], need, sizes)) return sizes[0];
    return family_is_sketch(family) ? family->listed(family->listed_count / 4) : (Parameters){0};
}

StateSize measure_state_size(const Family *family, uint64_t seed) {
    StateShape shape = {family, usual_size(family), seed, false};
    State *state = state_create(&shape);
    StateSize size = {.family = family->name};
    /* A group's number, in a list that grows by halves. */
    if (family->shared_by_groups) size.bytes_per_group = 1.25 * sizeof(uint64_t);
    Random random = {seed};
    for (uint32_t rows = 1; rows <= MANY_ROWS; rows++) {
        double value = pow(MAGNITUDE_RATIO, random_fraction(&random));
        state_update(state, &(StateRow){rows, value, 1, rows, rows});
        StateContents contents = {rows, rows, MAGNITUDE_RATIO, false, rows};
        StateLayout layout = family->layout(&shape.parameters, contents, COSTS_MEASURED);
        double bytes = (double)(sizeof(Row) + state_bytes(state));
        if (rows == 1) size.least_bytes = bytes;
        double grown = fmax(bytes - size.least_bytes - size.bytes_per_group * rows, 0);
        if (rows <= FEW_ROWS)
            size.bytes_per_place =
                fmax(size.bytes_per_place, grown / layout_places(family, layout, contents));
        size.scale = grown / layout.bytes;
    }
    state_free(state);
    return size;
}

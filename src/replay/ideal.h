/* An ideal sketch holds every row, and so knows what the real one should have said. */
#pragma once

#include "replay/memory.h"
#include "replay/states/state.h"

typedef struct {
    uint64_t item; /* its group, in a sketch that groups share */
    double value;  /* or weight */
} IdealRow;

typedef struct {
    VECTOR(IdealRow) rows;
    double *sorted; /* the values, once a quantile has been read */
} IdealSketch;

void ideal_merge(IdealSketch *into, const IdealSketch *other);
void ideal_free(IdealSketch *sketch);

/* Pushes the readouts of the estimate `step` for one group, and adds the sketch's share to the
 * norms of `out`: to l2_norm as a sum of squares. `real` has the real sketches' readouts. */
void ideal_read(IdealSketch *sketch, const Step *step, uint32_t group, Readout readout,
                const Rows *real, Rows *out);

/* What later stages take for granted of a frontend's trees, for trees that come from a file. */
#pragma once

#include "ir/ir.h"

typedef enum {
    GIVES_NOTHING, /* it is ill formed */
    GIVES_SCALAR,
    GIVES_VECTOR,
    GIVES_RANGE,
    GIVES_RELATION,
    /* A source at all times, which only a range can read. */
    GIVES_SAMPLES,
    GIVES_TABLE_ROWS,
} Typing;

/* Each looks at one level, and takes what is below it as checked. */
bool term_is_well_formed(const Ir *ir, TermId term);
Typing operation_typing(const Ir *ir, const Operation *operation, const Typing *inputs,
                        uint32_t count);

/* Replaces the variables and macros in a target's text. */
#pragma once

#include "input/dashboard/output.h"
#include "input/dashboard/timing.h"
#include "input/dashboard/variables.h"

typedef struct {
    /* Set by the caller, with output.language; the rest starts zeroed. */
    const Variables *variables;
    const Repeat *repeats;
    const Value *model; /* where some plugins keep the names of a table and its columns */
    Timing timing;

    Output output;
    bool has_variables;
    size_t work;              /* bytes and references so far */
    const Variable *unchosen; /* a repeat whose value is needed; expansion fails until it has one */
    Error error;              /* without a place */

    uint32_t depth;
    const Variable *optional; /* that of the condition being expanded */
    bool lacks_optional;
} Expansion;

/* Adds to the output, which the caller frees. */
bool expand(Expansion *expansion, Slice text);

/* Expands a text apart from the output, and reads it as an interval. One that comes out empty, zero
 * or "auto" leaves the result as it is. */
bool expand_interval(Expansion *expansion, Slice text, int64_t *milliseconds);

/* An expansion of its own for a setting, with the same variables and timing. */
Expansion expansion_beside(const Expansion *expansion);

/* Hands its counts and its error back, and frees it. */
void expansion_rejoin(Expansion *expansion, Expansion *beside);

/* Writes `${name}`, which stands for any value, and quotes it unless a string is open. */
void expand_to_any_value(Expansion *expansion, const Reference *reference);

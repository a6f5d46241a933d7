/* Builds, merges and reads states, for rows of any language. */
#pragma once

#include "replay/machine.h"

void held_state_retain(HeldState *state);
void held_state_release(HeldState *state);
size_t held_state_bytes(const HeldState *state);
StateContents held_state_contents(const HeldState *state);

/* Pushes one state for each group of the inputs' rows, or of their states. */
bool summaries_build(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                     uint32_t input_count, Rows *out);

Operator run_summary, run_estimate;

/* Checks a step's family and parameters, and gives it those of the states that it reads. */
bool summaries_prepare(Replay *replay, Step *step, Error *error);

/* The operators that are the same in every language: time, windows and states. */
#pragma once

#include "replay/machine.h"

/* Gives the step its `run` if it is one of them, and checks that its inputs are of the right kind.
 */
bool operators_prepare(Replay *replay, Step *step, Error *error);

/* Whether the step's rows are states. */
bool step_gives_states(const Step *step);

/* What a scan reads: the rows of its source in the span that have arrived and are retained. */
const Rows *read_source(Machine *machine, const Step *scan, Moment moment);

/* Whether a plan has what it reads at every phase. The few moments that are tried on data can miss
 * the one at which a range's end is longest, so the plan is also run at many moments without any.
 */
#pragma once

#include "replay/program.h"

#include "base/random.h"

/* How the program's one output could lose a row, or NULL if no such moment is found. */
const char *rehearse(Replay *replay, const Program *planned, const Schedule *schedule,
                     Random random);

/* Reads a sketchplan-plan/1 document as a program. The planner has no part in it. */
#pragma once

#include "input/value.h"
#include "replay/program.h"

/* Fills a zeroed program, which the caller frees even on failure. Queries are found by their ids.
 * Fails if the document is no plan; a node that cannot be run only gets an obstacle. */
bool program_of_plan(Replay *replay, const Value *plan, Program *program, Error *error);

/* Evaluation grids: for each group, the grid of every reader that reaches it. They are kept apart,
 * so that one reader without a phase does not take a chain from the others. */
#pragma once

#include "memo/memo.h"

/* Walks down from the queries, through live candidates. */
void find_grids(Memo *memo);

/* For a rule that has let `reader` read a new group. */
void pass_grids_on(Memo *memo, GroupId reader, GroupId input);

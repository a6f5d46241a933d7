/* Where a row can arrive after its time, nothing may be computed once and for all at that time. */
#pragma once

#include "memo/memo.h"

/* Sets TRAIT_WRITTEN_LATE. It must follow the last rule that adds a scan. */
void mark_late_writes(Memo *memo);

bool rows_can_be_late(const Memo *memo, GroupId group);

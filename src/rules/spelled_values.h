/* count_values spells a value out as a label, so there a difference in the last bit is another
 * series. No rule may then change the order in which the value's terms are added. */
#pragma once

#include "memo/memo.h"

/* Notes the aggregates that round, and whose values can reach a count_values. */
void find_spelled_values(Memo *memo);

static inline bool value_is_spelled(const Memo *memo, GroupId group) {
    return memo->spelled_groups.count &&
           map_find(&memo->spelled_groups, map_key(group.index, 0, 0, 0)) != NO_INDEX;
}

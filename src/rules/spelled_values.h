/* count_values spells a value out as a label, so there a difference in the last bit is another
 * series. No rule may then change the order in which the value's terms are added. */
#pragma once

#include "memo/memo.h"

/* Pins the aggregates that round, and whose values can reach a count_values. */
void pin_spelled_values(Memo *memo);

/* Pieces that the contracts of vectors and of relations share. */
#pragma once

#include "memo/contract.h"

/* Products and quotients are bounded linearly, which needs the second operand this close. */
#define OPERAND_VALIDITY 0.1

/* A contract for input 0, if it `holds`. */
Contract carrying(bool holds, double factor, Metric metric);

/* For arithmetic between a value of this sign and a literal. */
Contract literal_contract(Function function, double literal, bool value_first, Sign sign,
                          Metric metric);

/* For arithmetic or a set operator between two values. */
Contract binary_contract(Function function, Sign left, Sign right, Metric metric);

/* For a SELECT, by the worst of its items. */
Contract select_contract(const Memo *memo, const Operation *select, GroupId input, Metric metric);

/* Pieces that the contracts of vectors and of relations share. */
#pragma once

#include "memo/contract.h"

/* A product's or quotient's factors depend on the error of its second operand. In place of that
 * error, this asks for factors that hold wherever it is small. */
#define ANY_SMALL_ERROR (-1.0)

/* A contract for input 0, if it `holds`. */
Contract carrying(bool holds, double factor, Metric metric);

/* For arithmetic between a value of this sign and a literal. */
Contract literal_contract(Function function, double literal, bool value_first, Sign sign,
                          Metric metric, double error);

/* For arithmetic or a set operator between two values. */
Contract binary_contract(Function function, Sign left, Sign right, Metric metric,
                         double right_error);

/* For a SELECT, by the worst of its items. */
Contract select_contract(const Memo *memo, const Operation *select, GroupId input, Metric metric,
                         double error);

/* Finds the variables of a SQL panel that are compared with a column. */
#pragma once

#include "input/dashboard/output.h"
#include "input/dashboard/reference.h"

/* Whether what stands between the output and `rest` is one whole side of a comparison, and the
 * other side is a column. */
bool is_compared_with_column(const Output *output, Slice rest);

/* The macros of Grafana's SQL plugins. Their time range becomes one relative to now(). */
#pragma once

#include "input/dashboard/expand.h"

/* Whether a reference that names no variable is meant as a macro. `rest` follows it. */
bool macro_is(const Expansion *expansion, const Reference *reference, Slice rest);

/* Moves `rest` past the arguments. */
bool macro_expand(Expansion *expansion, const Reference *reference, Slice *rest);

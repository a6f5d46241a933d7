/* GLPK's own command, as a solver that shares no code with the search. */
#pragma once

#include "pipeline/pipeline.h"

/* The optimum of the planning's textbook model, in dollars per second; NaN if none is proven. */
double glpsol_optimum(Planning *planning);

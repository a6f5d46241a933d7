/* Pieces that several families' guarantees share. */
#pragma once

#include "summary/family.h"

/* The chance that the median of `trials` estimates is off, when each is off with chance `each`. */
double median_failure_probability(double trials, double each);

/* Where a monotone `curve` meets `level`, between a point `within` the level and one `beyond` it.
 * The point returned is never beyond. */
double bisect(double (*curve)(double point, double setting), double setting, double level,
              double within, double beyond);

/* For a figure that a sketch keeps exactly, such as its total weight. */
Guarantee no_error(const Parameters *parameters, double failure_probability);

/* Pieces that several families' guarantees share. */
#pragma once

#include "summary/family.h"

/* The chance that the median of `trials` estimates is off, when each is off with chance `each`. */
double median_failure_probability(double trials, double each);

/* Where a monotone `curve` meets `level`, between a point `within` the level and one `beyond` it.
 * The point returned is never beyond. */
double bisect(double (*curve)(double point, double setting), double setting, double level,
              double within, double beyond);

/* The greatest chance of being off that each of `rows` estimates may have, if their median is to be
 * off at most this often. */
double affordable_row_failure(double rows, double failure_probability);

/* Count-Min's bound, as a share of the stream's weight: Markov's inequality in each row of hashed
 * counters, and the least of the rows. */
Guarantee least_of_rows_bound(double rows, double columns, double failure_probability);

/* Count-Sketch's, as a share of the stream's L2 norm: Chebyshev's inequality in each row, and the
 * median of the rows. */
Guarantee median_of_rows_bound(double rows, double columns, double failure_probability);

/* A matrix whose parameter `columns` is open. */
Outline matrix_outline(Parameters parameters, int rows, int columns);

/* For a figure that a sketch keeps exactly, such as its total weight. */
Guarantee no_error(const Parameters *parameters, double failure_probability);

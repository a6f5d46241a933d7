/* The statistics that sketches estimate, computed from all the values. */
#pragma once

#include "ir/function.h"

#include <stdint.h>

/* Ascending, with NaN first. */
int compare_numbers(const void *left, const void *right);
void sort_numbers(double *values, uint32_t count);

/* Interpolated, of at least one value in ascending order; q is from 0 to 1. */
double exact_quantile(const double *sorted, uint32_t count, double q);

/* FUNCTION_DISTINCT, FUNCTION_L2 or FUNCTION_ENTROPY (in bits) of how often each item occurs. Sorts
 * the items. */
double exact_frequency_statistic(Function function, uint64_t *items, uint32_t count);

/* Durations are whole milliseconds throughout. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Prometheus's own limit, about 292 years. Sums of a million such durations still fit. */
#define LONGEST_DURATION_MS (INT64_MAX / 1000000)

/* Reads Prometheus's notation: "5m", "1h30m", "250ms"; units y w d h m s ms, largest first. */
bool duration_parse(const char *text, size_t length, int64_t *milliseconds);

/* Never negative; the divisor of 0 and n is |n|. */
int64_t greatest_common_divisor(int64_t a, int64_t b);

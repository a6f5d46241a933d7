/* RFC 3339 times. strptime has no fractions, and with timegm would take most of a log's time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* "2025-12-02T18:00:00.250Z" as milliseconds since the epoch. Finer digits are dropped. */
bool timestamp_parse(const char *text, size_t length, int64_t *milliseconds);

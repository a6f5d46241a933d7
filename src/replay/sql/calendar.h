/* Dates, times and intervals. A day is 24 hours. */
#pragma once

#include "replay/rows.h"
#include "replay/sql/datum.h"

#include <time.h>

/* No time or interval is further from zero, so sums of a few cannot overflow. */
#define LATEST_MS 1e16

struct tm calendar_parts(int64_t time_ms);

/* What is left of a month counts as that share of 30 days. */
Datum calendar_interval(double months, double milliseconds);

/* The 31st of a month becomes the last day of a shorter one. */
Datum calendar_add(Datum time, Datum interval);

/* The start of the bucket that holds the time. Buckets of months are counted from January. */
Datum calendar_floor(Datum time, Datum width, int64_t origin_ms);

/* For date_trunc's and extract's units. */
Datum calendar_truncate(Datum time, const char *unit);
Datum calendar_field(Datum value, const char *field);

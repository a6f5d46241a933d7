/* Grafana's notations for time, and the steps that it derives from them. */
#pragma once

#include "input/dashboard/reference.h"
#include "input/value.h"

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* It ends `offset_ms` before the request. */
typedef struct {
    int64_t span_ms, offset_ms;
} TimeRange;

/* The values of the built-in variables for one target. */
typedef struct {
    TimeRange range;
    int64_t interval_ms, rate_interval_ms;
    int64_t dashboard_span_ms; /* which "auto" intervals divide */
    bool is_instant;
} Timing;

/* "5m", "1.5h", "1M", the old ">10s", or a number of seconds. Never 0. */
bool timing_parse_interval(Slice text, int64_t *milliseconds);

/* "now-6h" to "now", "now/d", or two dates. A range that is rounded to the calendar gets its
 * greatest length, and one between dates is taken to end now. */
bool timing_parse_range(const char *from, const char *to, TimeRange *range);

/* The round interval that divides a span into about so many points. */
int64_t timing_interval(int64_t span_ms, double points);

/* A whole number of the largest unit that fits, so 90 seconds are "1m". */
void text_add_interval(Text *text, int64_t milliseconds);

/* A count of at least 1, which dashboards write as a number or a string; else 0. */
double timing_count(const Value *value);

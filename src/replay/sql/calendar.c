#include "replay/sql/calendar.h"

#include "frontend/sql/text/interval.h"

#include <math.h>
#include <strings.h>

#define FIRST_MONDAY_MS (4 * DAY_MS)
#define UNKNOWN_UNIT datum_error("that unit of time " NOT_SUPPORTED)

struct tm calendar_parts(int64_t time_ms) {
    struct tm parts;
    gmtime_r(&(time_t){floor_to(time_ms, 1000) / 1000}, &parts);
    return parts;
}

Datum calendar_interval(double months, double milliseconds) {
    enum { MOST_MONTHS = 1000000 };
    Datum interval = datum_rounded(DATUM_INTERVAL, milliseconds + fmod(months, 1) * 30 * DAY_MS);
    if (interval.kind == DATUM_ERROR || fabs(months) > MOST_MONTHS) return OUT_OF_RANGE;
    interval.months = (int32_t)months;
    return interval;
}

static int64_t month_of(int64_t time_ms) {
    struct tm parts = calendar_parts(time_ms);
    return parts.tm_year * 12 + parts.tm_mon;
}

static int64_t start_of_month(int64_t month) {
    return timegm(&(struct tm){.tm_mon = (int)month, .tm_mday = 1}) * INT64_C(1000);
}

Datum calendar_add(Datum time, Datum interval) {
    int64_t time_ms = time.integer;
    if (interval.months) {
        int64_t day = floor_to(time_ms, DAY_MS), month = month_of(day);
        int64_t moved = start_of_month(month + interval.months) + day - start_of_month(month);
        time_ms += MIN(moved, start_of_month(month + interval.months + 1) - DAY_MS) - day;
    }
    return datum_rounded(DATUM_TIME, (double)(time_ms + interval.integer));
}

Datum calendar_floor(Datum time, Datum width, int64_t origin_ms) {
    if (!datum_is_time(time) || width.kind != DATUM_INTERVAL) return WRONG_TYPE;
    if (width.months > 0 && !width.integer)
        return datum_of(DATUM_TIME, start_of_month(floor_to(month_of(time.integer), width.months)));
    if (width.months || width.integer <= 0) return OUT_OF_RANGE;
    return datum_of(DATUM_TIME, origin_ms + floor_to(time.integer - origin_ms, width.integer));
}

Datum calendar_truncate(Datum time, const char *unit) {
    char one[32];
    Interval width;
    snprintf(one, sizeof one, "1 %s", unit);
    if (!interval_parse(one, &width)) return UNKNOWN_UNIT;
    return calendar_floor(time,
                          calendar_interval(width.months, fmax(width.milliseconds, !width.months)),
                          FIRST_MONDAY_MS);
}

Datum calendar_field(Datum value, const char *field) {
    bool is_interval = value.kind == DATUM_INTERVAL;
    if (!is_interval && !datum_is_time(value)) return WRONG_TYPE;
    if (strcasecmp(field, "epoch") == 0) {
        int32_t years = value.months / 12;
        double days = years * 365.25 + value.months % 12 * 30;
        return datum_number(((double)value.integer + days * DAY_MS) / 1000);
    }
    /* An interval's days and hours are not told apart here, so it has no other field. */
    if (is_interval) return UNKNOWN_UNIT;
    struct tm parts = calendar_parts(value.integer);
    int weekday = (parts.tm_wday + 6) % 7, quarter = parts.tm_mon / 3;
    int week = calendar_parts(value.integer + (3 - weekday) * DAY_MS).tm_yday / 7;
    const struct {
        const char *name;
        double value;
    } fields[] = {{"year", parts.tm_year + 1900},
                  {"quarter", quarter + 1},
                  {"month", parts.tm_mon + 1},
                  {"week", week + 1},
                  {"day", parts.tm_mday},
                  {"dow", parts.tm_wday},
                  {"isodow", weekday + 1},
                  {"doy", parts.tm_yday + 1},
                  {"hour", parts.tm_hour},
                  {"minute", parts.tm_min},
                  {"second", (double)(value.integer - floor_to(value.integer, 60000)) / 1000}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (strcasecmp(field, fields[i].name) == 0) return datum_number(fields[i].value);
    return UNKNOWN_UNIT;
}

/* The clock, and the parts and buckets of times. */
#include "replay/sql/calendar.h"
#include "replay/sql/scalar.h"

#include <strings.h>

static Datum now(const ScalarCall *call) { return datum_of(DATUM_TIME, call->now_ms); }

static Datum day_from_now(const ScalarCall *call, int days) {
    return datum_of(DATUM_DATE, floor_to(call->now_ms, DAY_MS) + days * DAY_MS);
}

static Datum today(const ScalarCall *call) { return day_from_now(call, call->scalar->variant); }

static Datum time_of(const ScalarCall *call) {
    static const char *const days[] = {"yesterday", "today", "tomorrow"};
    const char *word = call->arguments[0].text;
    for (size_t i = 0; i < COUNT_OF(days); i++)
        if (strcasecmp(word, days[i]) == 0)
            return datum_cast(call->pool, day_from_now(call, (int)i - 1), DATUM_TIME);
    return strcasecmp(word, "now") == 0 ? now(call) : WRONG_TYPE;
}

static Datum truncated(const ScalarCall *call) {
    return calendar_truncate(call->arguments[1], call->arguments[0].text);
}

static Datum start_of(const ScalarCall *call) {
    return calendar_floor(
        call->arguments[0],
        datum_cast(call->pool, (Datum){DATUM_TEXT, .text = call->scalar->word}, DATUM_INTERVAL),
        call->scalar->variant * DAY_MS);
}

static Datum start_of_interval(const ScalarCall *call) {
    return calendar_floor(call->arguments[0], call->arguments[1], 0);
}

static Datum bucket(const ScalarCall *call) {
    int64_t origin_ms =
        call->count > 2 ? call->arguments[2].integer : call->scalar->variant * DAY_MS;
    return calendar_floor(call->arguments[1], call->arguments[0], origin_ms);
}

static Datum field(const ScalarCall *call) {
    return calendar_field(call->arguments[1], call->arguments[0].text);
}

static Datum whole_field(const ScalarCall *call) {
    return datum_cast(call->pool, calendar_field(call->arguments[0], call->scalar->word),
                      DATUM_INTEGER);
}

/* Where buckets are counted from, in days since the epoch. */
enum { A_SUNDAY = 3, A_MONDAY = 4, FIRST_MONDAY_OF_2000 = 10959 };

const Scalar time_scalars[] = {
    {"now", now, "|i", 0, NULL},
    {"now64", now, "|i", 0, NULL},
    {"localtimestamp", now, "", 0, NULL},
    {"current_date", today, "", 0, NULL},
    {"today", today, "", 0, NULL},
    {"yesterday", today, "", -1, NULL},
    {"time_of", time_of, "t", 0, NULL},
    {"date_trunc", truncated, "td", 0, NULL},
    {"dateTrunc", truncated, "td", 0, NULL},
    {"date_bin", bucket, "vd|d", 0, NULL},
    {"time_bucket", bucket, "vd|d", FIRST_MONDAY_OF_2000, NULL},
    {"toStartOfInterval", start_of_interval, "dv", 0, NULL},
    {"toStartOfSecond", start_of, "d", 0, "1s"},
    {"toStartOfMinute", start_of, "d", 0, "1m"},
    {"toStartOfFiveMinutes", start_of, "d", 0, "5m"},
    {"toStartOfTenMinutes", start_of, "d", 0, "10m"},
    {"toStartOfFifteenMinutes", start_of, "d", 0, "15m"},
    {"toStartOfHour", start_of, "d", 0, "1h"},
    {"toStartOfDay", start_of, "d", 0, "1d"},
    {"toStartOfWeek", start_of, "d", A_SUNDAY, "1w"},
    {"toMonday", start_of, "d", A_MONDAY, "1w"},
    {"toStartOfMonth", start_of, "d", 0, "1 month"},
    {"toStartOfQuarter", start_of, "d", 0, "3 months"},
    {"toStartOfYear", start_of, "d", 0, "1y"},
    {"extract", field, "ta", 0, NULL},
    {"date_part", field, "ta", 0, NULL},
    {"toYear", whole_field, "d", 0, "year"},
    {"toMonth", whole_field, "d", 0, "month"},
    {"toDayOfMonth", whole_field, "d", 0, "day"},
    {"toDayOfWeek", whole_field, "d", 0, "isodow"},
    {"toHour", whole_field, "d", 0, "hour"},
    {"toMinute", whole_field, "d", 0, "minute"},
    {0},
};

#include "input/log/timestamp.h"

#include "base/error.h"

#include <string.h>

static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/* A 0 in the shape stands for any digit. */
static inline bool has_shape(const char *text, const char *end, const char *shape) {
    TRY((size_t)(end - text) >= strlen(shape));
    for (; *shape; shape++, text++) TRY(*shape == '0' ? is_digit(*text) : *text == *shape);
    return true;
}

static int64_t two_digits(const char *text) { return (text[0] - '0') * 10 + text[1] - '0'; }

/* Years are counted from March, which puts the leap day last. */
static int64_t days_since_epoch(int64_t year, int64_t month, int64_t day) {
    enum { DAYS_BEFORE_EPOCH = 719468 };
    year -= month <= 2;
    int64_t day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    return year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - DAYS_BEFORE_EPOCH;
}

static bool read_zone(const char *at, const char *end, int64_t *minutes) {
    *minutes = 0;
    if (end - at == 1) return *at == 'Z';
    TRY(end - at == 6 && (*at == '+' || *at == '-') && has_shape(at + 1, end, "00:00"));
    *minutes = (*at == '-' ? -1 : 1) * (two_digits(at + 1) * 60 + two_digits(at + 4));
    return true;
}

bool timestamp_parse(const char *text, size_t length, int64_t *milliseconds) {
    static const char shape[] = "0000-00-00T00:00:00";
    const char *end = text + length;
    TRY(has_shape(text, end, shape));
    int64_t year = two_digits(text) * 100 + two_digits(text + 2), month = two_digits(text + 5);
    int64_t day = two_digits(text + 8), hour = two_digits(text + 11);
    int64_t minute = two_digits(text + 14), second = two_digits(text + 17);
    TRY(month >= 1 && month <= 12 && day >= 1 && day <= 31);
    TRY(hour < 24 && minute < 60 && second <= 60);

    const char *at = text + strlen(shape);
    int64_t fraction = 0, zone_minutes;
    if (at < end && *at == '.')
        for (int64_t unit = 100; ++at < end && is_digit(*at); unit /= 10)
            fraction += (*at - '0') * unit;
    TRY(read_zone(at, end, &zone_minutes));
    int64_t minutes = (days_since_epoch(year, month, day) * 24 + hour) * 60 + minute - zone_minutes;
    *milliseconds = (minutes * 60 + second) * 1000 + fraction;
    return true;
}

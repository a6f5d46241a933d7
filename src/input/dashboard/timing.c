#include "input/dashboard/timing.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

/* Far beyond any dashboard, and small enough to multiply and add. */
#define LONGEST_MS (36500 * DAY_MS)
#define LARGEST_FACTOR 1e6

typedef struct {
    const char *name;
    int64_t length_ms;
    bool is_printed;
} Unit;

/* Longest first, but for "ms", which must be tried before "m". */
static const Unit units[] = {
    {"ms", 1, false},          {"y", 365 * DAY_MS, true}, {"Q", 91 * DAY_MS, false},
    {"M", 30 * DAY_MS, false}, {"w", 7 * DAY_MS, false},  {"d", DAY_MS, true},
    {"h", HOUR_MS, true},      {"m", MINUTE_MS, true},    {"s", SECOND_MS, true},
};

/* 0 if there is none. The "f" of a fiscal year or quarter does not change its length. */
static int64_t take_unit(Slice *text) {
    text->start += slice_starts_with(*text, "f");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (!slice_starts_with(*text, units[i].name)) continue;
        text->start += strlen(units[i].name);
        return units[i].length_ms;
    }
    return 0;
}

static bool take_amount(Slice *text, double *amount) {
    char digits[24] = {0};
    size_t length = 0;
    while (text->start < text->end && length < sizeof digits - 1 &&
           (isdigit((unsigned char)*text->start) || *text->start == '.'))
        digits[length++] = *text->start++;
    if (length) *amount = strtod(digits, NULL);
    return length > 0;
}

bool timing_parse_interval(Slice text, int64_t *milliseconds) {
    text = slice_trim(text, BLANKS "<>'\"");
    double total = 0, amount;
    while (take_amount(&text, &amount))
        total += amount * (slice_length(text) ? take_unit(&text) : SECOND_MS);
    if (slice_length(text) || total < 1 || total > LONGEST_MS) return false;
    *milliseconds = llround(total);
    return true;
}

/* How long before now a relative time is. Rounding down adds up to a unit. */
static bool parse_age(Slice text, bool rounds_down, int64_t *age_ms) {
    text = slice_trim(text, BLANKS);
    TRY(slice_starts_with(text, "now"));
    text.start += strlen("now");
    double age = 0;
    while (slice_length(text = slice_trim(text, BLANKS))) {
        char operation = *text.start++;
        text = slice_trim(text, BLANKS);
        double amount = 1;
        take_amount(&text, &amount);
        int64_t unit = take_unit(&text);
        TRY(unit && strchr("+-/", operation));
        if (operation != '/' || rounds_down) age += (operation == '+' ? -amount : amount) * unit;
    }
    TRY(fabs(age) <= LONGEST_MS);
    *age_ms = llround(age);
    return true;
}

static bool parse_date(const char *text, double *milliseconds) {
    struct tm date = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &date);
    if (!rest) {
        Slice number = slice_of(text);
        return take_amount(&number, milliseconds) && !slice_length(number);
    }
    if (*rest) strptime(rest + 1, "%H:%M:%S", &date);
    *milliseconds = (double)timegm(&date) * SECOND_MS;
    return true;
}

bool timing_parse_range(const char *from, const char *to, TimeRange *range) {
    int64_t from_age, to_age;
    double start, end;
    if (parse_age(slice_of(from), true, &from_age) && parse_age(slice_of(to), false, &to_age)) {
        TRY(from_age > to_age);
        *range = (TimeRange){from_age - to_age, MAX(to_age, 0)};
        return true;
    }
    TRY(parse_date(from, &start) && parse_date(to, &end));
    TRY(end - start >= 1 && end - start <= LONGEST_MS);
    *range = (TimeRange){.span_ms = llround(end - start)};
    return true;
}

int64_t timing_interval(int64_t span_ms, double points) {
    /* Up to 6h the nearest is taken. From there on, each holds until the limit beside it. */
    static const int64_t nearest[] = {10,
                                      20,
                                      50,
                                      100,
                                      200,
                                      500,
                                      SECOND_MS,
                                      2 * SECOND_MS,
                                      5 * SECOND_MS,
                                      10 * SECOND_MS,
                                      15 * SECOND_MS,
                                      20 * SECOND_MS,
                                      30 * SECOND_MS,
                                      MINUTE_MS,
                                      2 * MINUTE_MS,
                                      5 * MINUTE_MS,
                                      10 * MINUTE_MS,
                                      15 * MINUTE_MS,
                                      20 * MINUTE_MS,
                                      30 * MINUTE_MS,
                                      HOUR_MS,
                                      2 * HOUR_MS,
                                      3 * HOUR_MS,
                                      6 * HOUR_MS,
                                      12 * HOUR_MS};
    static const struct {
        int64_t interval_ms, limit_ms;
    } long_ones[] = {{12 * HOUR_MS, DAY_MS},
                     {DAY_MS, 7 * DAY_MS},
                     {7 * DAY_MS, 21 * DAY_MS},
                     {30 * DAY_MS, 42 * DAY_MS}};
    double exact = (double)span_ms / points;
    for (size_t i = 0; i + 1 < COUNT_OF(nearest); i++)
        if (2 * exact < (double)(nearest[i] + nearest[i + 1])) return nearest[i];
    for (size_t i = 0; i < COUNT_OF(long_ones); i++)
        if (exact < (double)long_ones[i].limit_ms) return long_ones[i].interval_ms;
    return 365 * DAY_MS;
}

void text_add_interval(Text *text, int64_t milliseconds) {
    const Unit *unit = units;
    for (size_t i = COUNT_OF(units); i-- > 0;)
        if (units[i].is_printed && units[i].length_ms <= milliseconds) unit = &units[i];
    text_format(text, "%lld%s", (long long)(milliseconds / unit->length_ms), unit->name);
}

double timing_count(const Value *value) {
    double count = value && value->text ? strtod(value->text, NULL) : 0;
    return count >= 1 ? fmin(floor(count), LARGEST_FACTOR) : 0;
}

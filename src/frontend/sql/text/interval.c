#include "frontend/sql/text/interval.h"

#include "frontend/sql/text/token.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

typedef struct {
    const char *name, *abbreviations;
    Interval length;
} Unit;

static const Unit units[] = {
    {"nanosecond", "ns", {0, 1e-6}},
    {"microsecond", "us usec usecs", {0, 1e-3}},
    {"millisecond", "ms msec msecs", {0, 1}},
    {"second", "s sec secs", {0, 1e3}},
    {"minute", "m min mins", {0, 60e3}},
    {"hour", "h hr hrs", {0, 3600e3}},
    {"day", "d", {0, 86400e3}},
    {"week", "w", {0, 7 * 86400e3}},
    {"month", "mon mons", {1, 0}},
    {"quarter", "", {3, 0}},
    {"year", "y yr yrs", {12, 0}},
};

static bool names_unit(const Unit *unit, const char *word, size_t length) {
    if (length && (word[length - 1] | 32) == 's') length--;
    return strlen(unit->name) == length && strncasecmp(unit->name, word, length) == 0;
}

const char *interval_unit(const char *word, size_t length) {
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (names_unit(&units[i], word, length)) return units[i].name;
    return NULL;
}

static const char *past_spaces(const char *text) { return text + strspn(text, " "); }

/* Each returns the text after what it read, or NULL. */
static const char *read_count(const char *text, double *count) {
    char *end;
    *count = strtod(text, &end);
    return end > text && (size_t)(end - text) == strspn(text, "+-.0123456789") ? end : NULL;
}

static const char *read_quantity(const char *text, double *count, const Unit **unit) {
    text = read_count(text, count);
    if (!text) return NULL;
    text = past_spaces(text);
    size_t length = 0;
    while (isalpha((unsigned char)text[length])) length++;
    for (*unit = units; *unit < units + COUNT_OF(units); ++*unit)
        if (names_unit(*unit, text, length) || word_is_among(text, length, (*unit)->abbreviations))
            return past_spaces(text + length);
    return NULL;
}

static const char *read_clock(const char *text, double *milliseconds) {
    double seconds = 0;
    for (int i = 0; i < 3; i++) {
        double part;
        if (i > 0 && *text++ != ':') return NULL;
        text = isdigit((unsigned char)*text) ? read_count(text, &part) : NULL;
        if (!text) return NULL;
        seconds = 60 * seconds + part;
    }
    *milliseconds += 1000 * seconds;
    return past_spaces(text);
}

bool interval_parse(const char *text, Interval *interval) {
    *interval = (Interval){0};
    text = past_spaces(text);
    do {
        double count;
        const Unit *unit;
        const char *rest = read_quantity(text, &count, &unit);
        if (rest) {
            interval->months += count * unit->length.months;
            interval->milliseconds += count * unit->length.milliseconds;
        }
        text = rest ? rest : read_clock(text, &interval->milliseconds);
    } while (text && *text);
    return text && interval->months == floor(interval->months);
}

const char *interval_normalize(const char *text, Arena *arena) {
    double count;
    const Unit *unit;
    const char *rest = read_quantity(past_spaces(text), &count, &unit);
    if (!rest || *rest || count != floor(count) || fabs(count) > 1e15) return text;
    return arena_format(arena, "%lld %s%s", (long long)count, unit->name, count == 1 ? "" : "s");
}

#include "replay/sql/datum.h"

#include "frontend/sql/text/interval.h"
#include "frontend/sql/text/token.h"
#include "input/log/timestamp.h"
#include "replay/sql/calendar.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

uint32_t pool_keep(Pool *pool, const void *bytes, size_t length) {
    uint32_t position = map_intern(&pool->by_content, hash_bytes(bytes, length), pool->kept.count);
    if (position < pool->kept.count) return position;
    void *copy = arena_allocate(&pool->arena, length + 1, 1);
    if (length) memcpy(copy, bytes, length);
    VECTOR_PUSH(&pool->kept, copy);
    pool->bytes += length;
    return position;
}

void pool_free(Pool *pool) {
    arena_free(&pool->arena);
    map_free(&pool->by_content);
    VECTOR_FREE(&pool->kept);
    *pool = (Pool){0};
}

Datum datum_text(Pool *pool, const char *bytes, size_t length) {
    enum { LONGEST = 1 << 20 };
    if (length > LONGEST) return OUT_OF_RANGE;
    uint32_t position = pool_keep(pool, bytes, length);
    return (Datum){.kind = DATUM_TEXT, .text = pool->kept.items[position]};
}

Datum datum_from_text(Pool *pool, Text *text) {
    Datum datum = datum_text(pool, text_string(text), text->length);
    text_free(text);
    return datum;
}

Datum datum_list(Pool *pool, DatumKind kind, const Datum *items, uint32_t count) {
    uint32_t position = pool_keep(pool, items, count * sizeof *items);
    return (Datum){.kind = kind, .count = count, .items = pool->kept.items[position]};
}

DatumKind datum_kind_of(ColumnKind type) {
    static const DatumKind kinds[] = {[TYPE_TIMESTAMP] = DATUM_TIME,
                                      [TYPE_STRING] = DATUM_TEXT,
                                      [TYPE_INTEGER] = DATUM_INTEGER,
                                      [TYPE_NUMBER] = DATUM_NUMBER};
    return kinds[type];
}

Datum datum_widened(Datum datum) {
    if (datum.kind == DATUM_INTEGER) return datum_number((double)datum.integer);
    return datum.kind == DATUM_NULL ? datum_null(true) : datum;
}

Datum datum_rounded(DatumKind kind, double number) {
    double limit = kind == DATUM_INTEGER ? 0x1p63 : LATEST_MS;
    return fabs(number) < limit ? datum_of(kind, llround(number)) : OUT_OF_RANGE;
}

/* Kinds of one class compare by value. */
static DatumKind class_of(Datum datum) {
    return datum_is_numeric(datum) ? DATUM_NUMBER : datum_is_time(datum) ? DATUM_TIME : datum.kind;
}

bool datums_are_comparable(Datum a, Datum b) { return class_of(a) == class_of(b); }

static int64_t interval_length(Datum interval) {
    return interval.integer + interval.months * (30 * DAY_MS);
}

int datum_compare(Datum a, Datum b) {
    if (!a.kind || !b.kind) return COMPARE(!a.kind, !b.kind);
    if (!datums_are_comparable(a, b)) return COMPARE(a.kind, b.kind);
    if (a.kind == DATUM_NUMBER || b.kind == DATUM_NUMBER) {
        double x = datum_as_number(a), y = datum_as_number(b);
        return isnan(x) || isnan(y) ? COMPARE(!!isnan(x), !!isnan(y)) : COMPARE(x, y);
    }
    if (a.kind == DATUM_TEXT) return strcmp(a.text, b.text);
    if (a.kind == DATUM_INTERVAL) return COMPARE(interval_length(a), interval_length(b));
    if (a.kind < DATUM_ARRAY) return COMPARE(a.integer, b.integer);
    for (uint32_t i = 0; i < MIN(a.count, b.count); i++) {
        int order = datum_compare(a.items[i], b.items[i]);
        if (order) return order;
    }
    return COMPARE(a.count, b.count);
}

uint64_t datum_hash(Datum datum) {
    uint64_t bits = datum.kind ? (uint64_t)datum.integer : 0;
    DatumKind class = class_of(datum);
    if (datum.kind == DATUM_TEXT) return hash_string(datum.text).low;
    if (datum.kind >= DATUM_ARRAY) return datums_hash(datum.items, datum.count);
    if (datum.kind == DATUM_INTERVAL) bits = (uint64_t)interval_length(datum);
    if (datum.kind == DATUM_NUMBER) {
        bool whole = fabs(datum.number) < 0x1p63 && datum.number == floor(datum.number);
        bits = whole ? (uint64_t)(int64_t)datum.number
                     : number_bits(isnan(datum.number) ? NAN : datum.number);
        if (!whole) class = DATUM_ERROR;
    }
    return HASH_WORDS(class, bits).low;
}

uint64_t datums_hash(const Datum *items, uint32_t count) {
    uint64_t hash = count;
    for (uint32_t i = 0; i < count; i++) hash = HASH_WORDS(hash, datum_hash(items[i])).low;
    return hash;
}

static void print_time(Datum time, Text *text) {
    struct tm parts = calendar_parts(time.integer);
    text_format(text, "%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
    if (time.kind == DATUM_DATE) return;
    text_format(text, " %02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
    int64_t fraction = (time.integer % 1000 + 1000) % 1000;
    if (fraction) text_format(text, ".%03" PRId64, fraction);
}

void datum_print(Datum datum, Text *text) {
    switch (datum.kind) {
    case DATUM_NULL: text_add(text, "NULL"); break;
    case DATUM_BOOLEAN: text_add(text, datum.integer ? "true" : "false"); break;
    case DATUM_INTEGER: text_format(text, "%" PRId64, datum.integer); break;
    case DATUM_NUMBER: text_add_number(text, datum.number); break;
    case DATUM_ERROR:
    case DATUM_TEXT: text_add(text, datum.text); break;
    case DATUM_DATE:
    case DATUM_TIME: print_time(datum, text); break;
    case DATUM_INTERVAL:
        if (datum.months) text_format(text, "%d mons ", datum.months);
        text_format(text, "%.15g seconds", (double)datum.integer / 1000);
        break;
    case DATUM_ARRAY:
    case DATUM_ROW:
        text_add_char(text, datum.kind == DATUM_ROW ? '(' : '{');
        for (uint32_t i = 0; i < datum.count; i++) {
            if (i) text_add_char(text, ',');
            datum_print(datum.items[i], text);
        }
        text_add_char(text, datum.kind == DATUM_ROW ? ')' : '}');
    }
}

#define NOT_A_TIME datum_error("a text is not a time, such as 2026-03-01 12:00:00")

/* SQL may leave out the seconds, the time of day, the zone or its minutes; RFC 3339 may not. */
static Datum parse_time(const char *text) {
    enum { DATE_LENGTH = 10, MINUTE_LENGTH = 5, ZONE_HOUR_LENGTH = 3 };
    if (strlen(text) < DATE_LENGTH) return NOT_A_TIME;
    const char *clock = text + DATE_LENGTH + (text[DATE_LENGTH] && strchr(" T", text[DATE_LENGTH]));
    int length = (int)strspn(clock, "0123456789:.");
    const char *zone = clock + length + strspn(clock + length, " ");
    const char *rest = !length ? "00:00:00" : length == MINUTE_LENGTH ? ":00" : "";
    bool is_utc = !*zone || strcmp(zone, "UTC") == 0;
    char full[64];
    snprintf(full, sizeof full, "%.10sT%.*s%s%s%s", text, length, clock, rest, is_utc ? "Z" : zone,
             !is_utc && strlen(zone) == ZONE_HOUR_LENGTH ? ":00" : "");
    int64_t time_ms;
    return timestamp_parse(full, strlen(full), &time_ms) ? datum_of(DATUM_TIME, time_ms)
                                                         : NOT_A_TIME;
}

static Datum parse(const char *text, DatumKind kind) {
    Interval interval;
    char *end;
    if (kind == DATUM_DATE || kind == DATUM_TIME) return parse_time(text);
    if (kind == DATUM_INTERVAL)
        return interval_parse(text, &interval)
                   ? calendar_interval(interval.months, interval.milliseconds)
                   : datum_error("an interval of that form " NOT_SUPPORTED);
    if (kind == DATUM_BOOLEAN) {
        bool truth = word_is_among(text, strlen(text), "t true y yes on 1");
        return truth || word_is_among(text, strlen(text), "f false n no off 0")
                   ? datum_boolean(truth)
                   : datum_error("a text is not a boolean");
    }
    if (kind > DATUM_NUMBER) return WRONG_TYPE;
    errno = 0;
    Datum number = kind == DATUM_INTEGER ? datum_integer(strtoll(text, &end, 10))
                                         : datum_number(strtod(text, &end));
    if (end == text || end[strspn(end, " ")])
        return datum_error(kind == DATUM_INTEGER ? "a text is not an integer"
                                                 : "a text is not a number");
    return errno ? OUT_OF_RANGE : number;
}

Datum datum_cast(Pool *pool, Datum datum, DatumKind kind) {
    if (datum.kind == DATUM_NULL) return datum_null(kind == DATUM_NUMBER);
    if (datum.kind == DATUM_TEXT && kind != DATUM_TEXT) datum = parse(datum.text, kind);
    if (datum.kind == kind || datum.kind == DATUM_ERROR) return datum;
    if (kind == DATUM_TEXT) {
        Text text = {0};
        datum_print(datum, &text);
        return datum_from_text(pool, &text);
    }
    if (datum_is_time(datum) && (kind == DATUM_DATE || kind == DATUM_TIME))
        return datum_of(kind, kind == DATUM_DATE ? floor_to(datum.integer, DAY_MS) : datum.integer);
    if (!datum_is_numeric(datum) || kind > DATUM_NUMBER) return WRONG_TYPE;
    double number = datum_as_number(datum);
    if (kind == DATUM_BOOLEAN) return datum_boolean(number != 0);
    return kind == DATUM_NUMBER ? datum_number(number) : datum_rounded(kind, number);
}

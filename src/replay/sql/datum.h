/* SQL's values. Numbers are 64-bit integers or doubles, and times are milliseconds in UTC. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "workload/catalog.h"

#define DAY_MS INT64_C(86400000)

typedef enum {
    DATUM_NULL,
    /* What a failing term gives. It fails the query only if it reaches a row or a predicate, so
     * CASE, AND and OR may guard it. */
    DATUM_ERROR,
    DATUM_BOOLEAN,
    DATUM_INTEGER,
    DATUM_NUMBER,
    DATUM_TEXT,
    DATUM_DATE,
    DATUM_TIME,
    DATUM_INTERVAL,
    DATUM_ARRAY,
    DATUM_ROW,
} DatumKind;

typedef struct Datum {
    DatumKind kind;
    union {
        int32_t months;         /* of an interval */
        uint32_t count;         /* of `items` */
        uint32_t is_fractional; /* a NULL of a type that is no integer */
    };
    union {
        int64_t integer; /* also a truth, and milliseconds */
        double number;
        const char *text; /* also an error's message */
        const struct Datum *items;
    };
} Datum;

/* Holds each text, array and tuple once. Zeroed, it is empty. */
typedef struct {
    Arena arena;
    Map by_content;
    VECTOR(const void *) kept;
    size_t bytes;
} Pool;

/* The position in `kept` of a copy, which has a NUL after it. */
uint32_t pool_keep(Pool *pool, const void *bytes, size_t length);
void pool_free(Pool *pool);

#define NULL_DATUM ((Datum){0})

static inline Datum datum_of(DatumKind kind, int64_t integer) {
    return (Datum){.kind = kind, .integer = integer};
}
static inline Datum datum_boolean(bool truth) { return datum_of(DATUM_BOOLEAN, truth); }
static inline Datum datum_integer(int64_t integer) { return datum_of(DATUM_INTEGER, integer); }
static inline Datum datum_number(double number) {
    return (Datum){.kind = DATUM_NUMBER, .number = number};
}
static inline Datum datum_null(bool is_fractional) {
    return (Datum){.is_fractional = is_fractional};
}
static inline Datum datum_error(const char *message) {
    return (Datum){.kind = DATUM_ERROR, .text = message};
}
Datum datum_text(Pool *pool, const char *bytes, size_t length);
Datum datum_list(Pool *pool, DatumKind kind, const Datum *items, uint32_t count);

/* Frees the text. */
Datum datum_from_text(Pool *pool, Text *text);

/* Ends the message of an error that a real engine might not have had. */
#define NOT_SUPPORTED "is not supported by verify"
#define WRONG_TYPE datum_error("an operand of that type " NOT_SUPPORTED)
#define OUT_OF_RANGE datum_error("a value is out of range")

static inline bool datum_is_numeric(Datum datum) {
    return datum.kind >= DATUM_BOOLEAN && datum.kind <= DATUM_NUMBER;
}
static inline bool datum_is_time(Datum datum) {
    return datum.kind == DATUM_DATE || datum.kind == DATUM_TIME;
}
static inline bool datum_is_fractional(Datum datum) {
    return datum.kind == DATUM_NUMBER || (datum.kind == DATUM_NULL && datum.is_fractional);
}
static inline double datum_as_number(Datum datum) {
    return datum.kind == DATUM_NUMBER ? datum.number : (double)datum.integer;
}

/* ClickHouse takes any number for a truth. */
static inline bool datum_is_true(Datum datum) {
    return datum_is_numeric(datum) && datum_as_number(datum) != 0;
}

/* DATUM_NULL for TYPE_OTHER. */
DatumKind datum_kind_of(ColumnKind type);

/* As it is in a column that also holds fractions. */
Datum datum_widened(Datum datum);

/* Rounds to the nearest integer. */
Datum datum_rounded(DatumKind kind, double number);

bool datums_are_comparable(Datum a, Datum b);

/* A total order, with text by its bytes, and NaN and then NULL last. */
int datum_compare(Datum a, Datum b);

/* Equal for values that compare equal. */
uint64_t datum_hash(Datum datum);
uint64_t datums_hash(const Datum *items, uint32_t count);

/* As PostgreSQL casts it to text. */
void datum_print(Datum datum, Text *text);

Datum datum_cast(Pool *pool, Datum datum, DatumKind kind);

/* Three-valued logic, comparisons, choices between values, arrays and casts. */
#include "frontend/sql/names.h"
#include "frontend/sql/text/table.h"
#include "frontend/sql/text/token.h"
#include "replay/sql/scalar.h"

#include <math.h>

static bool is_false(Datum datum) { return datum_is_numeric(datum) && !datum_is_true(datum); }

Datum scalar_junction(Datum a, Datum b, bool decisive) {
    if (decisive ? datum_is_true(a) || datum_is_true(b) : is_false(a) || is_false(b))
        return datum_boolean(decisive);
    if (a.kind == DATUM_ERROR || b.kind == DATUM_ERROR) return a.kind == DATUM_ERROR ? a : b;
    if (a.kind > DATUM_NUMBER || b.kind > DATUM_NUMBER) return WRONG_TYPE;
    return a.kind && b.kind ? datum_boolean(!decisive) : NULL_DATUM;
}

static Datum negation(const ScalarCall *call) { return datum_boolean(!call->arguments[0].integer); }
static Datum truth(const ScalarCall *call) { return datum_boolean(call->scalar->variant); }
static Datum null(const ScalarCall *call) { return (void)call, NULL_DATUM; }

/* A NULL does not tell its type, and is taken for a number. */
static Datum default_value(const ScalarCall *call) {
    Datum model = call->arguments[0];
    if (model.kind == DATUM_TEXT) return datum_text(call->pool, "", 0);
    if (model.kind == DATUM_ERROR) return model;
    return datum_of(model.kind            ? model.kind
                    : model.is_fractional ? DATUM_NUMBER
                                          : DATUM_INTEGER,
                    0);
}

/* The orders, or the truths, for which a test holds. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, OF_FALSE = 1, OF_NULL = 2, OF_TRUE = 4 };

static Datum truth_test(const ScalarCall *call) {
    Datum value = call->arguments[0];
    if (value.kind == DATUM_ERROR) return value;
    return datum_boolean(call->scalar->variant & (!value.kind       ? OF_NULL
                                                  : is_false(value) ? OF_FALSE
                                                                    : OF_TRUE));
}

static Datum null_test(const ScalarCall *call) {
    Datum value = call->arguments[0];
    if (value.kind != DATUM_ROW) return truth_test(call);
    bool all = true;
    for (uint32_t i = 0; i < value.count; i++)
        all &= !value.items[i].kind == (call->scalar->variant == OF_NULL);
    return datum_boolean(all);
}

/* A text takes the type of what it is compared with. */
static Datum typed_like(Pool *pool, Datum value, Datum other) {
    if (value.kind != DATUM_TEXT || other.kind <= DATUM_ERROR) return value;
    return datum_cast(pool, value, other.kind);
}

static Datum compare(Pool *pool, int holds, Datum a, Datum b);

static Datum compare_rows(Pool *pool, int holds, Datum a, Datum b) {
    if (a.count != b.count) return WRONG_TYPE;
    bool is_ordering = !(holds & LESS) != !(holds & GREATER), has_null = false;
    for (uint32_t i = 0; i < a.count; i++) {
        Datum equal = compare(pool, EQUAL, a.items[i], b.items[i]);
        has_null |= !equal.kind;
        if (!datum_is_true(equal) && (equal.kind || is_ordering))
            return compare(pool, holds, a.items[i], b.items[i]);
    }
    return has_null ? NULL_DATUM : datum_boolean(holds & EQUAL);
}

static Datum compare(Pool *pool, int holds, Datum a, Datum b) {
    a = typed_like(pool, a, b);
    b = typed_like(pool, b, a);
    if (a.kind == DATUM_ERROR || b.kind == DATUM_ERROR) return a.kind == DATUM_ERROR ? a : b;
    if (!a.kind || !b.kind) return NULL_DATUM;
    if (!datums_are_comparable(a, b)) return WRONG_TYPE;
    if (a.kind == DATUM_ROW) return compare_rows(pool, holds, a, b);
    int order = datum_compare(a, b);
    return datum_boolean(holds & (order < 0 ? LESS : order ? GREATER : EQUAL));
}

/* ClickHouse compares a time with a number of seconds. */
static Datum comparison(const ScalarCall *call) {
    Datum a = call->arguments[0], b = call->arguments[1];
    if (call->is_clickhouse && a.kind == DATUM_TIME && datum_is_numeric(b))
        b = datum_rounded(DATUM_TIME, 1000 * datum_as_number(b));
    return compare(call->pool, call->scalar->variant, a, b);
}

static Datum membership(const ScalarCall *call) {
    Datum list = call->arguments[1];
    bool negated = call->scalar->variant != EQUAL;
    Datum result = datum_boolean(negated);
    if (list.kind < DATUM_ARRAY) return WRONG_TYPE;
    for (uint32_t i = 0; i < list.count; i++)
        result = scalar_junction(
            result, compare(call->pool, call->scalar->variant, call->arguments[0], list.items[i]),
            !negated);
    return result;
}

static Datum distinctness(const ScalarCall *call) {
    Datum a = call->arguments[0], b = call->arguments[1];
    Datum result = compare(call->pool, call->scalar->variant, a, b);
    if (result.kind) return result;
    return datum_boolean(!datum_compare(a, b) == (call->scalar->variant == EQUAL));
}

/* A choice has the widest type of its alternatives, which are every `step`th from `first`, and the
 * last. */
static Datum chosen(const ScalarCall *call, Datum value, uint32_t first, uint32_t step) {
    for (uint32_t i = first; i < call->count + step; i += step) {
        Datum other = call->arguments[MIN(i, call->count - 1)];
        value = datum_is_fractional(other) ? datum_widened(value)
                                           : typed_like(call->pool, value, other);
    }
    return value;
}

static Datum case_of(const ScalarCall *call) {
    uint32_t subjects = (uint32_t)call->scalar->variant, i = subjects;
    for (; i + 1 < call->count; i += 2) {
        Datum test = call->arguments[i];
        if (subjects) test = compare(call->pool, EQUAL, call->arguments[0], test);
        if (test.kind == DATUM_ERROR) return test;
        if (datum_is_true(test)) break;
    }
    return chosen(call, call->arguments[MIN(i + 1, call->count - 1)], subjects + 1, 2);
}

static Datum only_if(const ScalarCall *call) {
    Datum value = call->arguments[0], test = call->arguments[1];
    if (test.kind == DATUM_ERROR) return test;
    return datum_is_true(test) ? value : datum_null(datum_is_fractional(value));
}

static Datum coalesce(const ScalarCall *call) {
    uint32_t i = 0;
    while (i + 1 < call->count && !call->arguments[i].kind) i++;
    return chosen(call, call->arguments[i], 0, 1);
}

static Datum null_if(const ScalarCall *call) {
    Datum equal = compare(call->pool, EQUAL, call->arguments[0], call->arguments[1]);
    if (equal.kind == DATUM_ERROR) return equal;
    Datum value = call->arguments[0];
    return chosen(call, datum_is_true(equal) ? datum_null(datum_is_fractional(value)) : value, 1,
                  1);
}

static Datum extreme(const ScalarCall *call) {
    Datum best = NULL_DATUM;
    for (uint32_t i = 0; i < call->count; i++) {
        Datum better = compare(call->pool, call->scalar->variant, call->arguments[i], best);
        if (better.kind == DATUM_ERROR) return better;
        if (!best.kind || datum_is_true(better)) best = call->arguments[i];
    }
    return chosen(call, best, 0, 1);
}

static Datum list(const ScalarCall *call) {
    for (uint32_t i = 0; i < call->count; i++)
        if (call->arguments[i].kind == DATUM_ERROR) return call->arguments[i];
    return datum_list(call->pool, (DatumKind)call->scalar->variant, call->arguments, call->count);
}

static Datum element(const ScalarCall *call) {
    Datum array = call->arguments[0];
    int64_t position = call->arguments[1].integer;
    if (array.kind != DATUM_ARRAY) return WRONG_TYPE;
    return position >= 1 && position <= array.count ? array.items[position - 1] : NULL_DATUM;
}

static Datum cardinality(const ScalarCall *call) {
    Datum array = call->arguments[0];
    return array.kind == DATUM_ARRAY ? datum_integer(array.count) : WRONG_TYPE;
}

DatumKind scalar_kind_of_type(const char *type) {
    size_t length = strcspn(type, "(");
    if (strchr(type, '[')) return DATUM_NULL;
    if (word_is_among(type, length, "bool boolean")) return DATUM_BOOLEAN;
    if (word_is_among(type, length, "date date32")) return DATUM_DATE;
    return datum_kind_of(column_kind_of(type, length));
}

static Datum cast(const ScalarCall *call) {
    Datum value = call->arguments[0];
    const char *type = call->arguments[1].text, *scale = strchr(type, ',');
    size_t length = strcspn(type, "(");
    /* INTERVAL '3' MONTH */
    if (string_starts_with(type, "interval ") && value.kind == DATUM_TEXT) {
        Text text = {0};
        text_format(&text, "%s%s", value.text, strchr(type, ' '));
        return datum_cast(call->pool, datum_from_text(call->pool, &text), DATUM_INTERVAL);
    }
    DatumKind kind = scalar_kind_of_type(type);
    if (!kind || (type[length] && kind != DATUM_NUMBER))
        return datum_error("a cast to that type " NOT_SUPPORTED);
    value = datum_cast(call->pool, value, kind);
    if (value.kind != DATUM_NUMBER || !type[length]) return value;
    double unit = pow(10, scale ? strtod(scale + 1, NULL) : 0);
    return datum_number(round(value.number * unit) / unit);
}

/* ClickHouse's: numbers are cut short, and a time counts seconds. */
static Datum conversion(const ScalarCall *call) {
    Datum value = call->arguments[0];
    DatumKind kind = (DatumKind)call->scalar->variant;
    if (value.kind == DATUM_TIME && kind <= DATUM_NUMBER)
        value = datum_number((double)value.integer / 1000);
    if (value.kind == DATUM_NUMBER && kind == DATUM_INTEGER) value.number = trunc(value.number);
    if (datum_is_numeric(value) && (kind == DATUM_TIME || kind == DATUM_DATE))
        value = datum_rounded(DATUM_TIME, 1000 * datum_as_number(value));
    return datum_cast(call->pool, value, kind);
}

const Scalar test_scalars[] = {
    {"NULL", null, "", 0, NULL},
    {"DEFAULT", null, "", 0, NULL},
    {"defaultValueOfArgumentType", default_value, "?", 0, NULL},
    {SQL_TRUE, truth, "", true, NULL},
    {"FALSE", truth, "", false, NULL},
    {SQL_NOT, negation, "b", 0, NULL},
    {SQL_IS_TRUE, truth_test, "?", OF_TRUE, NULL},
    {"IS NOT TRUE", truth_test, "?", OF_FALSE | OF_NULL, NULL},
    {"IS FALSE", truth_test, "?", OF_FALSE, NULL},
    {SQL_IS_NOT_FALSE, truth_test, "?", OF_TRUE | OF_NULL, NULL},
    {"IS NULL", null_test, "?", OF_NULL, NULL},
    {"isNull", null_test, "?", OF_NULL, NULL},
    {"IS NOT NULL", null_test, "?", OF_FALSE | OF_TRUE, NULL},
    {"isNotNull", null_test, "?", OF_FALSE | OF_TRUE, NULL},
    {"=", comparison, "aa", EQUAL, NULL},
    {"<>", comparison, "aa", LESS | GREATER, NULL},
    {"<", comparison, "aa", LESS, NULL},
    {"<=", comparison, "aa", LESS | EQUAL, NULL},
    {">", comparison, "aa", GREATER, NULL},
    {">=", comparison, "aa", GREATER | EQUAL, NULL},
    {"IN", membership, "aa", EQUAL, NULL},
    {"NOT IN", membership, "aa", LESS | GREATER, NULL},
    {"IS DISTINCT FROM", distinctness, "??", LESS | GREATER, NULL},
    {"IS NOT DISTINCT FROM", distinctness, "??", EQUAL, NULL},
    {SQL_CASE, case_of, "?*", 0, NULL},
    {"if", case_of, "???", 0, NULL},
    {"multiIf", case_of, "???*", 0, NULL},
    {SQL_CASE_OF, case_of, "??*", 1, NULL},
    {"only_if", only_if, "??", 0, NULL},
    {SQL_COALESCE, coalesce, "?*", 0, NULL},
    {"ifNull", coalesce, "??", 0, NULL},
    {"nvl", coalesce, "??", 0, NULL},
    {"nullif", null_if, "??", 0, NULL},
    {"greatest", extreme, "?*", GREATER, NULL},
    {"least", extreme, "?*", LESS, NULL},
    {SQL_ROW, list, "|?*", DATUM_ROW, NULL},
    {SQL_ARRAY, list, "|?*", DATUM_ARRAY, NULL},
    {SQL_ELEMENT, element, "ai", 0, NULL},
    {"cardinality", cardinality, "a", 0, NULL},
    {SQL_CAST, cast, "?t", 0, NULL},
    {SQL_INTERVAL, conversion, "t", DATUM_INTERVAL, NULL},
    {"toString", conversion, "a", DATUM_TEXT, NULL},
    {"toFloat32", conversion, "a", DATUM_NUMBER, NULL},
    {"toFloat64", conversion, "a", DATUM_NUMBER, NULL},
    {"toInt32", conversion, "a", DATUM_INTEGER, NULL},
    {"toInt64", conversion, "a", DATUM_INTEGER, NULL},
    {"toUInt32", conversion, "a", DATUM_INTEGER, NULL},
    {"toUInt64", conversion, "a", DATUM_INTEGER, NULL},
    {"toUnixTimestamp", conversion, "d", DATUM_INTEGER, NULL},
    {"toDateTime", conversion, "a", DATUM_TIME, NULL},
    {"to_timestamp", conversion, "n", DATUM_TIME, NULL},
    {"toDate", conversion, "d", DATUM_DATE, NULL},
    {"date", conversion, "d", DATUM_DATE, NULL},
    {0},
};

/* Functions of UTF-8 text, in the C locale. */
#include "replay/sql/scalar.h"

#include <ctype.h>

static bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

static const char *past_characters(const char *text, int64_t count) {
    for (; *text && count > 0; count--)
        while (continues_character(*++text)) continue;
    return text;
}

static int64_t count_characters(const char *text, const char *end) {
    int64_t count = 0;
    for (; text < end; text++) count += !continues_character(*text);
    return count;
}

static int64_t length_of(const char *text) { return count_characters(text, strchr(text, 0)); }

static Datum length(const ScalarCall *call) {
    return datum_integer(length_of(call->arguments[0].text));
}

enum { NEGATED = 1, ANY_CASE = 2 };

static Datum is_empty(const ScalarCall *call) {
    return datum_boolean((*call->arguments[0].text == 0) != call->scalar->variant);
}

/* Only the last % is ever gone back to. */
static bool is_like(const char *text, const char *pattern, bool any_case) {
    const char *after_wildcard = NULL, *resumed = NULL;
    while (*text) {
        bool escaped = *pattern == '\\' && pattern[1];
        int wanted = (unsigned char)pattern[escaped], found = (unsigned char)*text;
        if (*pattern == '%') {
            after_wildcard = ++pattern;
            resumed = text;
        } else if (*pattern == '_' || wanted == found ||
                   (any_case && tolower(wanted) == tolower(found))) {
            text = *pattern == '_' ? past_characters(text, 1) : text + 1;
            pattern += 1 + escaped;
        } else if (after_wildcard) {
            pattern = after_wildcard;
            text = resumed = past_characters(resumed, 1);
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "%")];
}

static Datum like(const ScalarCall *call) {
    int variant = call->scalar->variant;
    return datum_boolean(is_like(call->arguments[0].text, call->arguments[1].text,
                                 variant & ANY_CASE) != (variant & NEGATED));
}

static Datum recased(const ScalarCall *call) {
    Text text = {0};
    for (const char *at = call->arguments[0].text; *at; at++)
        text_add_char(&text, (char)(call->scalar->variant ? toupper : tolower)((unsigned char)*at));
    return datum_from_text(call->pool, &text);
}

static Datum concatenated(const ScalarCall *call) {
    for (uint32_t i = 0; i < call->count; i++) {
        Datum part = call->arguments[i];
        if (part.kind == DATUM_ERROR || (!part.kind && call->is_clickhouse)) return part;
        if (part.kind >= DATUM_ARRAY) return WRONG_TYPE;
    }
    Text text = {0};
    for (uint32_t i = 0; i < call->count; i++)
        if (call->arguments[i].kind) datum_print(call->arguments[i], &text);
    return datum_from_text(call->pool, &text);
}

/* The characters from `first` up to `end`, counted from 0, as far as there are any. */
static Datum part(const ScalarCall *call, int64_t first, int64_t end) {
    const char *text = call->arguments[0].text, *start = past_characters(text, first);
    return datum_text(call->pool, start, (size_t)MAX(past_characters(text, end) - start, 0));
}

static int64_t bounded(const ScalarCall *call, uint32_t position) {
    return position < call->count
               ? MAX(MIN(call->arguments[position].integer, INT32_MAX), INT32_MIN)
               : INT64_MAX / 2;
}

static Datum substring(const ScalarCall *call) {
    int64_t first = bounded(call, 1) - 1, count = bounded(call, 2);
    return count < 0 ? OUT_OF_RANGE : part(call, first, first + count);
}

static Datum end_part(const ScalarCall *call) {
    int64_t count = bounded(call, 1), all = length_of(call->arguments[0].text);
    if (count < 0) count += all;
    return call->scalar->variant ? part(call, all - count, all) : part(call, 0, count);
}

enum { LEADING = 1, TRAILING = 2 };

static Datum trimmed(const ScalarCall *call) {
    const char *text = call->arguments[0].text;
    const char *unwanted = call->count > 1 ? call->arguments[1].text : " ";
    if (call->scalar->variant & LEADING) text += strspn(text, unwanted);
    size_t kept = strlen(text);
    while (call->scalar->variant & TRAILING && kept && strchr(unwanted, text[kept - 1])) kept--;
    return datum_text(call->pool, text, kept);
}

static Datum has_end(const ScalarCall *call) {
    const char *text = call->arguments[0].text, *end = call->arguments[1].text;
    if (strlen(end) > strlen(text)) return datum_boolean(false);
    if (call->scalar->variant == TRAILING) text += strlen(text) - strlen(end);
    return datum_boolean(string_starts_with(text, end));
}

static Datum position(const ScalarCall *call) {
    const char *text = call->arguments[0].text;
    const char *found =
        (call->scalar->variant ? strcasestr : strstr)(text, call->arguments[1].text);
    return datum_integer(found ? count_characters(text, found) + 1 : 0);
}

static Datum replaced(const ScalarCall *call) {
    const char *rest = call->arguments[0].text, *old = call->arguments[1].text;
    Text text = {0};
    for (const char *found; *old && (found = strstr(rest, old)); rest = found + strlen(old))
        text_format(&text, "%.*s%s", (int)(found - rest), rest, call->arguments[2].text);
    text_add(&text, rest);
    return datum_from_text(call->pool, &text);
}

static Datum split_part(const ScalarCall *call) {
    const char *rest = call->arguments[0].text, *separator = call->arguments[1].text;
    if (call->arguments[2].integer < 1 || !*separator) return OUT_OF_RANGE;
    for (int64_t number = 1;; number++) {
        const char *end = strstr(rest, separator);
        if (number == call->arguments[2].integer)
            return datum_text(call->pool, rest, end ? (size_t)(end - rest) : strlen(rest));
        if (!end) return datum_text(call->pool, "", 0);
        rest = end + strlen(separator);
    }
}

const Scalar text_scalars[] = {
    {"LIKE", like, "tt", 0, NULL},
    {"NOT LIKE", like, "tt", NEGATED, NULL},
    {"notLike", like, "tt", NEGATED, NULL},
    {"ILIKE", like, "tt", ANY_CASE, NULL},
    {"NOT ILIKE", like, "tt", ANY_CASE | NEGATED, NULL},
    {"~~", like, "tt", 0, NULL},
    {"!~~", like, "tt", NEGATED, NULL},
    {"~~*", like, "tt", ANY_CASE, NULL},
    {"!~~*", like, "tt", ANY_CASE | NEGATED, NULL},
    {"length", length, "t", 0, NULL},
    {"char_length", length, "t", 0, NULL},
    {"empty", is_empty, "t", 0, NULL},
    {"notEmpty", is_empty, "t", NEGATED, NULL},
    {"lower", recased, "t", false, NULL},
    {"upper", recased, "t", true, NULL},
    {"||", concatenated, "aa", 0, NULL},
    {"concat", concatenated, "?*", 0, NULL},
    {"substring", substring, "ti|i", 0, NULL},
    {"substr", substring, "ti|i", 0, NULL},
    {"left", end_part, "ti", false, NULL},
    {"right", end_part, "ti", true, NULL},
    {"trim", trimmed, "t|t", LEADING | TRAILING, NULL},
    {"btrim", trimmed, "t|t", LEADING | TRAILING, NULL},
    {"ltrim", trimmed, "t|t", LEADING, NULL},
    {"rtrim", trimmed, "t|t", TRAILING, NULL},
    {"starts_with", has_end, "tt", LEADING, NULL},
    {"startsWith", has_end, "tt", LEADING, NULL},
    {"endsWith", has_end, "tt", TRAILING, NULL},
    {"position", position, "tt", 0, NULL},
    {"strpos", position, "tt", 0, NULL},
    {"positionCaseInsensitive", position, "tt", ANY_CASE, NULL},
    {"replace", replaced, "ttt", 0, NULL},
    {"split_part", split_part, "tti", 0, NULL},
    {0},
};

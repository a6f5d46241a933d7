#include "input/value.h"

#include "base/duration.h"
#include "base/map.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

enum { MOST_KNOWN_KEYS = 32 };

static const char *const kind_names[] = {"null",     "true or false", "a number",
                                         "a string", "a list",        "an object"};

const Value *value_get(const Value *object, const char *key) {
    if (!object || object->kind != VALUE_OBJECT) return NULL;
    FOR_EACH_CHILD(member, object) {
        if (strcmp(member->key, key) == 0) return member->kind == VALUE_NULL ? NULL : member;
    }
    return NULL;
}

const char *value_peek_name(const Value *object, const char *key) {
    const Value *member = value_get(object, key);
    bool sound = member && member->kind == VALUE_STRING && !member->flaw && *member->text;
    return sound ? member->text : NULL;
}

Position value_key_position(const Value *member) {
    return (Position){member->position.file, member->key_line, member->key_column};
}

Position value_text_position(const Value *scalar) {
    Position position = scalar->position;
    position.column += scalar->is_quoted;
    return position;
}

bool fail_too_deep(Error *error, Position position) {
    return fail_at(error, position, "nested deeper than the limit of %d levels", DEEPEST_NESTING);
}

bool value_fail(const Value *value, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *rest = NULL;
    CHECK(vasprintf(&rest, format, arguments) >= 0);
    va_end(arguments);
    const char *part = value->is_item ? "an item of " : "";
    if (value->key)
        fail_at(error, value->position, "%s\"%s\" %s", part, value->key, rest);
    else
        fail_at(error, value->position, "%sthe document %s", part, rest);
    free(rest);
    return false;
}

static bool fail_expected(const Value *value, const char *expected, Error *error) {
    const char *quote = value->kind == VALUE_STRING ? "\"" : "";
    return value_fail(value, error, "must be %s, not %s%s%s", expected, quote,
                      value->text ? value->text : kind_names[value->kind], quote);
}

bool value_refuse(const Value *value, const char *why, Error *error) {
    return !value || value_fail(value, error, "is not supported: %s", why);
}

bool value_check_kind(const Value *value, ValueKind kind, Error *error) {
    return !value || value->kind == kind || fail_expected(value, kind_names[kind], error);
}

static bool fail_duplicate(const Value *member, Error *error) {
    return fail_at(error, value_key_position(member), "duplicate key \"%s\"", member->key);
}

bool value_check_object(const Value *object, Names required, Names optional, Error *error) {
    if (!object) return true;
    TRY(value_check_kind(object, VALUE_OBJECT, error));
    const char *keys[MOST_KNOWN_KEYS];
    Names known = {keys, required.count + optional.count};
    CHECK(known.count <= MOST_KNOWN_KEYS);
    for (size_t i = 0; i < known.count; i++)
        keys[i] = i < required.count ? required.items[i] : optional.items[i - required.count];

    const Value *members[MOST_KNOWN_KEYS] = {0};
    FOR_EACH_CHILD(member, object) {
        size_t index = names_find(known, member->key);
        if (index == SIZE_MAX)
            return fail_unknown(error, value_key_position(member), "key", member->key, known);
        if (members[index]) return fail_duplicate(member, error);
        members[index] = member;
    }
    for (size_t i = 0; i < required.count; i++)
        if (!members[i] || members[i]->kind == VALUE_NULL)
            return value_fail(object, error, "lacks the key \"%s\"", keys[i]);
    return true;
}

static bool check_free_keys(const Value *object, Map *seen, Error *error) {
    FOR_EACH_CHILD(member, object) {
        if (member->key_flaw || !*member->key)
            return fail_at(error, value_key_position(member), "the key \"%s\" %s", member->key,
                           member->key_flaw ? flaw_phrase(member->key_flaw) : "is empty");
        uint32_t next = seen->count;
        if (map_intern(seen, hash_string(member->key), next) != next)
            return fail_duplicate(member, error);
    }
    return true;
}

bool value_check_map(const Value *object, Error *error) {
    TRY(value_check_kind(object, VALUE_OBJECT, error));
    Map seen = {0};
    bool sound = check_free_keys(object, &seen, error);
    map_free(&seen);
    return sound;
}

bool value_check_once(const Value *object, Names keys, Error *error) {
    TRY(value_check_kind(object, VALUE_OBJECT, error));
    CHECK(keys.count <= MOST_KNOWN_KEYS);
    bool seen[MOST_KNOWN_KEYS] = {0};
    FOR_EACH_CHILD(member, object) {
        size_t index = names_find(keys, member->key);
        if (index == SIZE_MAX) continue;
        if (seen[index]) return fail_duplicate(member, error);
        seen[index] = true;
    }
    return true;
}

bool value_boolean(const Value *value, bool *result, Error *error) {
    TRY(value_check_kind(value, VALUE_BOOLEAN, error));
    if (value) *result = strcasecmp(value->text, "true") == 0;
    return true;
}

static bool number_within(const Value *value, Range range, double *result) {
    if (value->kind != VALUE_NUMBER) return false;
    *result = strtod(value->text, NULL) + 0.0; /* -0 becomes 0, so that the two hash alike */
    return *result >= range.least && *result <= range.greatest &&
           (!range.whole || *result == floor(*result));
}

bool value_number(const Value *value, Range range, double *result, Error *error) {
    if (!value || number_within(value, range, result)) return true;
    char expected[96];
    snprintf(expected, sizeof expected, "a %snumber from %.12g to %.12g",
             range.whole ? "whole " : "", range.least, range.greatest);
    return fail_expected(value, expected, error);
}

bool value_string(const Value *value, const char **result, Error *error) {
    if (!value) return true;
    TRY(value_check_kind(value, VALUE_STRING, error));
    if (value->flaw) return value_fail(value, error, "%s", flaw_phrase(value->flaw));
    *result = value->text;
    return true;
}

bool value_name(const Value *value, const char **result, Error *error) {
    TRY(value_string(value, result, error));
    return !value || *value->text || value_fail(value, error, "must not be empty");
}

bool value_duration(const Value *value, int64_t least, int64_t *result, Error *error) {
    if (!value) return true;
    double number;
    if (number_within(value, (Range){(double)least, LONGEST_DURATION_MS, .whole = true}, &number)) {
        *result = (int64_t)number;
        return true;
    }
    if (value->kind == VALUE_STRING && duration_parse(value->text, strlen(value->text), result) &&
        *result >= least)
        return true;
    char expected[96];
    snprintf(expected, sizeof expected,
             "whole milliseconds or a duration such as \"5m\", from %dms to 292y", (int)least);
    return fail_expected(value, expected, error);
}

bool value_time(const Value *value, int64_t *result, Error *error) {
    if (!value) return true;
    double number;
    if (!number_within(value, (Range){-LARGEST_TIME_MS, LARGEST_TIME_MS, .whole = true}, &number))
        return fail_expected(value, "whole milliseconds within 2^53 of the epoch", error);
    *result = (int64_t)number;
    return true;
}

bool value_choice(const Value *value, Names choices, size_t *result, Error *error) {
    return !value || value_choice_of(value, value->key, choices, result, error);
}

bool value_choice_of(const Value *value, const char *noun, Names choices, size_t *result,
                     Error *error) {
    if (!value) return true;
    TRY(value_check_kind(value, VALUE_STRING, error));
    *result = names_find(choices, value->text);
    return *result != SIZE_MAX || fail_unknown(error, value->position, noun, value->text, choices);
}

bool value_variant(const Value *value, Names names, size_t first_with_payload, Variant *result,
                   Error *error) {
    if (!value) return true;
    *result = (Variant){0};
    if (value->kind == VALUE_STRING) {
        TRY(value_choice(value, names, &result->index, error));
    } else if (value->kind == VALUE_OBJECT) {
        TRY(value_check_object(value, NO_NAMES, names, error));
        const Value *chosen = value->first;
        uint32_t stated = 0;
        FOR_EACH_CHILD(member, value) {
            if (member->kind == VALUE_NULL) continue;
            chosen = result->payload = member;
            stated++;
        }
        if (stated != 1 && value->count != 1)
            return value_fail(value, error, "must have exactly one key, such as \"%s\"",
                              names.items[first_with_payload]);
        result->index = names_find(names, chosen->key);
    } else {
        return fail_expected(value, "a string or an object with one key", error);
    }
    const char *name = names.items[result->index];
    if (result->index < first_with_payload)
        return !result->payload || value_fail(value, error, "must be just \"%s\"", name);
    return result->payload || value_fail(value, error, "needs a value: {\"%s\": ...}", name);
}

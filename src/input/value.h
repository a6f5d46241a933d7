/* A document as a tree whose values know their place, and the checks that every format needs.
 *
 * A NULL value is an absent one: every check passes it and leaves its result as it was. So a reader
 * sets the defaults, names the keys once, and reads each without asking whether it is there. */
#pragma once

#include "input/characters.h"
#include "input/names.h"

typedef enum {
    VALUE_NULL,
    VALUE_BOOLEAN,
    VALUE_NUMBER,
    VALUE_STRING,
    VALUE_LIST,
    VALUE_OBJECT
} ValueKind;

typedef struct Value Value;
struct Value {
    Position position;
    const char *key; /* an item has that of its list; NULL at the top */
    uint32_t key_line, key_column;
    const char *text;     /* a string's contents, or any other scalar as written */
    const char *spelling; /* see spelling.h; NULL if the file has the text as it is */
    const Value *first, *next;
    uint32_t count;
    uint8_t kind, flaw, key_flaw;
    bool is_item;
    bool is_quoted; /* its position is that of the quote */
};

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (const Value *child = (parent) ? (parent)->first : NULL; child; child = child->next)

enum { DEEPEST_NESTING = 64 };

bool fail_too_deep(Error *error, Position position);

/* Bounds that keep later arithmetic from overflowing. */
#define LARGEST_COUNT 1e18
#define LARGEST_TIME_MS 0x1p53

typedef struct {
    double least, greatest;
    bool whole;
} Range;

#define COUNT_RANGE ((Range){1, LARGEST_COUNT, .whole = true})
#define AMOUNT_RANGE ((Range){0, LARGEST_COUNT, .whole = false})

/* NULL if the member is absent or null, or if `object` is no object. */
const Value *value_get(const Value *object, const char *key);

/* The member's contents if it is a sound string that is not empty, else NULL. */
const char *value_peek_name(const Value *object, const char *key);

Position value_key_position(const Value *member);

/* Where a scalar's text, and its spelling, start: past the quote if it has one. */
Position value_text_position(const Value *scalar);

/* `file:1:9: "step_ms" ` and then the rest of the sentence. */
bool value_fail(const Value *value, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);

/* For a key that the format has and the planner cannot honour. */
bool value_refuse(const Value *value, const char *why, Error *error);

bool value_check_kind(const Value *value, ValueKind kind, Error *error);

/* An object with these keys and no others, none of them twice. */
bool value_check_object(const Value *object, Names required, Names optional, Error *error);

/* An object whose keys the user chooses, none of them twice. */
bool value_check_map(const Value *object, Error *error);

/* An object with any keys, but none of these twice. */
bool value_check_once(const Value *object, Names keys, Error *error);

bool value_boolean(const Value *value, bool *result, Error *error);
bool value_number(const Value *value, Range range, double *result, Error *error);
bool value_string(const Value *value, const char **result, Error *error);
/* A string that is not empty. */
bool value_name(const Value *value, const char **result, Error *error);
/* Milliseconds, or a string such as "5m". */
bool value_duration(const Value *value, int64_t least, int64_t *result, Error *error);
/* Milliseconds since the epoch. */
bool value_time(const Value *value, int64_t *result, Error *error);

/* A string among `choices`, as its index. A message calls it by its key, or else `noun`. */
bool value_choice(const Value *value, Names choices, size_t *result, Error *error);
bool value_choice_of(const Value *value, const char *noun, Names choices, size_t *result,
                     Error *error);

/* One of `names`, written as a string or as the only key of an object that holds its payload. */
typedef struct {
    size_t index;
    const Value *payload;
} Variant;

/* The names from `first_with_payload` on need a payload, and those before it may have none. */
bool value_variant(const Value *value, Names names, size_t first_with_payload, Variant *result,
                   Error *error);

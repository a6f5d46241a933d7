/* The ways to mention a variable: $name, ${name}, ${name.field:format} and [[name:format]]. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Part of a string. */
typedef struct {
    const char *start, *end;
} Slice;

static inline Slice slice_of(const char *string) {
    return (Slice){string, string + strlen(string)};
}
static inline size_t slice_length(Slice slice) { return (size_t)(slice.end - slice.start); }
#define SLICE_PARTS(slice) (int)slice_length(slice), (slice).start /* for %.*s */

bool slice_is(Slice slice, const char *string);
bool slice_starts_with(Slice slice, const char *prefix);
Slice slice_trim(Slice slice, const char *characters);

#define BLANKS " \t\r\n"

bool is_name_character(char character);

typedef struct {
    Slice whole, name, field, format; /* the last two may be empty */
} Reference;

/* Whether the text starts with a reference. A name never starts with a digit, which leaves $1 and
 * ${1} to label_replace and to SQL. */
bool reference_read(Slice text, Reference *reference);

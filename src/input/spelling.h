/* Where a string's characters stand in its file, whatever quotes, escapes and folds it has there.
 *
 * A spelling is the stretch of the file that holds the string, with all that is only notation
 * turned into spaces. So it has one visible character for each visible character of the string. */
#pragma once

#include "base/arena.h"
#include "input/source.h"

typedef struct {
    const char *text;
    const char *spelling; /* NULL if the file has the text as it is */
    Position position;
} Cursor;

/* Moves forward to a later byte of the text. */
void cursor_move(Cursor *cursor, const char *to);

typedef enum { QUOTING_NONE, QUOTING_SINGLE, QUOTING_DOUBLE } Quoting;

/* The spelling of `string`, which is written from `start` to `end`, quotes included. It begins
 * after the opening quote. NULL if it would be the string itself. */
const char *spelling_make(Cursor start, const char *end, Quoting quoting, const char *string,
                          Arena *arena);

/* An escape of JSON or YAML. A surrogate pair is one escape. */
typedef struct {
    size_t length;
    bool is_blank, is_half_a_pair;
} Escape;

/* A parser must have accepted it. */
Escape escape_at(const char *backslash);

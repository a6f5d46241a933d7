/* Growing text. With a `sink` it is a stream: what has piled up is written out as it goes. */
#pragma once

#include "base/check.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char *bytes;
    size_t length, capacity;
    FILE *sink; /* optional; its owner checks it for errors */
} Text;

static inline bool string_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool string_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), size = strlen(suffix);
    return length >= size && strcmp(string + length - size, suffix) == 0;
}

/* Makes room for `length` more bytes and a NUL. */
void text_make_room(Text *text, size_t length);

/* For bytes that do not fit: true if they went straight to the sink; else there is room now. */
bool text_spill(Text *text, const char *bytes, size_t length);

/* Inline, since JSON is written a quote, a comma or a level of indentation at a time. */
static inline void text_add_bytes(Text *text, const char *bytes, size_t length) {
    if (text->length + length >= text->capacity && text_spill(text, bytes, length)) return;
    char *end = text->bytes + text->length;
    text->length += length;
    end[length] = '\0';
    if (length == 1)
        *end = *bytes;
    else if (length == 2)
        memcpy(end, bytes, 2);
    else if (length)
        memcpy(end, bytes, length);
}

static inline void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}
static inline void text_add_char(Text *text, char character) {
    text_add_bytes(text, &character, 1);
}

void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* As PromQL writes it: 1h30m, 250ms, -5m, 0s. */
void text_add_duration(Text *text, int64_t milliseconds);

/* The fewest digits that read back as the same number; NaN, Inf and -Inf by those names. */
void text_add_number(Text *text, double number);

/* Dollars a second, as dollars in a month of 730 hours: $1234.50, $0.0031. */
void text_add_monthly_cost(Text *text, double dollars_per_second);

/* Quoted where CSV needs it, and never a formula. */
void text_add_csv_cell(Text *text, const char *string);

/* For a terminal: white space runs become one space, and control characters become '?'. */
void text_add_one_line(Text *text, const char *string);

/* The same, cut to at most `longest` bytes that end in "...". */
void text_add_brief(Text *text, const char *string, size_t longest);

/* NUL-terminated, and valid until the text changes. */
static inline const char *text_string(const Text *text) { return text->length ? text->bytes : ""; }
static inline void text_clear(Text *text) { text->length = 0; }

/* Writes what is left to the sink, if there is one, and releases the memory. */
void text_free(Text *text);

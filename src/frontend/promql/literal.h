/* The spelling of numbers, strings and names, which follows Go's. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
static inline bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
static inline bool is_quote(char c) { return c == '"' || c == '\'' || c == '`'; }

/* 16 for a character that is no digit in any base that we read. */
static inline uint32_t digit_value(char c) {
    if (is_digit(c)) return (uint32_t)(c - '0');
    return is_letter(c) ? MIN((uint32_t)((c | 0x20) - 'a' + 10), 16) : 16;
}

/* With Prometheus's rounding, which is not always that of dividing by 1000. */
static inline double seconds_of(int64_t milliseconds) {
    int64_t whole = milliseconds / 1000;
    return (double)whole + (double)(milliseconds % 1000) / 1e3;
}

enum { REPLACEMENT_CHARACTER = 0xFFFD };

bool promql_is_utf8(const char *text, size_t length);

/* A number, or a duration in seconds. Overwrites `word`, which a NUL must follow. */
bool promql_read_number(char *word, size_t length, double *number);

/* From an opening quote to just past the closing one, or else to the end of the text. */
const char *promql_skip_string(const char *at);

/* Whether a word of the text that is no keyword ends at `at`. */
bool promql_follows_name(const char *text, const char *at);

/* Decodes the escape whose backslash is at `*at` into `*output`, and moves both past it. */
bool promql_read_escape(const char **at, char quote, char **output);

/* In double quotes, as valid UTF-8 on one line. A NUL must follow `bytes`. */
void promql_add_quoted(Text *text, const char *bytes, size_t length);

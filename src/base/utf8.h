/* One character of UTF-8 at a time, for code that must say where text goes wrong. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LAST_CODE_POINT = 0x10FFFF };

static inline bool utf8_is_character(uint32_t code) {
    return code <= LAST_CODE_POINT && (code < 0xD800 || code > 0xDFFF);
}

static inline size_t utf8_length(uint32_t code) {
    return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

static inline bool utf8_continues(char byte) { return (byte & 0xC0) == 0x80; }

/* The bytes of the character at `at`, or 0 if there is none. A NUL must follow the text. */
static inline size_t utf8_decode(const char *at, uint32_t *code) {
    uint8_t first = (uint8_t)*at;
    *code = first;
    if (first < 0x80) return 1;
    if (first < 0xC0 || first >= 0xF8) return 0;
    size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    *code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if (!utf8_continues(at[i])) return 0;
        *code = *code << 6 | (at[i] & 0x3F);
    }
    return utf8_is_character(*code) && utf8_length(*code) == length ? length : 0;
}

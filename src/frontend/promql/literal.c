#include "frontend/promql/literal.h"

#include "base/duration.h"
#include "base/utf8.h"
#include "frontend/promql/vocabulary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char escape_letters[] = "abfnrtv\\", escaped_bytes[] = "\a\b\f\n\r\t\v\\";

static char *encode_character(uint32_t code, char *output) {
    size_t length = utf8_length(code);
    for (size_t i = length - 1; i > 0; i--, code >>= 6) output[i] = (char)(0x80 | (code & 0x3F));
    output[0] = (char)(length == 1 ? code : 0xFF00U >> length | code);
    return output + length;
}

bool promql_is_utf8(const char *text, size_t length) {
    uint32_t code;
    for (size_t at = 0, step; at < length; at += step)
        if (!(step = utf8_decode(text + at, &code))) return false;
    return true;
}

static bool read_integer(const char *digits, uint32_t base, double *number) {
    int64_t total = 0;
    for (const char *at = digits; *at; at++)
        if (digit_value(*at) >= base || __builtin_mul_overflow(total, base, &total) ||
            __builtin_add_overflow(total, digit_value(*at), &total))
            return false;
    *number = (double)total;
    return *digits;
}

/* An underscore may stand between two digits, or straight after 0x. */
static bool drop_underscores(char *word, uint32_t base) {
    char *kept = word, previous = '0';
    for (const char *at = word; *at; at++) {
        if (*at == '_' && (digit_value(previous) >= base || digit_value(at[1]) >= base))
            return false;
        previous = *at;
        if (*at != '_') *kept++ = *at;
    }
    *kept = '\0';
    return true;
}

bool promql_read_number(char *word, size_t length, double *number) {
    if (word[0] == '0' && (word[1] | 0x20) == 'x')
        return drop_underscores(word + 2, 16) && read_integer(word + 2, 16, number);
    if (is_letter(word[length - 1])) {
        int64_t milliseconds;
        if (!duration_parse(word, length, &milliseconds)) return false;
        *number = seconds_of(milliseconds);
        return true;
    }
    if (!drop_underscores(word, 10)) return false;
    /* 0755 is octal, but 0758 and 0755.0 are decimal. */
    if (read_integer(word, word[0] == '0' ? 8 : 10, number)) return true;
    char *end;
    *number = strtod(word, &end);
    return !*end && isfinite(*number);
}

const char *promql_skip_string(const char *at) {
    char quote = *at++;
    while (*at && *at != quote) at += *at == '\\' && quote != '`' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

bool promql_follows_name(const char *text, const char *at) {
    const char *word = at;
    while (word > text && is_name_character(word[-1])) word--;
    return word < at && promql_keyword(word, (size_t)(at - word))->kind == KEYWORD_NONE;
}

bool promql_read_escape(const char **at, char quote, char **output) {
    char kind = (*at)[1];
    const char *letter = kind ? strchr(escape_letters, kind) : NULL;
    if (letter || kind == quote) {
        *(*output)++ = letter ? escaped_bytes[letter - escape_letters] : quote;
        *at += 2;
        return true;
    }
    bool is_unicode = kind == 'u' || kind == 'U';
    uint32_t base = is_unicode || kind == 'x' ? 16 : 8, code = 0;
    const char *digit = *at + (base == 16 ? 2 : 1);
    for (int left = kind == 'U' ? 8 : kind == 'u' ? 4 : kind == 'x' ? 2 : 3; left; left--) {
        if (digit_value(*digit) >= base) return false;
        code = code * base + digit_value(*digit++);
    }
    if (is_unicode ? !utf8_is_character(code) : code > 0xFF) return false;
    if (is_unicode)
        *output = encode_character(code, *output);
    else
        *(*output)++ = (char)code;
    *at = digit;
    return true;
}

/* Prometheus refuses a bare U+FFFD, and the rest would break the line or not show. */
static bool needs_code(uint32_t code) {
    return code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029 ||
           code == REPLACEMENT_CHARACTER;
}

void promql_add_quoted(Text *text, const char *bytes, size_t length) {
    text_add_char(text, '"');
    for (const char *at = bytes; at < bytes + length;) {
        uint32_t code;
        size_t size = utf8_decode(at, &code);
        const char *escaped = *at ? strchr(escaped_bytes, *at) : NULL;
        if (escaped || *at == '"')
            text_format(text, "\\%c", escaped ? escape_letters[escaped - escaped_bytes] : '"');
        else if (size && !needs_code(code))
            text_add_bytes(text, at, size);
        else if (size > 1)
            text_format(text, "\\u%04x", code);
        else
            text_format(text, "\\x%02x", (uint8_t)*at);
        at += MAX(size, 1);
    }
    text_add_char(text, '"');
}

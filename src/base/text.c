#include "base/text.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { STREAM_BUFFER_BYTES = 1 << 16 };

static void drain(Text *text) {
    if (text->length) fwrite(text->bytes, 1, text->length, text->sink);
    text->length = 0;
}

void text_make_room(Text *text, size_t length) {
    if (text->length + length < text->capacity) return;
    if (text->sink && text->capacity >= STREAM_BUFFER_BYTES) drain(text);
    if (text->length + length < text->capacity) return;
    text->capacity = MAX(2 * text->capacity, text->length + length + 128);
    text->bytes = reallocate(text->bytes, text->capacity, 1);
}

bool text_spill(Text *text, const char *bytes, size_t length) {
    if (!text->sink || length < STREAM_BUFFER_BYTES) {
        text_make_room(text, length);
        return false;
    }
    drain(text);
    fwrite(bytes, 1, length, text->sink);
    return true;
}

void text_format(Text *text, const char *format, ...) {
    for (size_t room = 64;;) {
        text_make_room(text, room);
        char *end = text->bytes + text->length;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(end, text->capacity - text->length, format, arguments);
        va_end(arguments);
        CHECK(length >= 0);
        room = (size_t)length;
        if (text->length + room < text->capacity) {
            text->length += room;
            return;
        }
    }
}

void text_add_duration(Text *text, int64_t milliseconds) {
    static const struct {
        const char *name;
        uint64_t size;
    } units[] = {{"d", 86400000}, {"h", 3600000}, {"m", 60000}, {"s", 1000}, {"ms", 1}};
    if (milliseconds <= 0) text_add(text, milliseconds ? "-" : "0s");
    uint64_t rest = milliseconds < 0 ? -(uint64_t)milliseconds : (uint64_t)milliseconds;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (rest >= units[i].size)
            text_format(text, "%" PRIu64 "%s", rest / units[i].size, units[i].name);
        rest %= units[i].size;
    }
}

void text_add_number(Text *text, double number) {
    if (!isfinite(number)) {
        text_add(text, isnan(number) ? "NaN" : number > 0 ? "Inf" : "-Inf");
        return;
    }
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number) break;
    }
    text_add(text, digits);
}

void text_add_monthly_cost(Text *text, double dollars_per_second) {
    double dollars = dollars_per_second * 730 * 3600;
    text_format(text, dollars >= 0.1 ? "$%.2f" : "$%.2g", dollars);
}

/* A spreadsheet runs a cell that starts like a formula, even a quoted one, unless an apostrophe
 * comes first. Some split at semicolons and tabs too. */
void text_add_csv_cell(Text *text, const char *string) {
    bool formula = *string && strchr("=+-@\t\r\n", string[strspn(string, " ")]);
    bool quoted = formula || strpbrk(string, "\",;\t\r\n");
    if (quoted) text_add(text, formula ? "\"'" : "\"");
    for (const char *at = string; *at; at++) {
        if (*at == '"') text_add_char(text, '"');
        text_add_char(text, *at);
    }
    if (quoted) text_add_char(text, '"');
}

void text_add_one_line(Text *text, const char *string) {
    bool started = false, gap = false;
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (strchr(" \t\r\n", *at)) {
            gap = started;
            continue;
        }
        if (gap) text_add_char(text, ' ');
        text_add_char(text, (char)(*at < ' ' || *at == 0x7F ? '?' : *at));
        started = true;
        gap = false;
    }
}

void text_add_brief(Text *text, const char *string, size_t longest) {
    Text line = {0};
    text_add_one_line(&line, string);
    size_t length = line.length;
    if (length > longest)
        for (length = longest - strlen("..."); utf8_continues(line.bytes[length]);) length--;
    text_add_bytes(text, text_string(&line), length);
    if (length < line.length) text_add(text, "...");
    text_free(&line);
}

void text_free(Text *text) {
    if (text->sink) drain(text);
    free(text->bytes);
    *text = (Text){0};
}

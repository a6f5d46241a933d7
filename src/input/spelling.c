#include "input/spelling.h"

#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

static bool is_blank(unsigned long code) {
    return code == ' ' || code == '\n' || code == '\t' || code == '\r';
}

static const char *skip_blanks(const char *spelling) {
    while (is_blank(*spelling)) spelling++;
    return spelling;
}

/* The place in the spelling just past the visible characters between `from` and `to`. */
static const char *skip_visible(const char *spelling, const char *from, const char *to) {
    for (; from < to; from++) {
        if (is_blank(*from) || utf8_continues(*from)) continue;
        spelling = skip_blanks(spelling);
        if (*spelling) spelling++;
        while (utf8_continues(*spelling)) spelling++;
    }
    return spelling;
}

void cursor_move(Cursor *cursor, const char *to) {
    const char *start = cursor->text, *end = to;
    if (cursor->spelling) {
        start = cursor->spelling;
        end = skip_visible(start, cursor->text, to);
        if (*to && !is_blank(*to)) end = skip_blanks(end);
        cursor->spelling = end;
    }
    cursor->position = position_after(cursor->position, start, (size_t)(end - start));
    cursor->text = to;
}

static unsigned long hexadecimal(const char *digits, size_t count) {
    char copy[9] = {0};
    memcpy(copy, digits, count);
    return strtoul(copy, NULL, 16);
}

Escape escape_at(const char *backslash) {
    char letter = backslash[1];
    size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    if (!digits) return (Escape){.length = 2, .is_blank = strchr("nrt \t\n", letter)};
    unsigned long code = hexadecimal(backslash + 2, digits);
    if ((code & ~0x3FFUL) == 0xD800 && strncmp(backslash + 6, "\\u", 2) == 0 &&
        (hexadecimal(backslash + 8, 4) & ~0x3FFUL) == 0xDC00)
        return (Escape){.length = 12};
    return (Escape){2 + digits, is_blank(code), (code & ~0x7FFUL) == 0xD800};
}

static void blank_notation(char *spelling, const char *from, const char *end, Quoting quoting) {
    char lead = quoting == QUOTING_DOUBLE ? '\\' : '\'';
    for (const char *at; (at = memchr(from, lead, (size_t)(end - from)));) {
        Escape escape = quoting == QUOTING_DOUBLE ? escape_at(at) : (Escape){.length = 2};
        spelling += skip_visible(spelling, from, at) - spelling;
        for (size_t i = 0; i < escape.length; i++) {
            spelling += skip_blanks(spelling) - spelling;
            if (is_blank(at[i]) || !*spelling) continue;
            if (i || escape.is_blank) *spelling = ' ';
            spelling++;
        }
        from = at + escape.length;
    }
}

const char *spelling_make(Cursor start, const char *end, Quoting quoting, const char *string,
                          Arena *arena) {
    size_t quote = quoting != QUOTING_NONE;
    const char *from = start.text + quote, *to = end - quote, *first = from, *last = to;
    if (start.spelling) {
        first = skip_visible(start.spelling, start.text, from);
        last = skip_visible(first, from, to);
    }
    size_t length = (size_t)(last - first);
    if (length == strlen(string) && memcmp(first, string, length) == 0) return NULL;
    char *spelling = arena_copy(arena, first, length);
    if (quote) blank_notation(spelling, from, to, quoting);
    return spelling;
}

#include "input/characters.h"

#include <stdbool.h>
#include <string.h>

const char *flaw_phrase(Flaw flaw) {
    return flaw == FLAW_NUL ? "contains a NUL character" : "is not valid UTF-8";
}

/* The bytes of the UTF-8 character at `at`, or 0 if there is none. */
static size_t character_bytes(const unsigned char *at) {
    if (at[0] < 0x80) return 1;
    if (at[0] < 0xC2 || at[0] > 0xF4) return 0;
    size_t length = at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : 4;
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xC0) != 0x80) return 0;
    bool overlong = (at[0] == 0xE0 && at[1] < 0xA0) || (at[0] == 0xF0 && at[1] < 0x90);
    bool no_character = (at[0] == 0xED && at[1] > 0x9F) || (at[0] == 0xF4 && at[1] > 0x8F);
    return overlong || no_character ? 0 : length;
}

Flaw mend_next_flaw(char *bytes, size_t length, size_t *offset) {
    for (size_t step; *offset < length; *offset += step) {
        step = character_bytes((const unsigned char *)bytes + *offset);
        if (step && bytes[*offset]) continue;
        bytes[*offset] = '?';
        return step ? FLAW_NUL : FLAW_ENCODING;
    }
    return FLAW_NONE;
}

void text_add_printable(Text *text, const char *message) {
    for (const unsigned char *at = (const unsigned char *)message; *at;) {
        size_t length = character_bytes(at);
        bool is_control = !length || *at < ' ' || *at == 0x7F || (*at == 0xC2 && at[1] < 0xA0);
        if (is_control && strncmp((const char *)at, "\n  ", 3) != 0)
            text_add_char(text, '?');
        else
            text_add_bytes(text, (const char *)at, length);
        at += MAX(length, 1);
    }
}

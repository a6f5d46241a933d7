#include "input/characters.h"

#include "base/utf8.h"

#include <stdbool.h>
#include <string.h>

const char *flaw_phrase(Flaw flaw) {
    if (flaw == FLAW_BINARY) return "is tagged !!binary, and not written out";
    return flaw == FLAW_NUL ? "contains a NUL character" : "is not valid UTF-8";
}

Flaw mend_next_flaw(char *bytes, size_t length, size_t *offset) {
    for (size_t step; *offset < length; *offset += step) {
        uint32_t code;
        step = utf8_decode(bytes + *offset, &code);
        if (step && bytes[*offset]) continue;
        bytes[*offset] = '?';
        return step ? FLAW_NUL : FLAW_ENCODING;
    }
    return FLAW_NONE;
}

void text_add_printable(Text *text, const char *message) {
    for (const unsigned char *at = (const unsigned char *)message; *at;) {
        uint32_t code;
        size_t length = utf8_decode((const char *)at, &code);
        bool is_control = !length || *at < ' ' || *at == 0x7F || (*at == 0xC2 && at[1] < 0xA0);
        if (is_control && strncmp((const char *)at, "\n  ", 3) != 0)
            text_add_char(text, '?');
        else
            text_add_bytes(text, (const char *)at, length);
        at += MAX(length, 1);
    }
}

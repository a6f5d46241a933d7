#include "base/error.h"

#include <stdarg.h>
#include <string.h>

void text_add_position(Text *text, Position position) {
    text_add(text, position.file ? position.file : "input");
    if (position.line) text_format(text, ":%u", position.line);
    if (position.line && position.column) text_format(text, ":%u", position.column);
}

/* The arguments may point into the error itself, so the message is put together elsewhere. */
static void set_message(Error *error, const char *place, const char *format, va_list arguments) {
    char message[sizeof error->message];
    size_t start =
        (size_t)snprintf(message, sizeof message, "%.*s", (int)sizeof message / 2, place);
    int length = vsnprintf(message + start, sizeof message - start, format, arguments);
    if (start + (size_t)length >= sizeof message) {
        size_t end = sizeof message - sizeof "...";
        while (end > 0 && (message[end] & 0xC0) == 0x80) end--; /* keep UTF-8 whole */
        memcpy(message + end, "...", sizeof "...");
    }
    memcpy(error->message, message, strlen(message) + 1);
}

bool fail(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(error, "", format, arguments);
    va_end(arguments);
    return false;
}

bool fail_at(Error *error, Position position, const char *format, ...) {
    Text place = {0};
    text_add_position(&place, position);
    text_add(&place, ": ");
    va_list arguments;
    va_start(arguments, format);
    set_message(error, text_string(&place), format, arguments);
    va_end(arguments);
    text_free(&place);
    return false;
}

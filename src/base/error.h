/* Bad input, described once where it is found. A function that can meet it returns false. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* Lines and columns count from 1, and 0 means unknown. Columns count characters, not bytes. */
typedef struct {
    const char *file;
    uint32_t line, column;
} Position;

typedef struct {
    char message[1024]; /* with its place: `daily.json:4:8: unknown key "demnd"` */
} Error;

/* Both return false, so that a caller can `return fail(...)`. */
bool fail(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_at(Error *error, Position position, const char *format, ...) PRINTF_LIKE(3, 4);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (!(call)) return false;                                                                 \
    } while (0)

/* `file:line:column`, as far as they are known. */
void text_add_position(Text *text, Position position);

/* Bytes that may not be UTF-8 text. */
#pragma once

#include "base/text.h"

/* What a string had that a C string in UTF-8 cannot hold. A '?' stands in its place, but YAML's
 * base 64 is left as it is. */
typedef enum { FLAW_NONE, FLAW_NUL, FLAW_ENCODING, FLAW_BINARY } Flaw;

/* "is not valid UTF-8" */
const char *flaw_phrase(Flaw flaw);

/* Mends the next flaw from `*offset` on, and moves that to it. A NUL must follow the bytes. */
Flaw mend_next_flaw(char *bytes, size_t length, size_t *offset);

/* A message quotes its input, which must not get to steer the terminal or to forge another
 * message. So '?' replaces control characters, but for a line break before an indented line. */
void text_add_printable(Text *text, const char *message);

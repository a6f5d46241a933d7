/* Values as bytes, for another rank of the same build. Never for files: nothing is checked. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

#define PACK(text, value) text_add_bytes((text), (const char *)&(value), sizeof(value))

/* With its length, and a NUL after it. */
static inline void pack_bytes(Text *text, const char *bytes, size_t length) {
    PACK(text, length);
    text_add_bytes(text, bytes, length);
    text_add_char(text, '\0');
}

static inline void pack_string(Text *text, const char *string) {
    pack_bytes(text, string, strlen(string));
}

typedef struct {
    const char *at, *end;
} Unpacker;

static inline Unpacker unpacker_of(const Text *text) {
    return (Unpacker){text_string(text), text_string(text) + text->length};
}

static inline bool unpacker_has_more(const Unpacker *from) { return from->at < from->end; }

#define UNPACK(from, value)                                                                        \
    (memcpy(&(value), (from)->at, sizeof(value)), (from)->at += sizeof(value))

/* These point into the packed bytes. */
static inline Unpacker unpack_bytes(Unpacker *from) {
    size_t length;
    UNPACK(from, length);
    Unpacker bytes = {from->at, from->at + length};
    from->at += length + 1;
    return bytes;
}

static inline const char *unpack_string(Unpacker *from) { return unpack_bytes(from).at; }

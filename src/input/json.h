/* JSON text to a tree of values. */
#pragma once

#include "base/arena.h"
#include "input/source.h"
#include "input/value.h"

typedef struct {
    /* Lists with these keys, two levels down, stay empty: each item goes to `take_item`, if there
     * is one, and is dropped. So a file of a million queries never becomes a tree. */
    Names streamed_keys;
    void (*take_item)(void *state, const Value *item);
    void *state;
    const char *last_key; /* optional: stops at the top-level member with this key */
} JsonOptions;

/* The tree lives in `arena`, and does not point into the source's bytes. */
bool json_parse(const Source *source, JsonOptions options, Arena *arena, const Value **root,
                Error *error);

bool json_parse_file(const char *path, Arena *arena, const Value **root, Error *error);

/* One escape, from its backslash. A surrogate pair is one escape. */
typedef struct {
    size_t written_bytes, decoded_bytes;
    bool is_half_a_pair;
} JsonEscape;

JsonEscape json_escape(const char *spelling);

/* JSON text to a tree of values. */
#pragma once

#include "base/arena.h"
#include "input/source.h"
#include "input/value.h"

typedef struct {
    /* Lists with these keys, two levels down, stay empty: each item goes to `take_item`, if there
     * is one, and is dropped. So a file of a million queries never becomes a tree. */
    Names streamed_keys;
    bool streams_at_top; /* they are one level down instead */
    void (*take_item)(void *state, const Value *item);
    void *state;
    const char *last_key; /* optional: stops at the top-level member with this key */
    const char *spelling; /* of the source, if it is a string inside another document */
} JsonOptions;

/* The tree lives in `arena`, and does not point into the source's bytes. */
bool json_parse(const Source *source, JsonOptions options, Arena *arena, const Value **root,
                Error *error);

bool json_parse_file(const char *path, Arena *arena, const Value **root, Error *error);

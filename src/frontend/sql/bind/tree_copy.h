/* libpg_query builds its tree as protobuf-c messages, packs them into bytes, and frees them.
 * Packing and unpacking visit all 240 alternatives of every node, and take ten times as long as
 * parsing. So the build redirects its two calls to the packer here, where the tree is copied
 * instead. */
#pragma once

#include "base/arena.h"

#include <pg_query/pg_query.pb-c.h>

/* This thread's next tree is copied into the arena, and stored in `tree`. */
void tree_copy_expect(Arena *arena, const PgQuery__ParseResult **tree);

/* In place of pg_query__parse_result__get_packed_size and _pack. Both claim 0 bytes. */
size_t tree_copy_take(const PgQuery__ParseResult *tree);
size_t tree_copy_skip(const PgQuery__ParseResult *tree, const uint8_t *bytes);

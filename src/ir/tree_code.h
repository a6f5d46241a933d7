/* A query's tree as a string that needs no Ir, so that it can be stored and later added to any
 * memo without parsing. It is sealed with the query's text and the planner's build: another
 * build may lower the text otherwise. */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "ir/ir.h"

/* Replaces `code`, and spoils the tree for memo_add_tree. False if a string in it holds a NUL. */
bool tree_encode(const Ir *ir, Node *tree, const char *query_text, Text *code);

/* NULL unless this build made the code of this text, and it is undamaged. */
Node *tree_decode(Ir *ir, Arena *arena, const char *query_text, const char *code);

bool tree_code_is_sealed(const char *query_text, const char *code);

/* Makes the seal that starts `code` fit the rest. */
void tree_code_seal(const char *query_text, char *code);

/* What must be known of a statement's tokens before they are rewritten and parsed. */
#pragma once

#include "frontend/sql/text/token.h"

/* Turns each word that is no keyword where it stands into a TOKEN_NAME. */
void keywords_settle(Token *tokens, Language language);

/* Whether an expression or a table can end with this settled token. */
bool token_ends_operand(const Token *token);

/* The token at which the parse tree could get too deep for libpg_query, which recurses without a
 * limit and copies each level into the one above; or NULL. */
const Token *tokens_too_deep(const Token *tokens, Arena *arena);

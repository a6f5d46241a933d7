/* Respells a query so that PostgreSQL's grammar reads it as its author meant it. */
#pragma once

#include "frontend/sql/text/token.h"

/* What that grammar has no place for travels under these names. */
#define MARK_PARAMETERS "(parameters)" /* a call, as the first argument: quantile(0.9)(x) */
#define MARK_LIMIT_BY "(limit by)"     /* a call of the count and keys, last in ORDER BY */
#define MARK_FILL "(fill)"   /* a call of words and their values, after an ORDER BY item */
#define MARK_ALIAS "(alias)" /* a CTE whose one item is WITH's `expression AS name` */
#define MARK_FINAL "(final)" /* a TABLESAMPLE method */

typedef struct {
    const char *original, *text;
    const Token *tokens;
    uint32_t *starts; /* where each token, and the end, begins in `text` */
    uint32_t count;
} Rewritten;

/* `tokens` are those of `original`, from some point to its end. */
bool sql_rewrite(const char *original, Token *tokens, Language language, Arena *arena,
                 Rewritten *rewritten, SqlError *error);

/* The original token behind a byte of the rewritten text. */
const Token *rewritten_token(const Rewritten *rewritten, size_t offset);

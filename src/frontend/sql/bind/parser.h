/* PostgreSQL's parser, from libpg_query. */
#pragma once

#include "base/arena.h"

#include <pg_query/pg_query.pb-c.h>

typedef struct {
    const PgQuery__ParseResult *tree; /* NULL on error */
    const char *message;
    int offset; /* of the error, in bytes */
} Parse;

/* The text must have passed tokens_too_deep. All of the result lives in the arena. */
Parse parser_run(const char *text, size_t token_count, Arena *arena);

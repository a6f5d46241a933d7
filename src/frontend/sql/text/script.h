/* The heads of statements, which need no parser. */
#pragma once

#include "frontend/sql/text/token.h"

typedef struct {
    StatementKind kind;
    const char *name; /* of the table or view, or NULL */
    const char *rest; /* the text after that name */
    bool is_table, is_temporary;
} StatementHead;

StatementHead statement_head(const char *text, const char *end, Language language, Arena *arena);

/* `schema.name`, except in the default schema. */
const char *qualified_name(const char *schema, const char *name, Arena *arena);

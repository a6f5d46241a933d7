/* Tells PromQL from what else rule files and dashboards have under "expr". */
#pragma once

#include <stddef.h>

typedef enum {
    EXPRESSION_PROMQL, /* also whatever cannot be told, so that parsing it says what is wrong */
    EXPRESSION_LOGQL,
    EXPRESSION_EITHER, /* rate({app="api"}[5m]) is both */
    EXPRESSION_TEMPLATE
} ExpressionKind;

/* For a template, `offset` becomes that of its first braces. */
ExpressionKind expression_kind(const char *text, size_t *offset);

#include "input/expression.h"

#include "frontend/promql/literal.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static const char *skip_space(const char *at) { return at + strspn(at, " \t\r\n"); }

/* A stage or a line filter, which only LogQL has after a selector. */
static bool starts_pipeline(const char *at) {
    if (*at == '|') return at[1] != '|';
    if (!string_starts_with(at, "!=") && !string_starts_with(at, "!~")) return false;
    at = skip_space(at + 2);
    return *at == '"' || *at == '`';
}

/* Of the selector without a metric name that runs from `start` to `end`. */
static ExpressionKind kind_of_selector(const char *start, const char *end) {
    if (memmem(start, (size_t)(end - start), "__name__", strlen("__name__")))
        return EXPRESSION_PROMQL;
    const char *next = skip_space(end + 1);
    if (starts_pipeline(next)) return EXPRESSION_LOGQL;
    if (*next != '[') return EXPRESSION_PROMQL;
    next += strcspn(next, "]");
    return *next && starts_pipeline(skip_space(next + 1)) ? EXPRESSION_LOGQL : EXPRESSION_EITHER;
}

ExpressionKind expression_kind(const char *text, size_t *offset) {
    bool is_logql = false, may_be_logql = false;
    const char *stream = NULL; /* the open selector, if it has no metric name */
    const char *code = text;   /* the start of what follows the last comment */
    for (const char *at = text; *(at += strcspn(at, "\"'`#{}"));) {
        *offset = (size_t)(at - text);
        if (string_starts_with(at, "{{") || string_starts_with(at, "{%"))
            return EXPRESSION_TEMPLATE;
        if (*at == '{' && at > text && at[-1] == '$') {
            at += strcspn(at, "}"); /* a dashboard's variable */
            if (!*at) break;
        } else if (*at == '{') {
            const char *before = at;
            while (before > code && isspace((unsigned char)before[-1])) before--;
            stream = before == code || strchr("(,", before[-1]) ? at : NULL;
        } else if (*at == '}' && stream) {
            ExpressionKind kind = kind_of_selector(stream, at);
            is_logql |= kind == EXPRESSION_LOGQL;
            may_be_logql |= kind == EXPRESSION_EITHER;
            stream = NULL;
        }
        if (*at == '#')
            code = at += strcspn(at, "\n");
        else
            at = strchr("{}", *at) ? at + 1 : promql_skip_string(at);
    }
    is_logql |= may_be_logql && (strstr(text, "bytes_rate") || strstr(text, "bytes_over_time"));
    return is_logql ? EXPRESSION_LOGQL : may_be_logql ? EXPRESSION_EITHER : EXPRESSION_PROMQL;
}

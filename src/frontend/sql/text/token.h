/* SQL's tokens in both dialects. libpg_query's own scanner cannot read ClickHouse's quoting. */
#pragma once

#include "frontend/sql/sql.h"

/* Both lists are in alphabetical order. */
/* clang-format off */
#define RESERVED_WORDS(W) \
    W(ALL) W(AND) W(ANY) W(AS) W(ASC) W(BETWEEN) W(BY) W(CASE) W(CAST) W(CROSS) W(DESC) \
    W(DISTINCT) W(ELSE) W(END) W(EXCEPT) W(EXISTS) W(FALSE) W(FETCH) W(FOR) W(FROM) W(FULL) \
    W(GROUP) W(HAVING) W(ILIKE) W(IN) W(INNER) W(INTERSECT) W(INTO) W(IS) W(JOIN) W(LATERAL) \
    W(LEFT) W(LIKE) W(LIMIT) W(NATURAL) W(NOT) W(NULL) W(OFFSET) W(ON) W(OR) W(ORDER) W(OUTER) \
    W(OVER) W(RIGHT) W(SELECT) W(THEN) W(TRUE) W(UNION) W(USING) W(WHEN) W(WHERE) W(WITH)
#define CONTEXT_WORDS(W) \
    W(ANTI) W(ARRAY) W(ASOF) W(BOTH) W(COLLATE) W(CUBE) W(CURRENT) W(CURRENT_DATE) \
    W(CURRENT_TIMESTAMP) W(DATE) W(EXTRACT) W(FILTER) W(FINAL) W(FIRST) W(FOLLOWING) W(FORMAT) \
    W(GLOBAL) W(GROUPING) W(INTERVAL) W(LAST) W(LEADING) W(NEXT) W(NULLS) W(ONLY) W(PARTITION) \
    W(PASTE) W(PRECEDING) W(PREWHERE) W(RANGE) W(RECURSIVE) W(ROLLUP) W(ROW) W(ROWS) W(SAMPLE) \
    W(SEMI) W(SETS) W(SETTINGS) W(SUBSTRING) W(TIMESTAMP) W(TRAILING) W(TRIM) W(UNBOUNDED) \
    W(VALUES) W(WINDOW) W(WITHIN)

/* A token's code is one of these, or the character of a symbol. */
enum {
    TOKEN_END, TOKEN_NAME, TOKEN_QUOTED, TOKEN_STRING, TOKEN_NUMBER,
    TOKEN_BROKEN, /* the opening of a quotation or comment that is never closed */
    BEFORE_RESERVED_WORDS = 255,
#define ENUMERATE(word) WORD_##word,
    RESERVED_WORDS(ENUMERATE) BEFORE_CONTEXT_WORDS, CONTEXT_WORDS(ENUMERATE)
#undef ENUMERATE
};
/* clang-format on */

typedef struct Token {
    const char *text;
    size_t length;
    int code;
    struct Token *partner; /* of a bracket */
} Token;

/* The first token from `at` on that is not white space or a comment. */
Token token_read(const char *at, const char *end, Language language);

/* All of a statement's tokens, with brackets paired and without its semicolon. TOKEN_END pads both
 * ends, so a pattern may look one token back and four ahead. NULL on error. */
Token *tokens_read(const char *text, Language language, Arena *arena, SqlError *error);

/* Whether it is, in either case, one of `words`, which single spaces separate. */
bool token_spells(const Token *token, const char *words);
bool word_is_among(const char *word, size_t length, const char *words);

/* What a word or a quotation stands for. NULL if that holds a NUL. */
const char *token_value(const Token *token, Language language, Arena *arena);

/* Returns false. */
bool sql_fail(SqlError *error, size_t offset, const char *format, ...) PRINTF_LIKE(3, 4);

static inline const char *token_end(const Token *token) { return token->text + token->length; }
static inline bool token_opens(const Token *token) {
    return token->code == '(' || token->code == '[';
}
static inline bool token_is_word(const Token *token) {
    return token->code == TOKEN_NAME || token->code > BEFORE_RESERVED_WORDS;
}
static inline bool token_is_name(const Token *token) {
    return token_is_word(token) || token->code == TOKEN_QUOTED;
}

/* The next token inside the same brackets. */
static inline Token *token_skip(Token *token) {
    return (token_opens(token) ? token->partner : token) + 1;
}

static inline bool code_is_among(int code, const int *codes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (codes[i] == code) return true;
    return false;
}

#define TOKEN_IS(token, ...)                                                                       \
    code_is_among((token)->code, (const int[]){__VA_ARGS__},                                       \
                  sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

/* Tokens, one at a time, and the state that all parts of the parser share. */
#pragma once

#include "frontend/promql/promql.h"
#include "frontend/promql/vocabulary.h"

#include <setjmp.h>

/* Punctuation that is no operator, ( ) [ ] { } , : and @, is its own kind. */
enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_OPERATOR };

typedef struct {
    char kind;
    const char *start;
    size_t length;
    const Keyword *keyword; /* never NULL */
    Function function;      /* of an operator, also one that is a word */
    double number;          /* a duration is its seconds */
    Symbol string;
} Token;

typedef struct {
    Ir *ir;
    Arena *arena;
    const char *text;
    PromqlRequest request;
    Token token;  /* the next one, not yet taken */
    char bracket; /* the open { or [, which changes what a word is */
    uint32_t nesting;
    PromqlError *error;
    jmp_buf on_error;
} Parser;

/* Ends the parse with an error at `place`. All memory is the arena's, so nothing needs undoing. */
_Noreturn void promql_refuse(Parser *parser, const char *place, const char *format, ...)
    PRINTF_LIKE(3, 4);
_Noreturn void promql_refuse_token(Parser *parser, const char *expected);
_Noreturn void promql_refuse_experimental(Parser *parser, const Token *word);

/* A token for a message: quoted and cut short, or else described. */
const char *promql_describe(Parser *parser, const Token *token);

void promql_advance(Parser *parser);

static inline bool take(Parser *parser, char kind) {
    if (parser->token.kind != kind) return false;
    promql_advance(parser);
    return true;
}

static inline bool take_keyword(Parser *parser, KeywordKind kind) {
    return parser->token.keyword->kind == kind && take(parser, TOKEN_WORD);
}

static inline void require(Parser *parser, char kind, const char *expected) {
    if (!take(parser, kind)) promql_refuse_token(parser, expected);
}

static inline bool at_sign(const Parser *parser) {
    return parser->token.function == FUNCTION_ADD || parser->token.function == FUNCTION_SUBTRACT;
}

/* Takes a + or a - if there is one, and returns 1 or -1. */
static inline double take_sign(Parser *parser) {
    double sign = parser->token.function == FUNCTION_SUBTRACT ? -1 : 1;
    if (at_sign(parser)) promql_advance(parser);
    return sign;
}

static inline void check_depth(Parser *parser, const char *place, uint32_t depth) {
    if (depth > PROMQL_MAX_DEPTH)
        promql_refuse(parser, place, "the query is more than %d levels deep", PROMQL_MAX_DEPTH);
}

#include "frontend/promql/lexer.h"

#include "base/utf8.h"
#include "frontend/promql/literal.h"

#include <math.h>
#include <stdarg.h>

enum { LONGEST_QUOTATION = 60 };

void promql_refuse(Parser *parser, const char *place, const char *format, ...) {
    parser->error->offset = (size_t)(place - parser->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->error->message, sizeof parser->error->message, format, arguments);
    va_end(arguments);
    longjmp(parser->on_error, 1);
}

const char *promql_describe(Parser *parser, const Token *token) {
    if (token->kind == TOKEN_END) return "the end of the query";
    if (token->kind == TOKEN_STRING) return "a string";
    return arena_format(parser->arena, "\"%.*s%s\"", (int)MIN(token->length, LONGEST_QUOTATION),
                        token->start, token->length > LONGEST_QUOTATION ? "..." : "");
}

void promql_refuse_token(Parser *parser, const char *expected) {
    promql_refuse(parser, parser->token.start, "expected %s, found %s", expected,
                  promql_describe(parser, &parser->token));
}

void promql_refuse_experimental(Parser *parser, const Token *word) {
    promql_refuse(parser, word->start, "%s is experimental in Prometheus and is not supported",
                  promql_describe(parser, word));
}

static const char *skip_space_and_comments(const char *at) {
    for (;;) {
        while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r') at++;
        if (*at != '#') return at;
        at += strcspn(at, "\r\n");
    }
}

static void scan_word(Parser *parser, Token *token) {
    const char *end = token->start;
    while (is_name_character(*end) || (*end == ':' && !parser->bracket)) end++;
    token->kind = TOKEN_WORD;
    token->length = (size_t)(end - token->start);
    if (parser->bracket == '{') return;
    token->keyword = promql_keyword(token->start, token->length);
    KeywordKind kind = token->keyword->kind;
    if (kind == KEYWORD_OPERATOR) token->function = token->keyword->function;
    if (kind == KEYWORD_INF || kind == KEYWORD_NAN) {
        token->kind = TOKEN_NUMBER;
        token->number = kind == KEYWORD_INF ? INFINITY : NAN;
    }
}

static void scan_number(Parser *parser, Token *token) {
    const char *end = token->start;
    bool is_hexadecimal = (end[1] | 0x20) == 'x';
    while (is_name_character(*end) || *end == '.' ||
           ((*end == '+' || *end == '-') && (end[-1] | 0x20) == 'e' && !is_hexadecimal))
        end++;
    token->kind = TOKEN_NUMBER;
    token->length = (size_t)(end - token->start);
    char *word = arena_copy(parser->arena, token->start, token->length);
    if (!promql_read_number(word, token->length, &token->number))
        promql_refuse(parser, token->start, "%s is not a valid number or duration",
                      promql_describe(parser, token));
}

static Symbol intern_unescaped(Parser *parser, const char *at, const char *end, char quote) {
    /* No escape is shorter than what it stands for. */
    char *bytes = ARENA_NEW(parser->arena, char, (size_t)(end - at)), *output = bytes;
    while (at < end) {
        if (*at != '\\')
            *output++ = *at++;
        else if (!promql_read_escape(&at, quote, &output))
            promql_refuse(parser, at, "invalid escape in a string; a backslash is written \\\\");
    }
    return symbol_intern(&parser->ir->symbols, bytes, (size_t)(output - bytes));
}

static void scan_string(Parser *parser, Token *token) {
    char quote = *token->start;
    const char *first = token->start + 1, *end = first;
    bool is_raw = quote == '`', has_escape = false;
    while (*end != quote) {
        if (!*end || (*end == '\n' && !is_raw))
            promql_refuse(parser, token->start, "this string has no closing %c", quote);
        uint32_t code = 0;
        size_t size = *end & 0x80 ? utf8_decode(end, &code) : 1;
        if (!size || code == REPLACEMENT_CHARACTER)
            promql_refuse(parser, end, "invalid UTF-8 in a string");
        if (*end == '\\' && !is_raw) {
            has_escape = true;
            if (end[1] == quote || end[1] == '\\') size++;
        }
        end += size;
    }
    token->kind = TOKEN_STRING;
    token->length = (size_t)(end + 1 - token->start);
    token->string = has_escape ? intern_unescaped(parser, first, end, quote)
                               : symbol_intern(&parser->ir->symbols, first, (size_t)(end - first));
}

static Function operator_at(const char *at, bool in_braces) {
    switch (*at) {
    case '+': return FUNCTION_ADD;
    case '-': return FUNCTION_SUBTRACT;
    case '*': return FUNCTION_MULTIPLY;
    case '/': return FUNCTION_DIVIDE;
    case '%': return FUNCTION_MODULO;
    case '^': return FUNCTION_POWER;
    case '<':
        return at[1] == '='   ? FUNCTION_LESS_OR_EQUAL
               : at[1] == '/' ? FUNCTION_TRIM_ABOVE
                              : FUNCTION_LESS;
    case '>':
        return at[1] == '='   ? FUNCTION_GREATER_OR_EQUAL
               : at[1] == '/' ? FUNCTION_TRIM_BELOW
                              : FUNCTION_GREATER;
    case '=':
        return at[1] == '='   ? FUNCTION_EQUAL
               : at[1] == '~' ? FUNCTION_LABEL_MATCHES
                              : FUNCTION_LABEL_EQUAL;
    case '!':
        if (at[1] == '=') return in_braces ? FUNCTION_LABEL_NOT_EQUAL : FUNCTION_NOT_EQUAL;
        return at[1] == '~' ? FUNCTION_LABEL_NOT_MATCHES : FUNCTION_NONE;
    default: return FUNCTION_NONE;
    }
}

static void scan_operator(Parser *parser, Token *token) {
    token->function = operator_at(token->start, parser->bracket == '{');
    if (token->function == FUNCTION_NONE) {
        uint32_t code;
        if (!utf8_decode(token->start, &code)) promql_refuse(parser, token->start, "invalid UTF-8");
        if (code > ' ' && code < 0x7F)
            promql_refuse(parser, token->start, "unexpected character \"%c\"", *token->start);
        promql_refuse(parser, token->start, "unexpected character U+%04X", code);
    }
    token->kind = TOKEN_OPERATOR;
    token->length = strlen(function_name(token->function));
}

void promql_advance(Parser *parser) {
    static const Keyword no_keyword = {.kind = KEYWORD_NONE};
    Token *token = &parser->token;
    const char *at = skip_space_and_comments(token->start + token->length);
    *token = (Token){.kind = *at, .start = at, .length = *at != '\0', .keyword = &no_keyword};
    switch (*at) {
    case '\0':
    case '(':
    case ')':
    case ',':
    case '@': break;
    case '{':
    case '[': parser->bracket = *at; break;
    case '}':
    case ']': parser->bracket = '\0'; break;
    case '"':
    case '\'':
    case '`': scan_string(parser, token); break;
    case ':':
        if (!parser->bracket) scan_word(parser, token);
        break;
    default:
        if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
            scan_number(parser, token);
        else if (is_name_character(*at))
            scan_word(parser, token);
        else
            scan_operator(parser, token);
    }
}

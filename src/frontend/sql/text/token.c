#include "frontend/sql/text/token.h"

#include "frontend/sql/text/list.h"

#include <ctype.h>
#include <stdarg.h>
#include <strings.h>

enum { MAX_COMMENT_DEPTH = 64, LONGEST_KEYWORD = 17, LOOKAHEAD = 4 };

bool sql_fail(SqlError *error, size_t offset, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->offset = offset;
    return false;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) {
    return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || (c & 0x80);
}

static bool starts_with(const char *at, const char *end, const char pair[2]) {
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

/* The first letter mostly decides, which saves the call. */
static int compare_words(const void *word, const void *entry) {
    const char *left = word, *right = *(const char *const *)entry;
    return *left != *right ? (unsigned char)*left - *right : strcmp(left, right);
}

static int word_code(const char *text, size_t length) {
#define SPELL(word) #word,
    static const char *const reserved[] = {RESERVED_WORDS(SPELL)};
    static const char *const context[] = {CONTEXT_WORDS(SPELL)};
#undef SPELL
    if (length > LONGEST_KEYWORD) return TOKEN_NAME;
    char word[LONGEST_KEYWORD + 1] = {0};
    for (size_t i = 0; i < length; i++) word[i] = (char)toupper((unsigned char)text[i]);
    const char *const *found =
        bsearch(word, reserved, COUNT_OF(reserved), sizeof *reserved, compare_words);
    if (found) return BEFORE_RESERVED_WORDS + 1 + (int)(found - reserved);
    found = bsearch(word, context, COUNT_OF(context), sizeof *context, compare_words);
    return found ? BEFORE_CONTEXT_WORDS + 1 + (int)(found - context) : TOKEN_NAME;
}

/* These three give NULL if the text ends first. */
static const char *past_comment(const char *at, const char *end) {
    for (int depth = 0; at < end && depth < MAX_COMMENT_DEPTH;) {
        int step = starts_with(at, end, "/*") - starts_with(at, end, "*/");
        at += step ? 2 : 1;
        depth += step;
        if (depth == 0) return at;
    }
    return NULL;
}

static const char *past_quotation(const char *at, const char *end, bool backslashes) {
    char quote = *at++;
    while (at < end) {
        bool more = end - at > 1;
        if (*at == quote && !(more && at[1] == quote)) return at + 1;
        at += more && (*at == quote || (backslashes && *at == '\\')) ? 2 : 1;
    }
    return NULL;
}

static const char *past_dollar_quotation(const char *at, const char *end, size_t tag_length) {
    const char *close = memmem(at + tag_length, (size_t)(end - at) - tag_length, at, tag_length);
    return close ? close + tag_length : NULL;
}

/* Of `$tag$`, or 0. */
static size_t dollar_tag_length(const char *start, const char *end) {
    const char *at = start + 1;
    while (at < end && (is_letter(*at) || (at > start + 1 && is_digit(*at)))) at++;
    return at < end && *at == '$' ? (size_t)(at + 1 - start) : 0;
}

static const char *past_number(const char *at, const char *end) {
    while (at < end && (is_digit(*at) || *at == '.')) at++;
    if (at == end || (*at | 32) != 'e') return at;
    const char *exponent = at + 1;
    if (exponent < end && (*exponent == '+' || *exponent == '-')) exponent++;
    while (exponent < end && is_digit(*exponent)) at = ++exponent;
    return at;
}

static const char *past_blanks(const char *at, const char *end, bool clickhouse) {
    while (at < end) {
        if (starts_with(at, end, "--") ||
            (clickhouse && (*at == '#' || starts_with(at, end, "//")))) {
            while (at < end && *at != '\n' && *at != '\r') at++;
        } else if (starts_with(at, end, "/*")) {
            const char *past = past_comment(at, end);
            if (!past) break;
            at = past;
        } else if (isspace((unsigned char)*at)) {
            at++;
        } else {
            break;
        }
    }
    return at;
}

Token token_read(const char *at, const char *end, Language language) {
    bool clickhouse = language == LANGUAGE_CLICKHOUSE;
    at = past_blanks(at, end, clickhouse);
    if (at == end) return (Token){.text = at};
    const char *past = at + 1;
    int code = TOKEN_STRING;
    if (starts_with(at, end, "/*") || (unsigned char)*at < ' ') {
        past = NULL;
    } else if (*at == '\'' || *at == '"' || *at == '`') {
        past = past_quotation(at, end, clickhouse);
        if (*at != '\'') code = TOKEN_QUOTED;
    } else if (!clickhouse && (starts_with(at, end, "E'") || starts_with(at, end, "e'"))) {
        past = past_quotation(at + 1, end, true);
    } else if (*at == '$' && dollar_tag_length(at, end)) {
        past = past_dollar_quotation(at, end, dollar_tag_length(at, end));
    } else if (is_digit(*at) || (*at == '.' && past < end && is_digit(*past))) {
        past = past_number(at, end);
        code = TOKEN_NUMBER;
    } else if (is_letter(*at)) {
        while (past < end && (is_letter(*past) || is_digit(*past) || *past == '$')) past++;
        code = word_code(at, (size_t)(past - at));
    } else {
        code = (unsigned char)*at;
    }
    if (!past) return (Token){.text = at, .length = 1, .code = TOKEN_BROKEN};
    return (Token){.text = at, .length = (size_t)(past - at), .code = code};
}

/* An open bracket's partner is, until it closes, the open bracket around it. */
static bool pair_brackets(Token *token, const char *text, SqlError *error) {
    Token *open = NULL;
    for (; token->code != TOKEN_END; token++) {
        if (token_opens(token)) {
            token->partner = open;
            open = token;
        } else if (TOKEN_IS(token, ')', ']')) {
            if (!open || (open->code == '(') != (token->code == ')'))
                return sql_fail(error, token->text - text, "unexpected \"%c\"", token->code);
            token->partner = open;
            open = open->partner;
            token->partner->partner = token;
        }
    }
    return !open || sql_fail(error, open->text - text, "this \"%c\" is never closed", open->code);
}

static const char *why_broken(const Token *token) {
    if ((unsigned char)*token->text < ' ') return "unexpected control character";
    return *token->text == '/' ? "this comment is never closed" : "this quote is never closed";
}

Token *tokens_read(const char *text, Language language, Arena *arena, SqlError *error) {
    const char *end = text + strnlen(text, SQL_MAX_BYTES + 1);
    if (end - text > SQL_MAX_BYTES) {
        sql_fail(error, 0, "the statement is longer than %d bytes", SQL_MAX_BYTES);
        return NULL;
    }
    VECTOR(Token) tokens = {0};
    LIST_PUSH(arena, &tokens, (Token){.text = text});
    bool finished = false;
    for (Token token = token_read(text, end, language); token.code != TOKEN_END;
         token = token_read(token_end(&token), end, language)) {
        if (token.code == ';') {
            finished = true;
        } else if (finished || token.code == TOKEN_BROKEN) {
            sql_fail(error, token.text - text, "%s",
                     finished ? "expected one statement, and found a second" : why_broken(&token));
            return NULL;
        } else {
            LIST_PUSH(arena, &tokens, token);
        }
    }
    Token padding = {.text = token_end(&VECTOR_LAST(&tokens))};
    for (int i = 0; i <= LOOKAHEAD; i++) LIST_PUSH(arena, &tokens, padding);
    return pair_brackets(tokens.items + 1, text, error) ? tokens.items + 1 : NULL;
}

bool word_is_among(const char *word, size_t length, const char *words) {
    while (*words) {
        const char *end = strchrnul(words, ' ');
        if ((size_t)(end - words) == length && strncasecmp(words, word, length) == 0) return true;
        words = *end ? end + 1 : end;
    }
    return false;
}

bool token_spells(const Token *token, const char *words) {
    return token_is_word(token) && word_is_among(token->text, token->length, words);
}

/* Reads one of ClickHouse's escapes from its backslash, which stays if it escapes nothing. */
static char read_escape(const char **cursor) {
    static const char letters[] = "abefnrtv0\\'\"`/=", meanings[] = "\a\b\033\f\n\r\t\v\0\\'\"`/=";
    const char *at = *cursor, *letter = strchr(letters, at[1]);
    if (at[1] == 'x' && isxdigit((unsigned char)at[2]) && isxdigit((unsigned char)at[3])) {
        *cursor += 3;
        return (char)strtol((char[]){at[2], at[3], 0}, NULL, 16);
    }
    if (!letter) return '\\';
    *cursor += 1;
    return meanings[letter - letters];
}

const char *token_value(const Token *token, Language language, Arena *arena) {
    bool clickhouse = language == LANGUAGE_CLICKHOUSE;
    char *value = arena_copy(arena, token->text, token->length), *out = value;
    if (token_is_word(token)) {
        for (; !clickhouse && *out; out++) *out = (char)tolower((unsigned char)*out);
        return value;
    }
    for (const char *at = token->text + 1; at < token_end(token) - 1; at++) {
        if (*at == *token->text) at++;
        *out = *at;
        if (clickhouse && *at == '\\') *out = read_escape(&at);
        if (!*out++) return NULL;
    }
    *out = 0;
    return value;
}

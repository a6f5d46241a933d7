#include "frontend/sql/text/script.h"

typedef struct {
    Token token;
    const char *end;
    Language language;
} Reader;

static void advance(Reader *reader) {
    reader->token = token_read(token_end(&reader->token), reader->end, reader->language);
}

static bool accept(Reader *reader, const char *words) {
    if (!token_spells(&reader->token, words)) return false;
    advance(reader);
    return true;
}

const char *qualified_name(const char *schema, const char *name, Arena *arena) {
    if (!*schema || strcmp(schema, "public") == 0) return name;
    return arena_format(arena, "%s.%s", schema, name);
}

/* Of at most three parts; NULL if there is none. */
static const char *read_name(Reader *reader, Arena *arena) {
    const char *name = "";
    for (int parts = 0; parts < 3 && token_is_name(&reader->token); parts++) {
        const char *part = token_value(&reader->token, reader->language, arena);
        if (!part) break;
        name = qualified_name(name, part, arena);
        advance(reader);
        if (reader->token.code != '.') return name;
        advance(reader);
    }
    return NULL;
}

/* Whether AS and a query follow, with no columns declared: `(a, b)` only names the query's. */
static bool is_filled_by_query(Reader reader) {
    bool may_declare = reader.token.code == '(', follows_name = false;
    int depth = 0;
    for (; !TOKEN_IS(&reader.token, TOKEN_END, TOKEN_BROKEN); advance(&reader)) {
        const Token *token = &reader.token;
        if (!depth && token->code == WORD_AS) break;
        if (may_declare && follows_name && token_is_name(token)) return false;
        follows_name = token_is_name(token);
        depth += (token->code == '(') - (token->code == ')');
        may_declare &= depth > 0;
    }
    return accept(&reader, "as") &&
           TOKEN_IS(&reader.token, WORD_SELECT, WORD_WITH, WORD_VALUES, '(');
}

StatementHead statement_head(const char *text, const char *end, Language language, Arena *arena) {
    Reader reader = {token_read(text, end, language), end, language};
    StatementHead head = {.kind = STATEMENT_OTHER};
    bool creates = accept(&reader, "create");
    if (!creates && !accept(&reader, "drop")) {
        if (!token_spells(&reader.token,
                          "abort alter analyse analyze attach begin call checkpoint close cluster "
                          "comment commit copy deallocate declare delete desc describe detach "
                          "discard do end exchange execute explain grant insert kill listen lock "
                          "merge notify optimize prepare refresh reindex release rename reset "
                          "revoke rollback savepoint set show start system truncate update use "
                          "vacuum"))
            head.kind = STATEMENT_QUERY;
        return head;
    }
    do head.is_temporary |= token_spells(&reader.token, "temp temporary");
    while (accept(&reader, "or replace global local temp temporary unlogged external foreign "
                           "materialized"));
    bool view = accept(&reader, "view");
    if (!view && !accept(&reader, "table")) return head;
    head.is_table = !view;
    if (accept(&reader, "if")) {
        accept(&reader, "not");
        accept(&reader, "exists");
    }
    head.name = read_name(&reader, arena);
    if (accept(&reader, "on") && accept(&reader, "cluster")) advance(&reader);
    head.rest = reader.token.text;
    if (view && !head.name)
        head.kind = STATEMENT_QUERY;
    else if (!creates)
        head.kind = head.name ? STATEMENT_DROP_VIEW : STATEMENT_OTHER;
    else if (view || (head.name && is_filled_by_query(reader)))
        head.kind = STATEMENT_CREATE_VIEW;
    else if (!head.name ||
             !token_is_word(&reader.token)) /* a copy or a partition lists no columns */
        head.kind = STATEMENT_CREATE_TABLE;
    return head;
}

static const char *line_ending_semicolon(const Token *token) {
    for (size_t i = 0; i + 1 < token->length; i++)
        if (token->text[i] == ';' && (token->text[i + 1] == '\n' || token->text[i + 1] == '\r'))
            return token->text + i;
    return NULL;
}

/* Leaves the reader on the semicolon, and returns where the token before it ends. A lost quote
 * turns the rest of the script inside out. That shows as a word that touches a closing quote, or
 * as a quote left open, and the statement then ends at the first line that the quotes swallowed. */
static const char *read_statement(Reader *reader) {
    const char *swallowed = NULL;
    Token last = reader->token;
    for (; !TOKEN_IS(&reader->token, ';', TOKEN_END); advance(reader)) {
        const Token *token = &reader->token;
        bool touches = TOKEN_IS(&last, TOKEN_STRING, TOKEN_QUOTED) &&
                       token_end(&last) == token->text &&
                       (token_is_word(token) || token->code == TOKEN_NUMBER);
        if (swallowed && (touches || token->code == TOKEN_BROKEN)) {
            reader->token = (Token){.text = swallowed, .length = 1, .code = ';'};
            return swallowed;
        }
        if (!swallowed) swallowed = line_ending_semicolon(token);
        last = *token;
    }
    return token_end(&last);
}

bool sql_next_dropped_name(const char *script, Language language, Arena *arena,
                           SqlStatement *statement) {
    TRY(statement->further_names);
    const char *end = script + statement->offset + statement->length;
    Reader reader = {token_read(statement->further_names, end, language), end, language};
    TRY(reader.token.code == ',');
    advance(&reader);
    statement->view_name = read_name(&reader, arena);
    statement->further_names = reader.token.text;
    return statement->view_name != NULL;
}

bool sql_next_statement(const char *script, size_t length, Language language, size_t *offset,
                        Arena *arena, SqlStatement *statement) {
    Reader reader = {{.text = script + *offset}, script + length, language};
    do advance(&reader);
    while (reader.token.code == ';');
    *offset = length;
    if (reader.token.code == TOKEN_END) return false;

    const char *start = reader.token.text, *end = read_statement(&reader);
    StatementHead head = statement_head(start, end, language, arena);
    bool about_view = head.kind == STATEMENT_CREATE_VIEW || head.kind == STATEMENT_DROP_VIEW;
    *statement = (SqlStatement){.offset = (size_t)(start - script),
                                .length = (size_t)(end - start),
                                .kind = head.kind,
                                .view_name = about_view ? head.name : NULL,
                                .is_temporary = head.is_temporary};
    if (head.kind == STATEMENT_DROP_VIEW) statement->further_names = head.rest;
    *offset = (size_t)(token_end(&reader.token) - script);
    return true;
}

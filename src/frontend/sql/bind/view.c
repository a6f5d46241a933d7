#include "frontend/sql/bind/binder.h"
#include "frontend/sql/text/script.h"

static const View *find_view(Binder *binder, const char *name) {
    const View *view = binder->table ? binder->table->older : binder->query->views;
    while (view && strcmp(view->name, name) != 0) view = view->older;
    return view && view->statement ? view : NULL;
}

/* The names in `CREATE VIEW v (a, b)`. ClickHouse puts a type after each. */
static void name_columns(Binder *binder, Token *open, Result *result) {
    Draft *draft = binder->draft;
    require_schemas(binder, result, 0, "a list of column names");
    uint32_t count = 0;
    for (Token *token = open + 1; token < open->partner; token = token_skip(token)) {
        if (!TOKEN_IS(token - 1, '(', ',') || !token_is_name(token)) continue;
        const char *name = token_value(token, binder->query->language, &draft->arena);
        if (!name || count == result->outputs.count)
            draft_refuse(draft, 0, "there are more names than columns");
        result->outputs.items[count++].name = name;
    }
}

/* A materialized view WITH NO DATA is refreshed later, but such a table is filled from elsewhere.
 */
static void cut_data_clause(Token *token, bool is_table) {
    for (; token->code != TOKEN_END; token = token_skip(token)) {
        if (token->code != WORD_WITH) continue;
        const Token *data = token + 1 + (!is_table && token_spells(token + 1, "no"));
        if (token_spells(data, "data") && data[1].code == TOKEN_END) token->code = TOKEN_END;
    }
}

static Result bind_view(Binder *binder, const View *view) {
    const char *text = view->statement;
    Draft *draft = binder->draft;
    Token *token = read_tokens(binder, text);
    StatementHead head =
        statement_head(text, text + strlen(text), binder->query->language, &draft->arena);
    if (head.kind != STATEMENT_CREATE_VIEW) draft_refuse(draft, 0, "expected CREATE VIEW");
    /* A table holds its rows, so what is dropped or made later does not change it. */
    if (head.is_table && view->is_in_order) binder->table = view;
    while (token->code != TOKEN_END && token->text < head.rest) token++;
    Token *names = token;
    while (!TOKEN_IS(token, WORD_AS, TOKEN_END)) token = token_skip(token);
    if (token->code == TOKEN_END) draft_refuse(draft, 0, "expected AS and a query");
    cut_data_clause(token, head.is_table);
    /* The query's first token must follow nothing. */
    token->code = TOKEN_END;
    Result result = bind_select(binder, parse_select(binder, text, token + 1), NULL);
    if (names->code == '(') name_columns(binder, names, &result);
    return result;
}

Result read_view(Binder *binder, const char *name, int location) {
    Draft *draft = binder->draft;
    const View *view = find_view(binder, name);
    if (!view) return (Result){0};
    uint32_t next = binder->views.count;
    uint32_t index =
        map_intern(&draft->names,
                   hash_combine(name_key(KEY_VIEW, 0, name), HASH_WORDS((uintptr_t)view)), next);
    if (index < next) {
        if (!binder->views.items[index].relation)
            REFUSE(binder, location, "the view \"%s\" reads itself", name);
        return binder->views.items[index];
    }
    PUSH(draft, &binder->views, (Result){0});

    const Rewritten *text = binder->text;
    const char *outer_view = draft->view;
    if (!outer_view) draft->view_offset = original_offset(binder, location);
    draft->view = view->name;
    const View *outer_table = binder->table;
    Result result = bind_view(binder, view);
    binder->table = outer_table;
    draft->view = outer_view;
    binder->text = text;
    return binder->views.items[index] = result;
}

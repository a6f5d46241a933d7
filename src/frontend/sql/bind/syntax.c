#include "frontend/sql/bind/binder.h"

Token *read_tokens(Binder *binder, const char *text) {
    Draft *draft = binder->draft;
    SqlError error;
    Token *tokens = tokens_read(text, binder->query->language, &draft->arena, &error);
    if (!tokens) draft_refuse(draft, error.offset, "%s", error.message);
    draft->bytes += strlen(text);
    return tokens;
}

static _Noreturn void refuse_syntax(Binder *binder, const char *message, int location) {
    static const char general[] = "syntax error";
    if (strncmp(message, general, strlen(general)) != 0) REFUSE(binder, location, "%s", message);
    /* PostgreSQL's message would quote the rewritten text. */
    const Token *token = rewritten_token(binder->text, (size_t)location);
    if (token->code == TOKEN_END) REFUSE(binder, location, "syntax error at the end of the query");
    REFUSE(binder, location, "syntax error at \"%.*s\"", (int)MIN(token->length, 64), token->text);
}

const Select *parse_select(Binder *binder, const char *text, Token *tokens) {
    Arena *arena = &binder->draft->arena;
    Rewritten *rewritten = ARENA_NEW(arena, Rewritten, 1);
    SqlError error;
    if (!sql_rewrite(text, tokens, binder->query->language, arena, rewritten, &error))
        draft_refuse(binder->draft, error.offset, "%s", error.message);
    binder->text = rewritten;
    if (!TOKEN_IS(tokens, WORD_SELECT, WORD_WITH, WORD_VALUES, '(') &&
        !token_spells(tokens, "table"))
        REFUSE(binder, 0, "expected a query: SELECT, WITH or VALUES");

    Parse parse = parser_run(rewritten->text, rewritten->count, arena);
    const PgQuery__ParseResult *tree = parse.tree;
    if (!tree) refuse_syntax(binder, parse.message, parse.offset);
    if (tree->n_stmts != 1 || !SYNTAX_IS(tree->stmts[0]->stmt, SELECT_STMT))
        REFUSE(binder, 0, "only queries can be planned, and this statement changes data");
    return tree->stmts[0]->stmt->select_stmt;
}

int syntax_location(const Syntax *syntax) {
    if (!syntax || SYNTAX_IS(syntax, _NOT_SET)) return -1;
    /* Every alternative of a node is a message, and most have this field. */
    const ProtobufCMessage *message = &syntax->list->base;
    int32_t location = -1;
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (strcmp(field->name, "location") == 0)
            memcpy(&location, (const char *)message + field->offset, sizeof location);
    }
    return location;
}

size_t original_offset(const Binder *binder, int location) {
    const Token *token = rewritten_token(binder->text, (size_t)MAX(location, 0));
    return (size_t)(token->text - binder->text->original);
}

const PgQuery__FuncCall *marked_call(const Syntax *syntax, const char *mark) {
    if (!SYNTAX_IS(syntax, FUNC_CALL)) return NULL;
    const PgQuery__FuncCall *call = syntax->func_call;
    return strcmp(last_name(call->funcname, call->n_funcname), mark) == 0 ? call : NULL;
}

const char *joined_name(Binder *binder, Syntax *const *names, size_t count) {
    if (count == 1) return last_name(names, 1);
    Text text = {0};
    for (size_t i = 1; i <= count; i++)
        text_format(&text, "%s%s", i > 1 ? "." : "", last_name(names, i));
    const char *name = arena_string(&binder->draft->arena, text_string(&text));
    text_free(&text);
    return name;
}

void binder_enter(Binder *binder) {
    draft_spend(binder->draft, 1);
    if (++binder->depth > SQL_MAX_DEPTH + 10) draft_refuse_depth(binder->draft);
}

Result bind_statement(Draft *draft, const Query *query, const Catalog *catalog) {
    Binder binder = {.draft = draft, .query = query, .catalog = catalog};
    const Select *select = parse_select(&binder, query->text, read_tokens(&binder, query->text));
    return bind_select(&binder, select, NULL);
}

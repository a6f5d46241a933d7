#include "tests/sql/lowering.h"

bool has_sql(void) { return !test_skips(sql_unavailable()); }

void session_open(Session *session, Language language) {
    *session = (Session){.language = LANGUAGE_POSTGRES};
    ir_init(&session->ir);
    session_run(session,
                "CREATE TABLE http (ts timestamp NOT NULL, region text NOT NULL,"
                "  service text NOT NULL, latency float8 NOT NULL, user_id bigint, bytes int);"
                "CREATE TABLE users (id bigint PRIMARY KEY, name text, region text)");
    session->language = language;
}

void session_close(Session *session) {
    ir_free(&session->ir);
    arena_free(&session->arena);
    catalog_free(&session->catalog);
}

Node *session_run(Session *session, const char *script) {
    Arena *arena = &session->arena;
    Node *root = NULL;
    size_t offset = 0, length = strlen(script);
    SqlStatement statement;
    while (sql_next_statement(script, length, session->language, &offset, arena, &statement)) {
        const char *text = arena_copy(arena, script + statement.offset, statement.length);
        Table table;
        if (statement.kind == STATEMENT_CREATE_TABLE) {
            if (EXPECT(sql_read_table(text, session->language, arena, &table, &session->error)))
                catalog_add(&session->catalog, table);
        } else if (statement.view_name) {
            View *view = ARENA_NEW(arena, View, 1);
            *view =
                (View){statement.view_name, statement.kind == STATEMENT_CREATE_VIEW ? text : NULL,
                       session->views, true};
            session->views = view;
        } else if (statement.kind == STATEMENT_QUERY) {
            /* Each query has an id of its own. */
            Query query = {.id = arena_format(arena, "q%u", session->query_count++),
                           .text = text,
                           .language = session->language,
                           .views = session->views};
            session->query = text;
            root = sql_lower(&session->ir, arena, &query, &session->catalog, &session->error);
        }
    }
    return root;
}

static void print_tree(const Ir *ir, const Node *node, int depth, Text *text) {
    const Operation *operation = operation_of(ir, node->operation);
    text_format(text, "%s%*s", depth ? "\n" : "", depth, "");
    sql_print_operation(ir, operation, text);
    if (operation->flags & FLAG_CORRELATED) text_add(text, " [correlated]");
    for (uint32_t i = 0; i < node->input_count; i++)
        print_tree(ir, node->inputs[i], depth + 1, text);
}

const char *lower_as(Language language, const char *script) {
    Session session;
    session_open(&session, language);
    Text text = {0};
    const Node *root = session_run(&session, script);
    if (root)
        print_tree(&session.ir, root, 0, &text);
    else
        text_format(&text, "%s, at: %.16s", session.error.message,
                    session.query + session.error.offset);
    const char *outcome = test_format("%s", text_string(&text));
    text_free(&text);
    session_close(&session);
    return outcome;
}

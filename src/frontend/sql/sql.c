#include "frontend/sql/sql.h"

#ifdef SKETCHPLAN_SQL

#include "frontend/sql/bind/bind.h"
#include "frontend/sql/emit/emit.h"

/* Apart from the draft's owner, whose variables a jump would leave undefined. */
static Node *lower(Draft *draft, Ir *ir, Arena *arena, const Query *query, const Catalog *catalog) {
    if (setjmp(draft->refusal)) return NULL;
    return emit_result(draft, bind_statement(draft, query, catalog), ir, arena);
}

Node *sql_lower(Ir *ir, Arena *arena, const Query *query, const Catalog *catalog, SqlError *error) {
    Draft *draft = ALLOCATE(Draft, 1);
    draft_open(draft, query->language, error);
    Node *root = lower(draft, ir, arena, query, catalog);
    draft_close(draft);
    free(draft);
    return root;
}

#else

#include "frontend/sql/text/token.h"

const char *sql_unavailable(void) {
    return "this build cannot read SQL: build with libpg_query and -DSKETCHPLAN_SQL=ON";
}

Node *sql_lower(Ir *ir, Arena *arena, const Query *query, const Catalog *catalog, SqlError *error) {
    (void)ir, (void)arena, (void)query, (void)catalog;
    sql_fail(error, 0, "%s", sql_unavailable());
    return NULL;
}

#endif

/* SQL text to IR, and back. A build without libpg_query refuses all SQL, saying so. */
#pragma once

#include "ir/ir.h"
#include "workload/workload.h"

enum {
    SQL_MAX_BYTES = 1 << 20, /* of one statement */
    SQL_MAX_DEPTH = 1000,    /* of the tree of operators, and of any term */
};

typedef struct {
    size_t offset; /* in bytes, into the text given */
    char message[256];
} SqlError;

/* NULL, or why this build cannot read SQL. */
const char *sql_unavailable(void);

/* Parses, resolves names and lowers. NULL on error. The nodes live in `arena`, and a CTE or view
 * that is read twice is one shared node. */
Node *sql_lower(Ir *ir, Arena *arena, const Query *query, const Catalog *catalog, SqlError *error);

typedef enum {
    STATEMENT_QUERY, /* also whatever cannot be told, so that lowering it says what is wrong */
    STATEMENT_CREATE_TABLE,
    STATEMENT_CREATE_VIEW, /* also CREATE TABLE ... AS SELECT */
    STATEMENT_DROP_VIEW,   /* also DROP TABLE */
    STATEMENT_OTHER,       /* SET, INSERT, CREATE INDEX, ...: nothing to plan */
} StatementKind;

typedef struct {
    size_t offset, length; /* without the comments around it and the semicolon */
    StatementKind kind;
    const char *view_name;     /* for the two kinds about views */
    const char *further_names; /* in a DROP, the text behind that name */
    bool is_temporary;
} SqlStatement;

/* Finds the next statement from `*offset` on, and moves that past it. False at the end. A broken
 * statement does not disturb the ones after it. */
bool sql_next_statement(const char *script, size_t length, Language language, size_t *offset,
                        Arena *arena, SqlStatement *statement);

/* Moves `view_name` on to the next name of `DROP VIEW a, b`. False if there is none. */
bool sql_next_dropped_name(const char *script, Language language, Arena *arena,
                           SqlStatement *statement);

/* Reads a CREATE TABLE. Its only timestamp column, if it has just one, is its time column. */
bool sql_read_table(const char *statement, Language language, Arena *arena, Table *table,
                    SqlError *error);

/* One operator on its own, as a clause over $1, $2, ...: `$1 WHERE city = 'NYC'`. */
void sql_print_operation(const Ir *ir, const Operation *operation, Text *text);
void sql_print_term(const Ir *ir, TermId term, Text *text);

/* How a term spells one of the IR's own functions. */
const char *sql_function_name(Function function);

/* The ways back, for a plan's text. The caller sets the operation's `kind`, and afterwards what a
 * plan holds in fields of its own: times, the family, and the function of states and readouts. */
bool sql_read_operation(Ir *ir, const char *expression, Operation *operation, SqlError *error);
bool sql_read_term(Ir *ir, const char *printed, TermId *term, SqlError *error);

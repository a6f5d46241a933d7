/* Lowers SQL and gives the outcome as text, which lasts until the test ends.
 *
 * A script's last statement is the query. These tables, and any that it creates, have schemas:
 *   http (ts, region, service, latency: all NOT NULL; user_id, bytes)
 *   users (id NOT NULL, name, region) */
#pragma once

#include "frontend/sql/sql.h"
#include "tests/support/test.h"

typedef struct {
    Ir ir;
    Arena arena;
    Catalog catalog;
    const View *views;
    Language language;
    const char *query; /* the last one met */
    uint32_t query_count;
    SqlError error;
} Session;

void session_open(Session *session, Language language);
void session_close(Session *session);

/* The root of the script's last query, or NULL. */
Node *session_run(Session *session, const char *script);

/* One operator a line, each indented under its reader; or `MESSAGE, at: REST OF THE QUERY`. */
const char *lower_as(Language language, const char *script);

/* False, after printing "skipped", in a build without SQL. */
bool has_sql(void);

#define SQL_TEST(name)                                                                             \
    static void with_sql_##name(void);                                                             \
    TEST(name) {                                                                                   \
        if (has_sql()) with_sql_##name();                                                          \
    }                                                                                              \
    static void with_sql_##name(void)

#define POSTGRES(script) lower_as(LANGUAGE_POSTGRES, (script))
#define CLICKHOUSE(script) lower_as(LANGUAGE_CLICKHOUSE, (script))

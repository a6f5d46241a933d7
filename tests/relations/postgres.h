/* A throwaway PostgreSQL server, which listens only on a socket in a temporary folder. It starts at
 * the first script, and stops when the tests end. */
#pragma once

#include <stdbool.h>

/* False, after printing "skipped", where PostgreSQL is not installed. */
bool has_postgres(void);

#define POSTGRES_NULL "<null>"
#define POSTGRES_SEPARATOR "\x1f"

/* What psql prints, errors included, with a line for each row. It lasts until the test ends. */
const char *postgres_run(const char *script);

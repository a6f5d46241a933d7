/* From a query's text to its draft. This folder is the only one that needs libpg_query. */
#pragma once

#include "frontend/sql/draft.h"

Result bind_statement(Draft *draft, const Query *query, const Catalog *catalog);

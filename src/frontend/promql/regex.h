/* Regular expressions, in the RE2 syntax that Prometheus has from Go. */
#pragma once

#include "frontend/promql/lexer.h"

/* Refuses an invalid pattern, at `place`. `matches_empty` may be NULL, which saves a match. */
void promql_check_matcher(Parser *parser, const char *place, Symbol pattern, bool *matches_empty);

/* The same for label_replace, except that a group may be left open: Prometheus finds that only on
 * evaluation, and its test suite has such a query among those that must parse. */
void promql_check_replace_pattern(Parser *parser, const char *place, Symbol pattern);

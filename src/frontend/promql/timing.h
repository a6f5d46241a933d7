/* What may follow an operand: ranges, subqueries, `offset` and `@`, with their durations. */
#pragma once

#include "frontend/promql/lower.h"

/* `operand` is a whole expression, or a selector's bare scan, which gets its range here. */
Expression *promql_parse_timing(Parser *parser, Expression *operand, bool is_scan);

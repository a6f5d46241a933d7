/* PromQL text to IR, and back. */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "ir/ir.h"

enum {
    PROMQL_MAX_BYTES = 1 << 20,
    PROMQL_MAX_DEPTH = 2000, /* of the tree, so also the length of a chain `a or b or ...` */
};

typedef struct {
    int64_t step_ms, span_ms; /* what step() and range() stand for: 0 in an instant query */
    int64_t subquery_step_ms; /* for a subquery that names none; 0 if unknown */
} PromqlRequest;

typedef struct {
    size_t offset; /* in bytes, into the query's text */
    char message[256];
} PromqlError;

/* Parses, checks types and lowers. Returns NULL, with the error, for a query that Prometheus would
 * refuse or that needs one of its feature flags. The nodes live in `arena`. */
Node *promql_lower(Ir *ir, Arena *arena, const char *text, PromqlRequest request,
                   PromqlError *error);

/* Arithmetic and comparisons on numbers. */
double promql_compute(Function function, double left, double right);

/* Prints a tree that promql_lower could have made, so that lowering the text gives it again. A
 * NULL input is printed as $1, $2 or $3, which shows one operator on its own. */
void promql_print(const Ir *ir, const Node *node, Text *text);

/* One term: a number, a quoted string, a label name or a label test such as job="api". */
void promql_print_term(const Ir *ir, TermId term, Text *text);

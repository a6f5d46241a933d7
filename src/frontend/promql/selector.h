/* Metric names and label tests. */
#pragma once

#include "frontend/promql/lower.h"
#include "ir/properties.h"

/* Parses the `{...}`, if any, after the metric's `name`, which may be NULL. Gives the bare scan. */
Expression *promql_parse_selector(Parser *parser, const Token *name);

/* The set of those tests whose labels absent() puts on its result. */
TermId promql_absent_labels(Parser *parser, TermList tests);

/* Whether it is label="value", with a value that is not empty. */
static inline bool test_gives_value(const Ir *ir, TermId test) {
    return test_is_equality(ir, test) && symbol_length(&ir->symbols, test_value(ir, test));
}

static inline bool test_is_on_name(const Ir *ir, TermId test) {
    Symbol label = term_of(ir, test_label(ir, test))->symbol;
    return symbol_length(&ir->symbols, label) == strlen(METRIC_NAME_LABEL) &&
           strcmp(symbol_text(&ir->symbols, label), METRIC_NAME_LABEL) == 0;
}

/* Prometheus sets a label of absent() at its first equality and deletes it at any later test, even
 * a repeat. So a label survives if its `last` test is the only one of its `equalities`. */
static inline bool test_names_absent(const Ir *ir, TermId last, uint32_t equalities) {
    return equalities == 1 && test_gives_value(ir, last) && !test_is_on_name(ir, last);
}

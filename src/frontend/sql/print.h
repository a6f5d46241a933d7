/* What printing operators needs from printing terms. */
#pragma once

#include "frontend/sql/sql.h"

/* The children of a list or call, with commas between. */
void sql_print_terms(const Ir *ir, TermId terms, Text *text);
void sql_print_conjuncts(const Ir *ir, TermId terms, Text *text);
void sql_print_name(const Ir *ir, Symbol name, Text *text);

/* A known aggregate. EMPTY_LIST stands for a missing value or parameter. */
void sql_print_measure(const Ir *ir, Function function, TermId value, TermId parameter, Text *text);

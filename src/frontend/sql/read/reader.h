/* Reads back what print_term.c and print_operation.c write, which is not quite SQL: `$1.value`,
 * `#1` and `outer(x)` have no other reader. After a fault every step fails, and reads nothing. */
#pragma once

#include "frontend/sql/sql.h"

typedef struct {
    Ir *ir;
    const char *text, *at;
    VECTOR(TermId) pending; /* the items of the lists that are being read */
    uint32_t depth;
    SqlError *error;
    bool failed;
} PrintedText;

/* Notes the first fault. Returns EMPTY_LIST. */
TermId printed_expected(PrintedText *text, const char *what);

/* Steps over the words, if they are next. */
bool printed_take(PrintedText *text, const char *words);
void printed_need(PrintedText *text, const char *words);

Symbol printed_name(PrintedText *text);
TermId printed_term(PrintedText *text);

/* One term or more, with commas between, as a list. */
TermId printed_terms(PrintedText *text);

/* The same in brackets, where there may be none. */
TermId printed_list(PrintedText *text);

/* Makes a list of the pending terms from `first` on, and drops them. */
TermId printed_close_list(PrintedText *text, uint32_t first);

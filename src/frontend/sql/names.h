/* The names of the named calls that stand for SQL's own syntax. Other named calls are functions
 * and operators as written. */
#pragma once

#include "ir/ir.h"

#define SQL_NUMBER "NUMBER"     /* (digits that a double cannot hold) */
#define SQL_INTERVAL "INTERVAL" /* (text) */
#define SQL_CAST "CAST"         /* (value, type's name) */
#define SQL_CASE "CASE"         /* (when, then, ..., else) */
#define SQL_CASE_OF "CASE OF"   /* (subject, when, then, ..., else) */
#define SQL_ARRAY "ARRAY"
#define SQL_ROW "ROW"
#define SQL_ELEMENT "[]"        /* (array, index), or (array, lower, upper) */
#define SQL_FIELD "."           /* (row, name) */
#define SQL_OPEN_BOUND "OPEN"   /* what a slice leaves out */
#define SQL_COLLATE "COLLATE"   /* (value, collation's name) */
#define SQL_NAMED_ARGUMENT "=>" /* (value, parameter's name) */
#define SQL_NOT "NOT"
#define SQL_TRUE "TRUE"
#define SQL_IS_TRUE "IS TRUE"
#define SQL_IS_NOT_FALSE "IS NOT FALSE"
#define SQL_COALESCE "coalesce"
#define SQL_GROUPING "GROUPING"
#define SQL_DESCENDING_NULLS_FIRST "DESC NULLS FIRST"
#define SQL_DESCENDING_NULLS_LAST "DESC NULLS LAST"

#define SQL_WITH_FILL "WITH FILL" /* (sort item, words and their values): that sort adds rows */

/* These follow the arguments of a call, in this order. */
#define SQL_PARAMETERS "PARAMETERS"
#define SQL_DISTINCT "DISTINCT"
#define SQL_ORDER_BY "ORDER BY"
#define SQL_WITHIN_GROUP "WITHIN GROUP"
#define SQL_FILTER "FILTER"
#define SQL_OVER "OVER"             /* (PARTITION BY, ORDER BY, the words of the frame) */
#define SQL_AS_OF "AS OF"           /* (now()), on a call that reads the clock by itself */
#define SQL_OCCURRENCE "OCCURRENCE" /* (query and position), on a volatile call */

#define SQL_PARTITION_BY "PARTITION BY"

/* The column that stands for all the columns of a table without a schema. */
#define SQL_STAR "*"

static inline bool function_is_named(Function function) {
    return function >= FUNCTION_NAMED_TOTAL && function <= FUNCTION_NAMED_VOLATILE;
}

static inline bool term_is_named(const Ir *ir, TermId term, const char *name) {
    return function_is_named(term_of(ir, term)->function) && strcmp(term_text(ir, term), name) == 0;
}

/* For SQL's own syntax, which a function of the same name in quotes is not. */
static inline bool term_is_total(const Ir *ir, TermId term, const char *name) {
    return term_of(ir, term)->function == FUNCTION_NAMED_TOTAL && term_is_named(ir, term, name);
}

/* The comparison that says the same of swapped operands. */
static inline Function comparison_mirrored(Function comparison) {
    switch (comparison) {
    case FUNCTION_LESS: return FUNCTION_GREATER;
    case FUNCTION_GREATER: return FUNCTION_LESS;
    case FUNCTION_LESS_OR_EQUAL: return FUNCTION_GREATER_OR_EQUAL;
    case FUNCTION_GREATER_OR_EQUAL: return FUNCTION_LESS_OR_EQUAL;
    default: return comparison;
    }
}

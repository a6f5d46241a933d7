/* PromQL's keywords, operators and functions, for the parser and the printer alike. */
#pragma once

#include "ir/function.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
    KEYWORD_NONE,
    KEYWORD_AGGREGATOR,
    KEYWORD_OPERATOR,
    KEYWORD_BY,
    KEYWORD_WITHOUT,
    KEYWORD_BOOL,
    KEYWORD_ON,
    KEYWORD_IGNORING,
    KEYWORD_GROUP_LEFT,
    KEYWORD_GROUP_RIGHT,
    KEYWORD_FILL,
    KEYWORD_OFFSET,
    KEYWORD_RANGE_MODE,
    KEYWORD_START,
    KEYWORD_END,
    KEYWORD_STEP,
    KEYWORD_RANGE,
    KEYWORD_MIN_OF,
    KEYWORD_MAX_OF,
    KEYWORD_INF,
    KEYWORD_NAN,
} KeywordKind;

typedef struct {
    const char *name;
    KeywordKind kind;
    Function function; /* of an operator or an aggregator; none if it is experimental */
    bool is_no_metric; /* it cannot name a metric without quotes */
    bool is_no_label;  /* nor a label in a list */
} Keyword;

/* In any letter case. Any other word gives a row of KEYWORD_NONE. */
const Keyword *promql_keyword(const char *word, size_t length);

/* The letters that spell a signature's parameters. */
typedef enum { TYPE_SCALAR = 's', TYPE_VECTOR = 'v', TYPE_RANGE = 'r', TYPE_STRING = 't' } Type;

typedef enum { LAST_REQUIRED, LAST_OPTIONAL, LAST_REPEATS /* any number of times, or none */ } Last;

typedef struct {
    const char *name;
    const char *parameters; /* NULL if the function is experimental */
    Function function;      /* none for pi, which is a number */
    Last last;
} Signature;

/* NULL for an unknown name. Unlike keywords, functions are in lower case only. */
const Signature *promql_signature(const char *name, size_t length);

typedef enum {
    PRECEDENCE_NONE,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_COMPARISON,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_SIGN,
    PRECEDENCE_POWER,
    PRECEDENCE_ATOM,
} Precedence;

/* PRECEDENCE_NONE for anything but a binary operator. */
Precedence promql_precedence(Function function);

/* The weakest operator that a right operand can hold bare. Only ^ groups to the right. */
static inline Precedence right_operand_precedence(Precedence precedence) {
    return precedence == PRECEDENCE_POWER ? precedence : precedence + 1;
}

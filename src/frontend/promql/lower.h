/* Type checks and lowering. The parser calls these as it goes, so there is no syntax tree. */
#pragma once

#include "frontend/promql/lexer.h"

typedef struct {
    TermId *items;
    uint32_t count, capacity;
} TermList;

typedef struct Expression {
    Type type;
    const char *start; /* in the query's text */
    Node *node;        /* NULL for a literal */
    uint32_t depth;    /* of `node` */
    double number;
    Symbol string;
    /* Two functions treat a selector apart from other vectors, and +x is not a selector. */
    enum { FORM_OTHER, FORM_SELECTOR, FORM_SIGNED_SELECTOR } form;
    TermList tests;          /* of a selector, in the order written */
    struct Expression *next; /* the next operand or argument */
} Expression;

/* A binary operator with its modifiers, as the join that it is between two vectors. */
typedef struct {
    Operation join;
    const char *place;
} BinaryOperator;

void promql_push_term(Parser *parser, TermList *list, TermId term);
const char *promql_type_name(Type type);

Expression *promql_literal(Parser *parser, const Token *token);

/* `operation` over one input, or over none if that is NULL. */
Expression *promql_wrap(Parser *parser, const char *start, Type type, Operation operation,
                        const Expression *input);

Expression *promql_lower_sign(Parser *parser, const char *start, double sign, Expression *operand);
Expression *promql_lower_binary(Parser *parser, const BinaryOperator *binary, Expression *left,
                                Expression *right);
/* `aggregate` has the function, the grouping and the keys. */
Expression *promql_lower_aggregation(Parser *parser, const char *start, Operation aggregate,
                                     Expression *arguments);
Expression *promql_lower_call(Parser *parser, const char *start, const Signature *signature,
                              Expression *arguments);
Node *promql_lower_query(Parser *parser, Expression *query);

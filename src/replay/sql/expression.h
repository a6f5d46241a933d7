/* Terms, bound to the columns of a step's input. */
#pragma once

#include "replay/sql/scalar.h"
#include "replay/sql/store.h"

typedef enum {
    EXPRESSION_LITERAL,
    EXPRESSION_COLUMN,
    EXPRESSION_CALL,
    EXPRESSION_AND,
    EXPRESSION_OR,
    EXPRESSION_ANY, /* `scalar` of the first operand and some item of the second */
    EXPRESSION_ALL,
    EXPRESSION_OUTER, /* `term`, in the `position`th nearest enclosing row that has its columns */
} ExpressionKind;

typedef struct Expression Expression;

typedef struct {
    Expression **items;
    uint32_t count;
} Expressions;

struct Expression {
    ExpressionKind kind;
    TermId term;
    const Scalar *scalar;
    Expressions operands;
    Datum *arguments;
    uint32_t position;
    Field *field; /* of a column that comes from one */

    uint32_t first_column, end_column; /* what it reads of the row lies between these */
    bool reads_measure, reads_outer;

    /* One that reads no column keeps its value while the time and the enclosing rows stay. */
    Datum value;
    bool has_value;
    int64_t value_time_ms;
    uint64_t value_scope;

    const Heading *outer_heading; /* that `in_outer_row` is bound to */
    Expression *in_outer_row;
};

typedef struct {
    Store *store;
    const Heading *heading;
    Error *error;
} Resolver;

/* NULL, or false, if a column or a function is unknown. */
Expression *resolve_term(const Resolver *resolver, TermId term);
bool resolve_terms(const Resolver *resolver, TermId list, Expressions *expressions);

/* A named call's own name, or how plans print the function. */
const char *call_name(const Ir *ir, TermId call);

/* Binds `in_outer_row`, and returns the scope that it reads; NULL if none has its columns. */
const Enclosing *resolve_outer(Store *store, Expression *outer);

/* The column that it gives. */
HeadingColumn expression_column(const Expression *expression, TermId name);

/* One run of a step. */
typedef struct {
    Store *store;
    Machine *machine; /* NULL while data is being made */
    int64_t now_ms;
} Evaluation;

Datum evaluate(const Evaluation *evaluation, Expression *expression, const Tuple *row);

/* The AND of them all. */
Datum evaluate_tests(const Evaluation *evaluation, Expressions tests, const Tuple *row);

/* False, after machine_fail, if the value is an error. */
bool evaluation_accepts(const Evaluation *evaluation, Datum value);

/* The same for each of several expressions. */
bool evaluate_all(const Evaluation *evaluation, Expressions expressions, const Tuple *row,
                  Datum *values);

ScalarCall evaluation_call(const Evaluation *evaluation);

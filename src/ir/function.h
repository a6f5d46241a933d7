/* Every function that an operator or a term can name. Stored tables hold these numbers, so new
 * ones go at the end. The last column says how the result's sign follows from the arguments'. */
#pragma once

#include <stdbool.h>

typedef enum {
    SIGN_RULE_UNKNOWN,
    SIGN_RULE_NON_NEGATIVE,
    SIGN_RULE_FIRST,              /* that of the first argument */
    SIGN_RULE_FIRST_NON_NEGATIVE, /* non-negative if the first argument is */
    SIGN_RULE_EITHER,             /* that of any argument */
    SIGN_RULE_PRODUCT,
    SIGN_RULE_SPECIAL, /* see sign.c */
} SignRule;

#define FUNCTIONS(FUNCTION)                                                                        \
    FUNCTION(NONE, "", UNKNOWN)                                                                    \
    /* Label tests, on a column and a string. A missing label counts as the empty string. */       \
    FUNCTION(LABEL_EQUAL, "=", UNKNOWN)                                                            \
    FUNCTION(LABEL_NOT_EQUAL, "!=", UNKNOWN)                                                       \
    FUNCTION(LABEL_MATCHES, "=~", UNKNOWN)                                                         \
    FUNCTION(LABEL_NOT_MATCHES, "!~", UNKNOWN)                                                     \
    /* Arithmetic, comparisons and set operators. */                                               \
    FUNCTION(NEGATE, "-", SPECIAL)                                                                 \
    FUNCTION(ADD, "+", EITHER)                                                                     \
    FUNCTION(SUBTRACT, "-", SPECIAL)                                                               \
    FUNCTION(MULTIPLY, "*", PRODUCT)                                                               \
    FUNCTION(DIVIDE, "/", PRODUCT)                                                                 \
    FUNCTION(MODULO, "%", FIRST)                                                                   \
    FUNCTION(POWER, "^", FIRST_NON_NEGATIVE)                                                       \
    FUNCTION(ATAN2, "atan2", UNKNOWN)                                                              \
    FUNCTION(TRIM_ABOVE, "</", UNKNOWN)                                                            \
    FUNCTION(TRIM_BELOW, ">/", UNKNOWN)                                                            \
    FUNCTION(EQUAL, "==", NON_NEGATIVE)                                                            \
    FUNCTION(NOT_EQUAL, "!=", NON_NEGATIVE)                                                        \
    FUNCTION(LESS, "<", NON_NEGATIVE)                                                              \
    FUNCTION(LESS_OR_EQUAL, "<=", NON_NEGATIVE)                                                    \
    FUNCTION(GREATER, ">", NON_NEGATIVE)                                                           \
    FUNCTION(GREATER_OR_EQUAL, ">=", NON_NEGATIVE)                                                 \
    FUNCTION(AND, "and", FIRST)                                                                    \
    FUNCTION(OR, "or", EITHER)                                                                     \
    FUNCTION(UNLESS, "unless", FIRST)                                                              \
    /* Functions of one row's value. */                                                            \
    FUNCTION(ABS, "abs", NON_NEGATIVE)                                                             \
    FUNCTION(CEIL, "ceil", FIRST)                                                                  \
    FUNCTION(FLOOR, "floor", FIRST)                                                                \
    FUNCTION(ROUND, "round", FIRST)                                                                \
    FUNCTION(SGN, "sgn", FIRST)                                                                    \
    FUNCTION(CLAMP, "clamp", SPECIAL)                                                              \
    FUNCTION(CLAMP_MIN, "clamp_min", SPECIAL)                                                      \
    FUNCTION(CLAMP_MAX, "clamp_max", SPECIAL)                                                      \
    FUNCTION(SQRT, "sqrt", NON_NEGATIVE)                                                           \
    FUNCTION(EXP, "exp", NON_NEGATIVE)                                                             \
    FUNCTION(LN, "ln", UNKNOWN)                                                                    \
    FUNCTION(LOG2, "log2", UNKNOWN)                                                                \
    FUNCTION(LOG10, "log10", UNKNOWN)                                                              \
    FUNCTION(SIN, "sin", UNKNOWN)                                                                  \
    FUNCTION(COS, "cos", UNKNOWN)                                                                  \
    FUNCTION(TAN, "tan", UNKNOWN)                                                                  \
    FUNCTION(ASIN, "asin", FIRST)                                                                  \
    FUNCTION(ACOS, "acos", NON_NEGATIVE)                                                           \
    FUNCTION(ATAN, "atan", FIRST)                                                                  \
    FUNCTION(SINH, "sinh", FIRST)                                                                  \
    FUNCTION(COSH, "cosh", NON_NEGATIVE)                                                           \
    FUNCTION(TANH, "tanh", FIRST)                                                                  \
    FUNCTION(ASINH, "asinh", FIRST)                                                                \
    FUNCTION(ACOSH, "acosh", NON_NEGATIVE)                                                         \
    FUNCTION(ATANH, "atanh", FIRST)                                                                \
    FUNCTION(DEG, "deg", FIRST)                                                                    \
    FUNCTION(RAD, "rad", FIRST)                                                                    \
    FUNCTION(MINUTE, "minute", NON_NEGATIVE)                                                       \
    FUNCTION(HOUR, "hour", NON_NEGATIVE)                                                           \
    FUNCTION(DAY_OF_WEEK, "day_of_week", NON_NEGATIVE)                                             \
    FUNCTION(DAY_OF_MONTH, "day_of_month", NON_NEGATIVE)                                           \
    FUNCTION(DAY_OF_YEAR, "day_of_year", NON_NEGATIVE)                                             \
    FUNCTION(DAYS_IN_MONTH, "days_in_month", NON_NEGATIVE)                                         \
    FUNCTION(MONTH, "month", NON_NEGATIVE)                                                         \
    FUNCTION(YEAR, "year", UNKNOWN)                                                                \
    FUNCTION(HISTOGRAM_AVG, "histogram_avg", UNKNOWN)                                              \
    FUNCTION(HISTOGRAM_COUNT, "histogram_count", UNKNOWN)                                          \
    FUNCTION(HISTOGRAM_SUM, "histogram_sum", UNKNOWN)                                              \
    FUNCTION(HISTOGRAM_STDDEV, "histogram_stddev", NON_NEGATIVE)                                   \
    FUNCTION(HISTOGRAM_STDVAR, "histogram_stdvar", NON_NEGATIVE)                                   \
    /* Functions of a whole input, or of the evaluation time. */                                   \
    FUNCTION(TIME, "time", UNKNOWN)                                                                \
    FUNCTION(TIMESTAMP, "timestamp", UNKNOWN)                                                      \
    FUNCTION(VECTOR, "vector", FIRST)                                                              \
    FUNCTION(SCALAR, "scalar", FIRST)                                                              \
    FUNCTION(ABSENT, "absent", NON_NEGATIVE)                                                       \
    FUNCTION(ABSENT_OVER_TIME, "absent_over_time", NON_NEGATIVE)                                   \
    FUNCTION(SORT, "sort", FIRST)                                                                  \
    FUNCTION(SORT_DESC, "sort_desc", FIRST)                                                        \
    FUNCTION(LABEL_REPLACE, "label_replace", FIRST)                                                \
    FUNCTION(LABEL_JOIN, "label_join", FIRST)                                                      \
    FUNCTION(HISTOGRAM_QUANTILE, "histogram_quantile", UNKNOWN)                                    \
    FUNCTION(HISTOGRAM_FRACTION, "histogram_fraction", UNKNOWN)                                    \
    /* Aggregates, across series or over the samples of each. */                                   \
    FUNCTION(SUM, "sum", FIRST)                                                                    \
    FUNCTION(COUNT, "count", NON_NEGATIVE)                                                         \
    FUNCTION(MIN, "min", FIRST)                                                                    \
    FUNCTION(MAX, "max", FIRST)                                                                    \
    FUNCTION(AVG, "avg", FIRST)                                                                    \
    FUNCTION(STDDEV, "stddev", NON_NEGATIVE)                                                       \
    FUNCTION(STDVAR, "stdvar", NON_NEGATIVE)                                                       \
    FUNCTION(QUANTILE, "quantile", SPECIAL)                                                        \
    FUNCTION(TOPK, "topk", FIRST)                                                                  \
    FUNCTION(BOTTOMK, "bottomk", FIRST)                                                            \
    FUNCTION(GROUP, "group", NON_NEGATIVE)                                                         \
    FUNCTION(COUNT_VALUES, "count_values", NON_NEGATIVE)                                           \
    FUNCTION(DISTINCT, "distinct", NON_NEGATIVE)                                                   \
    FUNCTION(ENTROPY, "entropy", NON_NEGATIVE)                                                     \
    FUNCTION(L2, "l2", NON_NEGATIVE)                                                               \
    FUNCTION(FIRST, "first", FIRST)                                                                \
    FUNCTION(LAST, "last", FIRST)                                                                  \
    FUNCTION(PRESENT, "present", NON_NEGATIVE)                                                     \
    FUNCTION(RATE, "rate", FIRST_NON_NEGATIVE)                                                     \
    FUNCTION(INCREASE, "increase", FIRST_NON_NEGATIVE)                                             \
    FUNCTION(IRATE, "irate", FIRST_NON_NEGATIVE)                                                   \
    FUNCTION(RESETS, "resets", NON_NEGATIVE)                                                       \
    FUNCTION(CHANGES, "changes", NON_NEGATIVE)                                                     \
    FUNCTION(DELTA, "delta", UNKNOWN)                                                              \
    FUNCTION(IDELTA, "idelta", UNKNOWN)                                                            \
    FUNCTION(DERIV, "deriv", UNKNOWN)                                                              \
    FUNCTION(PREDICT_LINEAR, "predict_linear", UNKNOWN)                                            \
    FUNCTION(FREQUENCY, "frequency", UNKNOWN)                                                      \
    FUNCTION(SAMPLE_STDDEV, "stddev_samp", NON_NEGATIVE)                                           \
    FUNCTION(SAMPLE_STDVAR, "var_samp", NON_NEGATIVE)                                              \
    /* SQL's scalar terms, beside the arithmetic, comparisons, AND and OR above. */                \
    FUNCTION(NULL, "NULL", UNKNOWN)                                                                \
    FUNCTION(DECIMAL, "", UNKNOWN) /* marks a number literal that is no integer type: 2.0 */       \
    FUNCTION(IS_NULL, "IS NULL", UNKNOWN)                                                          \
    FUNCTION(IS_NOT_NULL, "IS NOT NULL", UNKNOWN)                                                  \
    FUNCTION(IN, "IN", UNKNOWN) /* of a term and a set of literals */                              \
    FUNCTION(NOT_IN, "NOT IN", UNKNOWN)                                                            \
    FUNCTION(ONLY_IF, "only_if",                                                                   \
             FIRST)                   /* its first argument where the second is true, else NULL */ \
    FUNCTION(OUTER, "outer", UNKNOWN) /* a term of the current row of an enclosing query */        \
    /* Whatever no rule knows, by its symbol: if it can never fail, if it may, and if it gives     \
     * another value each time. */                                                                 \
    FUNCTION(NAMED_TOTAL, "", UNKNOWN)                                                             \
    FUNCTION(NAMED, "", UNKNOWN)                                                                   \
    FUNCTION(NAMED_VOLATILE, "", UNKNOWN)                                                          \
    /* SQL's joins and set operations. */                                                          \
    FUNCTION(INNER_JOIN, "inner", UNKNOWN)                                                         \
    FUNCTION(LEFT_JOIN, "left", UNKNOWN)                                                           \
    FUNCTION(FULL_JOIN, "full", UNKNOWN)                                                           \
    FUNCTION(SEMI_JOIN, "semi", UNKNOWN)                                                           \
    FUNCTION(ANTI_JOIN, "anti", UNKNOWN)                                                           \
    FUNCTION(MARK_JOIN, "mark", UNKNOWN)                                                           \
    FUNCTION(SINGLE_JOIN, "single", UNKNOWN)                                                       \
    FUNCTION(UNION_ALL, "UNION ALL", UNKNOWN)                                                      \
    FUNCTION(UNION, "UNION", UNKNOWN)                                                              \
    FUNCTION(INTERSECT_ALL, "INTERSECT ALL", UNKNOWN)                                              \
    FUNCTION(INTERSECT, "INTERSECT", UNKNOWN)                                                      \
    FUNCTION(EXCEPT_ALL, "EXCEPT ALL", UNKNOWN)                                                    \
    FUNCTION(EXCEPT, "EXCEPT", UNKNOWN)                                                            \
    FUNCTION(VARIABLE, "", UNKNOWN) /* marks a string that holds a dashboard's variable */         \
    /* These repeat their second input until it adds no row. */                                    \
    FUNCTION(RECURSIVE_UNION_ALL, "RECURSIVE UNION ALL", UNKNOWN)                                  \
    FUNCTION(RECURSIVE_UNION, "RECURSIVE UNION", UNKNOWN)

typedef enum {
#define ENUMERATE(name, text, sign) FUNCTION_##name,
    FUNCTIONS(ENUMERATE)
#undef ENUMERATE
        FUNCTION_LIMIT
} Function;

const char *function_name(Function function);
SignRule function_sign_rule(Function function);

static inline bool function_is_label_test(Function function) {
    return function >= FUNCTION_LABEL_EQUAL && function <= FUNCTION_LABEL_NOT_MATCHES;
}

static inline bool function_is_comparison(Function function) {
    return function >= FUNCTION_EQUAL && function <= FUNCTION_GREATER_OR_EQUAL;
}

static inline bool function_is_set_operator(Function function) {
    return function >= FUNCTION_AND && function <= FUNCTION_UNLESS;
}

static inline bool function_reads_histograms(Function function) {
    return (function >= FUNCTION_HISTOGRAM_AVG && function <= FUNCTION_HISTOGRAM_STDVAR) ||
           function == FUNCTION_HISTOGRAM_QUANTILE || function == FUNCTION_HISTOGRAM_FRACTION;
}

static inline bool function_is_recursive(Function function) {
    return function == FUNCTION_RECURSIVE_UNION_ALL || function == FUNCTION_RECURSIVE_UNION;
}

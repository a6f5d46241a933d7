#include "frontend/sql/print.h"

#include <ctype.h>

static void print_list(const Ir *ir, const char *words, TermId terms, Text *text) {
    if (SAME_ID(terms, EMPTY_LIST)) return;
    text_add(text, words);
    sql_print_terms(ir, terms, text);
}

static void print_predicate(const Ir *ir, const char *words, TermId predicate, Text *text) {
    if (SAME_ID(predicate, EMPTY_LIST)) return;
    text_add(text, words);
    sql_print_conjuncts(ir, predicate, text);
}

static void print_clause(const Ir *ir, const char *words, TermId term, Text *text) {
    if (SAME_ID(term, EMPTY_LIST)) return;
    text_add(text, words);
    sql_print_term(ir, term, text);
}

static TermId argument(const Ir *ir, const Operation *operation, uint32_t position) {
    TermId arguments = operation->arguments;
    return position < term_count(ir, arguments) ? term_child(ir, arguments, position) : EMPTY_LIST;
}

static void print_select(const Ir *ir, const Operation *select, Text *text) {
    text_add(text, "SELECT");
    for (uint32_t i = 0; i < term_count(ir, select->arguments); i++) {
        TermId term = argument(ir, select, i), name = term_child(ir, select->extra_keys, i);
        print_clause(ir, i ? ", " : " ", term, text);
        if (!SAME_ID(term, name)) print_clause(ir, " AS ", name, text);
    }
    text_add(text, " FROM $1");
}

static void print_aggregate(const Ir *ir, const Operation *aggregate, Text *text) {
    if (aggregate->function == FUNCTION_TOPK) {
        print_clause(ir, "TOP ", argument(ir, aggregate, 0), text);
        print_clause(ir, " OF $1 BY ", aggregate->value, text);
        print_list(ir, " PARTITION BY ", aggregate->keys, text);
        return;
    }
    bool keyed = !SAME_ID(aggregate->keys, EMPTY_LIST);
    if (aggregate->function == FUNCTION_GROUP) {
        print_list(ir, "SELECT DISTINCT ", aggregate->keys, text);
        text_add(text, keyed ? " FROM $1" : "SELECT FROM $1 GROUP BY ()");
        return;
    }
    text_add(text, "SELECT ");
    if (aggregate->kind == OPERATOR_MEASURES)
        sql_print_terms(ir, aggregate->arguments, text);
    else
        sql_print_measure(ir, aggregate->function, aggregate->value, argument(ir, aggregate, 0),
                          text);
    text_add(text, " FROM $1");
    print_list(ir, " GROUP BY ", aggregate->keys, text);
}

static void print_zip(const Ir *ir, const Operation *zip, Text *text) {
    text_add(text, "ZIP");
    for (uint32_t i = 0; i < term_count(ir, zip->arguments); i++) {
        text_format(text, "%s $%u", i ? "," : "", i + 1);
        print_clause(ir, " AS ", argument(ir, zip, i), text);
    }
}

static void print_join(const Ir *ir, const Operation *join, Text *text) {
    bool inner = join->function == FUNCTION_INNER_JOIN;
    const char *kind =
        inner && SAME_ID(join->predicate, EMPTY_LIST) ? "cross" : function_name(join->function);
    text_add(text, "$1 ");
    for (; *kind; kind++) text_add_char(text, (char)toupper(*kind));
    text_add(text, " JOIN $2");
    print_predicate(ir, " ON ", join->predicate, text);
    print_clause(ir, " AS ", join->value, text);
}

static void print_limit(const Ir *ir, const Operation *limit, Text *text) {
    double offset;
    text_add(text, "$1");
    if (term_of(ir, argument(ir, limit, 0))->function != FUNCTION_NULL)
        print_clause(ir, " LIMIT ", argument(ir, limit, 0), text);
    if (!operation_literal(ir, limit, 1, &offset) || offset != 0)
        print_clause(ir, " OFFSET ", argument(ir, limit, 1), text);
}

static void print_values(const Ir *ir, const Operation *values, Text *text) {
    if (term_of(ir, values->arguments)->kind == TERM_LIST)
        print_list(ir, "VALUES ", values->arguments, text);
    else
        sql_print_term(ir, values->arguments, text);
    print_clause(ir, " AS ", values->extra_keys, text);
}

/* An operator that only rules make. */
static void print_other(const Ir *ir, const Operation *operation, Text *text) {
    text_add(text, operator_name(operation->kind));
    if (operation->function) text_format(text, " %s", function_name(operation->function));
    print_clause(ir, " ", operation->arguments, text);
    print_clause(ir, " OF ", operation->value, text);
    text_add(text, " FROM $1");
    print_predicate(ir, " WHERE ", operation->predicate, text);
    print_list(ir, " GROUP BY ", operation->keys, text);
}

void sql_print_operation(const Ir *ir, const Operation *operation, Text *text) {
    bool closed_start = operation->flags & FLAG_CLOSED_START;
    switch (operation->kind) {
    case OPERATOR_SCAN:
        sql_print_name(ir, operation->source, text);
        print_list(ir, " ", operation->arguments, text);
        print_clause(ir, " BY TIME ", operation->value, text);
        print_predicate(ir, " WHERE ", operation->predicate, text);
        break;
    case OPERATOR_TIME_SHIFT:
        text_add(text, "$1 AS OF now() - ");
        text_add_duration(text, operation->offset_ms);
        break;
    case OPERATOR_TIME_RANGE:
        text_format(text, "$1 DURING %cnow() - ", closed_start ? '[' : '(');
        text_add_duration(text, operation->range_ms);
        text_format(text, ", now()%c", closed_start ? ')' : ']');
        break;
    case OPERATOR_FILTER: print_predicate(ir, "$1 WHERE ", operation->predicate, text); break;
    case OPERATOR_AGGREGATE:
    case OPERATOR_MEASURES: print_aggregate(ir, operation, text); break;
    case OPERATOR_SELECT: print_select(ir, operation, text); break;
    case OPERATOR_ZIP: print_zip(ir, operation, text); break;
    case OPERATOR_TABLE_JOIN: print_join(ir, operation, text); break;
    case OPERATOR_SET: text_format(text, "$1 %s $2", function_name(operation->function)); break;
    case OPERATOR_SORT: print_list(ir, "$1 ORDER BY ", operation->arguments, text); break;
    case OPERATOR_LIMIT: print_limit(ir, operation, text); break;
    case OPERATOR_WINDOW:
        print_list(ir, "SELECT *, ", operation->arguments, text);
        text_add(text, " FROM $1");
        break;
    case OPERATOR_VALUES: print_values(ir, operation, text); break;
    default: print_other(ir, operation, text);
    }
}

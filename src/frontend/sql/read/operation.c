#include "frontend/sql/names.h"
#include "frontend/sql/read/reader.h"

#include <ctype.h>

static TermId list_of(PrintedText *text, TermId item) { return ir_list(text->ir, &item, 1); }

static TermId read_conjuncts(PrintedText *text) {
    Ir *ir = text->ir;
    TermId all = printed_term(text);
    if (term_of(ir, all)->function != FUNCTION_AND) return list_of(text, all);
    uint32_t first = text->pending.count;
    for (uint32_t i = 0; i < term_count(ir, all); i++)
        VECTOR_PUSH(&text->pending, term_child(ir, all, i));
    return printed_close_list(text, first);
}

static void read_scan(PrintedText *text, Operation *scan) {
    scan->source = printed_name(text);
    printed_take(text, "FINAL");
    if (printed_take(text, "BY TIME")) scan->value = ir_column(text->ir, printed_name(text));
    if (printed_take(text, "WHERE")) scan->predicate = read_conjuncts(text);
    scan->flags = FLAG_TABLE | (SAME_ID(scan->value, EMPTY_LIST) ? FLAG_ALL_ROWS : 0);
}

static void read_filter(PrintedText *text, Operation *filter) {
    printed_need(text, "$1 WHERE");
    filter->predicate = read_conjuncts(text);
}

static void read_select(PrintedText *text, Operation *select) {
    printed_need(text, "SELECT");
    if (printed_take(text, "FROM $1")) return;
    VECTOR(TermId) terms = {0}, names = {0};
    do {
        TermId term = printed_term(text);
        VECTOR_PUSH(&terms, term);
        if (printed_take(text, "AS")) term = printed_term(text);
        VECTOR_PUSH(&names, term);
    } while (printed_take(text, ","));
    printed_need(text, "FROM $1");
    select->arguments = ir_list(text->ir, terms.items, terms.count);
    select->extra_keys = ir_list(text->ir, names.items, names.count);
    VECTOR_FREE(&terms);
    VECTOR_FREE(&names);
}

static void read_measures(PrintedText *text, Operation *aggregate) {
    Ir *ir = text->ir;
    TermId measures = printed_terms(text), only = term_child(ir, measures, 0);
    printed_need(text, "FROM $1");
    if (printed_take(text, "GROUP BY")) aggregate->keys = printed_terms(text);
    if (aggregate->kind == OPERATOR_MEASURES) {
        aggregate->arguments = measures;
        return;
    }
    aggregate->function = term_of(ir, only)->function;
    if (term_count(ir, measures) > 1 || term_of(ir, only)->kind != TERM_CALL)
        printed_expected(text, "one measure");
    if (term_count(ir, only) > 0) aggregate->value = term_child(ir, only, 0);
    if (term_count(ir, only) > 1) aggregate->arguments = list_of(text, term_child(ir, only, 1));
}

static void read_aggregate(PrintedText *text, Operation *aggregate) {
    aggregate->grouping = GROUPING_BY;
    if (printed_take(text, "TOP")) {
        aggregate->function = FUNCTION_TOPK;
        aggregate->arguments = printed_terms(text);
        printed_need(text, "OF $1 BY");
        aggregate->value = printed_term(text);
        if (printed_take(text, SQL_PARTITION_BY)) aggregate->keys = printed_terms(text);
    } else if (printed_take(text, "SELECT FROM $1 GROUP BY ()")) {
        aggregate->function = FUNCTION_GROUP;
    } else if (printed_take(text, "SELECT DISTINCT")) {
        aggregate->function = FUNCTION_GROUP;
        aggregate->keys = printed_terms(text);
        printed_need(text, "FROM $1");
    } else {
        printed_need(text, "SELECT");
        read_measures(text, aggregate);
    }
}

static void read_zip(PrintedText *text, Operation *zip) {
    static const char *const inputs[MAX_INPUTS] = {"ZIP $1", ", $2", ", $3"};
    TermId names[MAX_INPUTS];
    uint32_t count = 0;
    for (; count < MAX_INPUTS && printed_take(text, inputs[count]); count++)
        names[count] = printed_take(text, "AS") ? printed_term(text) : EMPTY_LIST;
    zip->arguments = ir_list(text->ir, names, count);
}

/* Takes the words between `$1` and `$2`, if they are the name of such a function in capitals. */
static bool take_function(PrintedText *text, Function first, Function last, const char *ending,
                          Operation *operation) {
    for (Function function = first; function <= last; function++) {
        char words[48];
        snprintf(words, sizeof words, "$1 %s %s", function_name(function), ending);
        for (char *at = words; *at; at++) *at = (char)toupper(*at);
        operation->function = function;
        if (printed_take(text, words)) return true;
    }
    return false;
}

static void read_join(PrintedText *text, Operation *join) {
    join->function = FUNCTION_INNER_JOIN;
    if (!printed_take(text, "$1 CROSS JOIN $2") &&
        !take_function(text, FUNCTION_INNER_JOIN, FUNCTION_SINGLE_JOIN, "JOIN $2", join))
        printed_expected(text, "a join of $1 and $2");
    if (printed_take(text, "ON")) join->predicate = read_conjuncts(text);
    if (printed_take(text, "AS")) join->value = printed_term(text);
}

static void read_set(PrintedText *text, Operation *set) {
    if (!take_function(text, FUNCTION_UNION_ALL, FUNCTION_EXCEPT, "$2", set) &&
        !take_function(text, FUNCTION_RECURSIVE_UNION_ALL, FUNCTION_RECURSIVE_UNION, "$2", set))
        printed_expected(text, "a set operation on $1 and $2");
}

static void read_sort(PrintedText *text, Operation *sort) {
    printed_need(text, "$1 ORDER BY");
    sort->arguments = printed_terms(text);
}

static void read_limit(PrintedText *text, Operation *limit) {
    TermId parts[] = {ir_call(text->ir, FUNCTION_NULL, NULL, 0), ir_number(text->ir, 0)};
    printed_need(text, "$1");
    if (printed_take(text, "LIMIT")) parts[0] = printed_term(text);
    if (printed_take(text, "OFFSET")) parts[1] = printed_term(text);
    limit->arguments = ir_list(text->ir, parts, 2);
}

static void read_window(PrintedText *text, Operation *window) {
    printed_need(text, "SELECT *,");
    window->arguments = printed_terms(text);
    printed_need(text, "FROM $1");
}

static void read_values(PrintedText *text, Operation *values) {
    if (printed_take(text, "VALUES")) {
        uint32_t first = text->pending.count;
        do {
            TermId row = printed_list(text);
            VECTOR_PUSH(&text->pending, row);
        } while (printed_take(text, ","));
        values->arguments = printed_close_list(text, first);
    } else {
        values->arguments = printed_term(text);
    }
    if (printed_take(text, "AS")) values->extra_keys = printed_list(text);
}

static void read_inputs(PrintedText *text) {
    printed_need(text, "$1");
    if (!printed_take(text, "and $2")) printed_take(text, ", $2 and $3");
}

/* `Kll(latency) by (job) of $1`. The family and the windows have fields of their own in a plan. */
static void read_states(PrintedText *text, Operation *states) {
    printed_name(text);
    if (printed_take(text, "(")) {
        states->value = printed_term(text);
        printed_need(text, ")");
    }
    printed_need(text, "by");
    states->grouping = GROUPING_BY;
    states->keys = printed_list(text);
    if (printed_take(text, ", ranking counts by") || printed_take(text, ", ranking sums by")) {
        states->item_grouping = GROUPING_BY;
        states->extra_keys = printed_list(text);
        printed_need(text, ",");
    }
    printed_need(text, states->kind == OPERATOR_SUMMARY_MERGE ? "merged from" : "of");
    read_inputs(text);
    if (states->kind == OPERATOR_WINDOW_CHAIN) text->at += strlen(text->at);
}

/* `quantile(0.9) from $1`. */
static void read_estimate(PrintedText *text, Operation *estimate) {
    printed_name(text);
    if (*text->at == '(') estimate->arguments = printed_list(text);
    printed_need(text, "from");
    read_inputs(text);
}

static bool finish(PrintedText *text) {
    if (printed_take(text, "") && *text->at) printed_expected(text, "the end");
    VECTOR_FREE(&text->pending);
    return !text->failed;
}

bool sql_read_operation(Ir *ir, const char *expression, Operation *operation, SqlError *error) {
    static void (*const by_kind[OPERATOR_KIND_COUNT])(PrintedText *, Operation *) = {
        [OPERATOR_SCAN] = read_scan,
        [OPERATOR_FILTER] = read_filter,
        [OPERATOR_AGGREGATE] = read_aggregate,
        [OPERATOR_SUMMARY_BUILD] = read_states,
        [OPERATOR_WINDOW_CHAIN] = read_states,
        [OPERATOR_SUMMARY_MERGE] = read_states,
        [OPERATOR_SUMMARY_ESTIMATE] = read_estimate,
        [OPERATOR_SELECT] = read_select,
        [OPERATOR_MEASURES] = read_aggregate,
        [OPERATOR_ZIP] = read_zip,
        [OPERATOR_TABLE_JOIN] = read_join,
        [OPERATOR_SET] = read_set,
        [OPERATOR_SORT] = read_sort,
        [OPERATOR_LIMIT] = read_limit,
        [OPERATOR_WINDOW] = read_window,
        [OPERATOR_VALUES] = read_values,
    };
    PrintedText text = {.ir = ir, .text = expression, .at = expression, .error = error};
    if (!by_kind[operation->kind]) return true;
    by_kind[operation->kind](&text, operation);
    return finish(&text);
}

bool sql_read_term(Ir *ir, const char *printed, TermId *term, SqlError *error) {
    PrintedText text = {.ir = ir, .text = printed, .at = printed, .error = error};
    *term = printed_term(&text);
    return finish(&text);
}

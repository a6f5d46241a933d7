/* IR back to PromQL, with only the parentheses that it needs. */
#include "frontend/promql/literal.h"
#include "frontend/promql/selector.h"

#include <math.h>

typedef struct {
    const Ir *ir;
    Text *text;
} Printer;

static void print_node(Printer printer, const Node *node);
static void print_term(Printer printer, const Node *node, TermId id);

static void put(Printer printer, const char *string) { text_add(printer.text, string); }

static const Operation *operation_at(Printer printer, const Node *node) {
    return operation_of(printer.ir, node->operation);
}

static bool is_kind(Printer printer, const Node *node, OperatorKind kind) {
    return node && operation_at(printer, node)->kind == kind;
}

/* ---- Names ---- */

typedef enum { NAME_METRIC, NAME_IN_TEST, NAME_IN_LIST } NameUse;

static bool can_stand_bare(Printer printer, Symbol symbol, NameUse use) {
    const char *name = symbol_text(&printer.ir->symbols, symbol);
    size_t length = symbol_length(&printer.ir->symbols, symbol);
    if (!length || is_digit(name[0])) return false;
    for (size_t i = 0; i < length; i++)
        if (!is_name_character(name[i]) && (name[i] != ':' || use != NAME_METRIC)) return false;
    if (use == NAME_IN_TEST) return true;
    const Keyword *keyword = promql_keyword(name, length);
    return use == NAME_METRIC ? !keyword->is_no_metric : !keyword->is_no_label;
}

static void print_string(Printer printer, Symbol symbol) {
    const Symbols *symbols = &printer.ir->symbols;
    promql_add_quoted(printer.text, symbol_text(symbols, symbol), symbol_length(symbols, symbol));
}

static void print_label(Printer printer, TermId column, NameUse use) {
    Symbol name = term_of(printer.ir, column)->symbol;
    if (can_stand_bare(printer, name, use))
        put(printer, term_text(printer.ir, column));
    else
        print_string(printer, name);
}

/* ---- Operands and parentheses ---- */

/* A filter's comparison; NO_ID if it holds label tests. */
static TermId comparison_of(const Ir *ir, const Operation *filter) {
    if (term_count(ir, filter->predicate) != 1) return NO_ID(TermId);
    TermId first = term_child(ir, filter->predicate, 0);
    return function_is_comparison(term_of(ir, first)->function) ? first : NO_ID(TermId);
}

static Precedence node_precedence(Printer printer, const Node *node) {
    if (!node) return PRECEDENCE_ATOM;
    const Operation *operation = operation_at(printer, node);
    if (operation->kind == OPERATOR_FILTER && HAS_ID(comparison_of(printer.ir, operation)))
        return PRECEDENCE_COMPARISON;
    if (operation->function == FUNCTION_NEGATE) return PRECEDENCE_SIGN;
    Precedence precedence = promql_precedence(operation->function);
    return precedence ? precedence : PRECEDENCE_ATOM;
}

static Precedence left_precedence(Function function) {
    Precedence precedence = promql_precedence(function);
    return precedence == PRECEDENCE_POWER ? PRECEDENCE_ATOM : precedence;
}

/* A sign needs no parentheses on the right, even of ^. */
static Precedence right_precedence(Function function) {
    return MIN(right_operand_precedence(promql_precedence(function)), PRECEDENCE_SIGN);
}

static void print_input(Printer printer, const Node *node, uint32_t position, Precedence weakest) {
    const Node *input = node ? node->inputs[position] : NULL;
    bool needs_parentheses = node_precedence(printer, input) < weakest;
    if (needs_parentheses) put(printer, "(");
    if (input)
        print_node(printer, input);
    else
        text_format(printer.text, "$%u", position + 1);
    if (needs_parentheses) put(printer, ")");
}

static void print_operand(Printer printer, const Node *node, TermId operand, Precedence weakest) {
    const Term *term = term_of(printer.ir, operand);
    if (term->kind == TERM_INPUT) {
        print_input(printer, node, term->input, weakest);
        return;
    }
    bool needs_parentheses = signbit(term->number) && PRECEDENCE_SIGN < weakest;
    if (needs_parentheses) put(printer, "(");
    print_term(printer, node, operand);
    if (needs_parentheses) put(printer, ")");
}

static void print_children(Printer printer, const Node *node, TermId parent) {
    for (uint32_t i = 0; i < term_count(printer.ir, parent); i++) {
        if (i) put(printer, ", ");
        print_term(printer, node, term_child(printer.ir, parent, i));
    }
}

static void print_operator(Printer printer, Function function, uint8_t flags) {
    put(printer, " ");
    put(printer, function_name(function));
    put(printer, flags & FLAG_BOOL ? " bool " : " ");
}

/* `function` of the children of `operands`: a call, a sign or a binary operator. */
static void print_application(Printer printer, const Node *node, Function function, uint8_t flags,
                              TermId operands) {
    const Ir *ir = printer.ir;
    if (function == FUNCTION_NONE || function == FUNCTION_NEGATE) {
        put(printer, function_name(function));
        print_operand(printer, node, term_child(ir, operands, 0), PRECEDENCE_SIGN);
    } else if (promql_precedence(function)) {
        print_operand(printer, node, term_child(ir, operands, 0), left_precedence(function));
        print_operator(printer, function, flags);
        print_operand(printer, node, term_child(ir, operands, 1), right_precedence(function));
    } else {
        put(printer, function_name(function));
        put(printer, "(");
        print_children(printer, node, operands);
        put(printer, ")");
    }
}

static void print_term(Printer printer, const Node *node, TermId id) {
    const Term *term = term_of(printer.ir, id);
    switch ((TermKind)term->kind) {
    case TERM_LIST: print_children(printer, node, id); break;
    case TERM_NUMBER: text_add_number(printer.text, term->number); break;
    case TERM_STRING: print_string(printer, term->symbol); break;
    case TERM_COLUMN: print_label(printer, id, NAME_IN_LIST); break;
    case TERM_INPUT: print_input(printer, node, term->input, PRECEDENCE_NONE); break;
    case TERM_CALL:
        if (!function_is_label_test(term->function)) {
            print_application(printer, node, term->function, 0, id);
            break;
        }
        print_label(printer, test_label(printer.ir, id), NAME_IN_TEST);
        put(printer, function_name(term->function));
        print_string(printer, test_value(printer.ir, id));
    }
}

/* ---- Selectors ---- */

static void print_test(Printer printer, TermId test, const char **separator) {
    put(printer, *separator);
    print_term(printer, NULL, test);
    *separator = ", ";
}

/* Inverts promql_absent_labels: the tests in `naming` go last, and any other that would name the
 * result is written twice. */
static void print_tests_of_absent(Printer printer, TermId tests, TermId naming,
                                  const char *separator) {
    const Ir *ir = printer.ir;
    uint32_t count = term_count(ir, tests), equalities = 0;
    for (uint32_t i = 0; i < count; i++) {
        TermId test = term_child(ir, tests, i);
        bool is_last = i + 1 == count ||
                       !SAME_ID(test_label(ir, test), test_label(ir, term_child(ir, tests, i + 1)));
        equalities += test_is_equality(ir, test);
        if (!set_contains(ir, naming, test)) {
            print_test(printer, test, &separator);
            if (is_last && test_names_absent(ir, test, equalities))
                print_test(printer, test, &separator);
        }
        if (is_last) equalities = 0;
    }
    for (uint32_t i = 0; i < term_count(ir, naming); i++)
        print_test(printer, term_child(ir, naming, i), &separator);
}

/* `naming` is the predicate of the absent() around the selector, or NO_ID. */
static void print_scan(Printer printer, const Operation *scan, TermId naming) {
    const Ir *ir = printer.ir;
    uint32_t count = term_count(ir, scan->predicate);
    bool is_bare = can_stand_bare(printer, scan->source, NAME_METRIC);
    for (uint32_t i = 0; i < count; i++)
        is_bare &= !test_is_on_name(ir, term_child(ir, scan->predicate, i));
    if (is_bare) put(printer, symbol_text(&ir->symbols, scan->source));
    if (is_bare && !count) return;

    put(printer, "{");
    const char *separator = "";
    if (!is_bare && symbol_length(&ir->symbols, scan->source)) {
        /* Prometheus 2 cannot read a quoted name on its own. */
        put(printer, METRIC_NAME_LABEL "=");
        print_string(printer, scan->source);
        separator = ", ";
    }
    if (HAS_ID(naming))
        print_tests_of_absent(printer, scan->predicate, naming, separator);
    else
        for (uint32_t i = 0; i < count; i++)
            print_test(printer, term_child(ir, scan->predicate, i), &separator);
    put(printer, "}");
}

static void print_modifiers(Printer printer, const Operation *shift) {
    if (shift->anchor == ANCHOR_TIME) {
        put(printer, " @ ");
        text_add_number(printer.text, (double)shift->anchor_ms / 1000);
    } else if (shift->anchor) {
        put(printer, shift->anchor == ANCHOR_START ? " @ start()" : " @ end()");
    }
    if (shift->offset_ms) {
        put(printer, " offset ");
        text_add_duration(printer.text, shift->offset_ms);
    }
}

static void print_brackets(Printer printer, const Operation *range) {
    put(printer, "[");
    text_add_duration(printer.text, range->range_ms);
    if (range->kind == OPERATOR_SUBQUERY) put(printer, ":");
    if (range->step_ms) text_add_duration(printer.text, range->step_ms);
    put(printer, "]");
}

static void print_time_range(Printer printer, const Node *node, TermId naming) {
    const Operation *range = operation_at(printer, node);
    const Node *shift =
        is_kind(printer, node->inputs[0], OPERATOR_TIME_SHIFT) ? node->inputs[0] : NULL;
    const Node *reader = shift ? shift : node;
    bool has_scan = is_kind(printer, reader->inputs[0], OPERATOR_SCAN);
    bool is_latest = range->flags & FLAG_LATEST;
    bool is_instant_selector = is_latest && has_scan && range->range_ms == LOOKBACK_MS;

    if (is_latest && !is_instant_selector) put(printer, "latest(");
    if (has_scan)
        print_scan(printer, operation_at(printer, reader->inputs[0]), naming);
    else
        print_input(printer, reader, 0, PRECEDENCE_ATOM);
    if (!is_instant_selector) print_brackets(printer, range);
    if (shift) print_modifiers(printer, operation_at(printer, shift));
    if (is_latest && !is_instant_selector) put(printer, ")");
}

/* ---- Operators ---- */

static void print_labels(Printer printer, const char *keyword, TermId labels) {
    put(printer, keyword);
    put(printer, " (");
    print_children(printer, NULL, labels);
    put(printer, ") ");
}

static void print_filter(Printer printer, const Node *node, const Operation *filter) {
    TermId comparison = comparison_of(printer.ir, filter);
    if (HAS_ID(comparison)) {
        print_term(printer, node, comparison);
        return;
    }
    print_input(printer, node, 0, PRECEDENCE_ATOM);
    put(printer, "{");
    print_children(printer, node, filter->predicate);
    put(printer, "}");
}

static void print_aggregate(Printer printer, const Node *node, const Operation *aggregate) {
    put(printer, function_name(aggregate->function));
    if (aggregate->grouping == GROUPING_SERIES) {
        if (aggregate->function < FUNCTION_RATE) put(printer, "_over_time");
    } else if (aggregate->grouping == GROUPING_WITHOUT) {
        print_labels(printer, " without", aggregate->keys);
    } else if (!SAME_ID(aggregate->keys, EMPTY_LIST)) {
        print_labels(printer, " by", aggregate->keys);
    }
    bool has_parameter = !SAME_ID(aggregate->arguments, EMPTY_LIST);
    bool parameter_is_last = aggregate->function == FUNCTION_PREDICT_LINEAR;
    put(printer, "(");
    if (parameter_is_last) print_input(printer, node, 0, PRECEDENCE_NONE);
    if (has_parameter && parameter_is_last) put(printer, ", ");
    print_children(printer, node, aggregate->arguments);
    if (has_parameter && !parameter_is_last) put(printer, ", ");
    if (!parameter_is_last) print_input(printer, node, 0, PRECEDENCE_NONE);
    put(printer, ")");
}

static void print_join(Printer printer, const Node *node, const Operation *join) {
    print_input(printer, node, 0, left_precedence(join->function));
    print_operator(printer, join->function, join->flags);
    bool is_grouped = join->flags & (FLAG_GROUP_LEFT | FLAG_GROUP_RIGHT);
    if (join->grouping == GROUPING_BY)
        print_labels(printer, "on", join->keys);
    else if (is_grouped || !SAME_ID(join->keys, EMPTY_LIST))
        print_labels(printer, "ignoring", join->keys);
    /* Even an empty list is written, or a parenthesis after it would be read as the list. */
    if (is_grouped)
        print_labels(printer, join->flags & FLAG_GROUP_LEFT ? "group_left" : "group_right",
                     join->extra_keys);
    print_input(printer, node, 1, right_precedence(join->function));
}

static void print_call(Printer printer, const Node *node, const Operation *call) {
    bool is_absent =
        call->function == FUNCTION_ABSENT || call->function == FUNCTION_ABSENT_OVER_TIME;
    if (is_absent && is_kind(printer, node->inputs[0], OPERATOR_TIME_RANGE)) {
        put(printer, function_name(call->function));
        put(printer, "(");
        print_time_range(printer, node->inputs[0], call->predicate);
        put(printer, ")");
    } else {
        print_application(printer, node, call->function, call->flags, call->arguments);
    }
}

static void print_node(Printer printer, const Node *node) {
    const Operation *operation = operation_at(printer, node);
    switch (operation->kind) {
    case OPERATOR_SCAN: print_scan(printer, operation, NO_ID(TermId)); break;
    case OPERATOR_TIME_RANGE: print_time_range(printer, node, NO_ID(TermId)); break;
    case OPERATOR_TIME_SHIFT:
    case OPERATOR_SUBQUERY:
        print_input(printer, node, 0, PRECEDENCE_ATOM);
        if (operation->kind == OPERATOR_SUBQUERY) print_brackets(printer, operation);
        print_modifiers(printer, operation);
        break;
    case OPERATOR_FILTER: print_filter(printer, node, operation); break;
    case OPERATOR_AGGREGATE: print_aggregate(printer, node, operation); break;
    case OPERATOR_JOIN: print_join(printer, node, operation); break;
    default:
        CHECK(operation->kind == OPERATOR_PROJECT || operation->kind == OPERATOR_CALL);
        print_call(printer, node, operation);
    }
}

void promql_print(const Ir *ir, const Node *node, Text *text) {
    print_node((Printer){ir, text}, node);
}

void promql_print_term(const Ir *ir, TermId term, Text *text) {
    print_term((Printer){ir, text}, NULL, term);
}

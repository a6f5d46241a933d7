#include "frontend/sql/names.h"
#include "frontend/sql/print.h"

#include <ctype.h>
#include <math.h>

typedef enum {
    BINDS_LOOSEST,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_TEST,
    BINDS_OPERATOR,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_ATOM,
} Binding;

/* An operator: before or after one operand, or between several. */
typedef struct {
    const char *text;
    Binding binding;
    bool follows;
} Form;

static void print(const Ir *ir, TermId term, Binding least, Text *text);

static Form named_form(const char *name, uint32_t count) {
    /* A comparison is a named call if it is with ANY or ALL. */
    static const char *const tests[] = {"IN", "NOT IN", "LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE",
                                        "=",  "<>",     "<",    "<=",       ">",     ">="};
    if (count == 1 && strcmp(name, SQL_NOT) == 0) return (Form){name, BINDS_NOT, false};
    if (count == 1 && (string_starts_with(name, "ASC ") || string_starts_with(name, "DESC ")))
        return (Form){name, BINDS_LOOSEST, true};
    if (count && string_starts_with(name, "IS ")) return (Form){name, BINDS_TEST, true};
    for (size_t i = 0; count == 2 && i < COUNT_OF(tests); i++)
        if (strcmp(name, tests[i]) == 0) return (Form){name, BINDS_TEST, false};
    if (strcmp(name, SQL_NAMED_ARGUMENT) == 0) return (Form){NULL, BINDS_ATOM, false};
    if (count && *name && strchr("+-*/<>=~!@#%^&|?", *name))
        return (Form){name, BINDS_OPERATOR, false};
    return (Form){NULL, BINDS_ATOM, false};
}

const char *sql_function_name(Function function) {
    switch (function) {
    case FUNCTION_OR: return "OR";
    case FUNCTION_AND: return "AND";
    case FUNCTION_EQUAL: return "=";
    case FUNCTION_NOT_EQUAL: return "<>";
    case FUNCTION_STDDEV: return "stddev_pop";
    case FUNCTION_STDVAR: return "var_pop";
    case FUNCTION_TIME: return "now";
    default: return function_name(function);
    }
}

static Form form_of(const Ir *ir, TermId term) {
    const Term *call = term_of(ir, term);
    const char *name = sql_function_name(call->function);
    switch (call->function) {
    case FUNCTION_OR: return (Form){name, BINDS_OR, false};
    case FUNCTION_AND: return (Form){name, BINDS_AND, false};
    case FUNCTION_EQUAL:
    case FUNCTION_NOT_EQUAL:
    case FUNCTION_LESS:
    case FUNCTION_LESS_OR_EQUAL:
    case FUNCTION_GREATER:
    case FUNCTION_GREATER_OR_EQUAL:
    case FUNCTION_IN:
    case FUNCTION_NOT_IN:
    case FUNCTION_IS_NULL:
    case FUNCTION_IS_NOT_NULL: return (Form){name, BINDS_TEST, true};
    case FUNCTION_ADD:
    case FUNCTION_SUBTRACT: return (Form){name, BINDS_SUM, false};
    case FUNCTION_MULTIPLY:
    case FUNCTION_DIVIDE:
    case FUNCTION_MODULO: return (Form){name, BINDS_PRODUCT, false};
    case FUNCTION_NEGATE: return (Form){name, BINDS_SIGN, false};
    default:
        if (function_is_named(call->function))
            return named_form(term_text(ir, term), call->child_count);
        return (Form){NULL, signbit(call->number) ? BINDS_SIGN : BINDS_ATOM, false};
    }
}

/* Control characters become escapes, so that the text stays on one line. */
static void print_escaped(const char *value, Text *text) {
    for (; *value; value++) {
        if (iscntrl((unsigned char)*value))
            text_format(text, "\\x%02x", *value);
        else
            text_add_char(text, *value);
    }
}

/* Only after an E is a backslash an escape. */
static void print_quoted(const char *value, char quote, Text *text) {
    bool has_escapes = false;
    for (const char *at = value; *at; at++) has_escapes |= iscntrl((unsigned char)*at) != 0;
    if (has_escapes) text_add_char(text, 'E');
    text_add_char(text, quote);
    for (; *value; value++) {
        print_escaped((char[]){*value, 0}, text);
        if (*value == quote || (has_escapes && *value == '\\')) text_add_char(text, *value);
    }
    text_add_char(text, quote);
}

/* The words that can stand where a name can. */
static bool is_printed_word(const char *name) {
    static const char *const words[] = {"NULL", "NaN",  "TRUE", "FALSE",    "DEFAULT", "FINAL",
                                        "NOT",  "CASE", "WHEN", "DISTINCT", "FROM"};
    for (size_t i = 0; isupper((unsigned char)*name) && i < COUNT_OF(words); i++)
        if (strcmp(name, words[i]) == 0) return true;
    return false;
}

void sql_print_name(const Ir *ir, Symbol name, Text *text) {
    const char *value = symbol_text(&ir->symbols, name);
    bool plain = *value && !isdigit((unsigned char)*value) && !is_printed_word(value);
    for (const char *at = value; plain && *at; at++)
        plain = isalnum((unsigned char)*at) || strchr("_.#", *at) || (at == value && *at == '*');
    if (plain)
        text_add(text, value);
    else
        print_quoted(value, '"', text);
}

static void print_number(const Term *term, Text *text) {
    if (term->number == floor(term->number) && fabs(term->number) <= 0x1p53)
        text_format(text, "%.*f", term->function == FUNCTION_DECIMAL, term->number);
    else
        text_add_number(text, term->number);
}

static void print_range(const Ir *ir, TermId term, uint32_t first, uint32_t end,
                        const char *separator, Binding least, Text *text) {
    for (uint32_t i = first; i < end; i++) {
        if (i > first) text_add(text, separator);
        print(ir, term_child(ir, term, i), least, text);
    }
}

void sql_print_terms(const Ir *ir, TermId terms, Text *text) {
    print_range(ir, terms, 0, term_count(ir, terms), ", ", BINDS_LOOSEST, text);
}

void sql_print_conjuncts(const Ir *ir, TermId terms, Text *text) {
    uint32_t count = term_count(ir, terms);
    print_range(ir, terms, 0, count, " AND ", count > 1 ? BINDS_AND : BINDS_LOOSEST, text);
}

static void print_enclosed(const Ir *ir, const char *opening, TermId terms, const char *closing,
                           Text *text) {
    text_add(text, opening);
    sql_print_terms(ir, terms, text);
    text_add(text, closing);
}

static void print_operator(const Ir *ir, TermId term, Form form, Text *text) {
    uint32_t count = term_count(ir, term);
    /* Engines rank their other operators differently, so those get brackets. */
    bool ranked = form.binding != BINDS_OPERATOR;
    Binding tighter = ranked ? form.binding + 1 : BINDS_SIGN;
    bool chains = form.binding == BINDS_SUM || form.binding == BINDS_PRODUCT;
    bool precedes = count == 1 && !form.follows;
    for (uint32_t i = 0; i < count; i++) {
        TermId operand = term_child(ir, term, i);
        if (i > 0) text_add_char(text, ' ');
        if (i > 0 || precedes) print_escaped(form.text, text);
        if (i > 0 || (precedes && form.binding != BINDS_SIGN)) text_add_char(text, ' ');
        bool continues = i == 0 && (chains || (!ranked && term_is_named(ir, operand, form.text)));
        print(ir, operand, continues ? form.binding : tighter, text);
    }
    if (count == 1 && form.follows) {
        text_add_char(text, ' ');
        print_escaped(form.text, text);
    }
}

void sql_print_measure(const Ir *ir, Function function, TermId value, TermId parameter,
                       Text *text) {
    if (function == FUNCTION_DISTINCT)
        text_add(text, "count(DISTINCT ");
    else
        text_format(text, "%s(", sql_function_name(function));
    if (SAME_ID(value, EMPTY_LIST))
        text_add_char(text, '*');
    else
        sql_print_term(ir, value, text);
    if (!SAME_ID(parameter, EMPTY_LIST)) {
        text_add(text, ", ");
        sql_print_term(ir, parameter, text);
    }
    text_add_char(text, ')');
}

static void print_case(const Ir *ir, TermId term, uint32_t subjects, Text *text) {
    uint32_t count = term_count(ir, term);
    text_add(text, "CASE");
    for (uint32_t i = 0; i < count; i++) {
        TermId child = term_child(ir, term, i);
        bool last = i + 1 == count;
        if (last && term_of(ir, child)->function == FUNCTION_NULL) break;
        const char *word = (i - subjects) % 2 ? " THEN " : " WHEN ";
        text_add(text, i < subjects ? " " : last ? " ELSE " : word);
        sql_print_term(ir, child, text);
    }
    text_add(text, " END");
}

static bool is_modifier(const Ir *ir, TermId term) {
    static const char *const names[] = {SQL_PARAMETERS,   SQL_DISTINCT,  SQL_ORDER_BY,
                                        SQL_WITHIN_GROUP, SQL_FILTER,    SQL_OVER,
                                        SQL_AS_OF,        SQL_OCCURRENCE};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (term_is_named(ir, term, names[i])) return true;
    return false;
}

static void print_function(const Ir *ir, TermId term, Text *text) {
    uint32_t count = term_count(ir, term), arguments = count;
    while (arguments && is_modifier(ir, term_child(ir, term, arguments - 1))) arguments--;
    print_escaped(term_text(ir, term), text);
    text_add_char(text, '(');
    for (uint32_t i = arguments; i < count; i++) {
        TermId modifier = term_child(ir, term, i);
        if (term_is_named(ir, modifier, SQL_PARAMETERS))
            print_enclosed(ir, "", modifier, ")(", text);
        if (term_is_named(ir, modifier, SQL_DISTINCT)) text_add(text, "DISTINCT ");
    }
    if (!arguments && term_is_named(ir, term, "count")) text_add_char(text, '*');
    print_range(ir, term, 0, arguments, ", ", BINDS_LOOSEST, text);
    for (uint32_t i = arguments; i < count; i++) {
        TermId modifier = term_child(ir, term, i);
        if (term_is_named(ir, modifier, SQL_ORDER_BY))
            print_enclosed(ir, " ORDER BY ", modifier, "", text);
        if (term_is_named(ir, modifier, SQL_WITHIN_GROUP))
            print_enclosed(ir, ") WITHIN GROUP (ORDER BY ", modifier, "", text);
        if (term_is_named(ir, modifier, SQL_FILTER))
            print_enclosed(ir, ") FILTER (WHERE ", modifier, "", text);
        if (term_is_named(ir, modifier, SQL_OVER)) {
            text_add(text, ") OVER (");
            print_range(ir, modifier, 0, term_count(ir, modifier), " ", BINDS_LOOSEST, text);
        }
    }
    text_add_char(text, ')');
}

/* Only a column or an element of one takes a subscript without brackets. */
static void print_element(const Ir *ir, TermId term, Text *text) {
    TermId array = term_child(ir, term, 0);
    bool bare = term_of(ir, array)->kind == TERM_COLUMN || term_is_total(ir, array, SQL_ELEMENT);
    if (!bare) text_add_char(text, '(');
    sql_print_term(ir, array, text);
    text_add(text, bare ? "[" : ")[");
    for (uint32_t i = 1; i < term_count(ir, term); i++) {
        TermId index = term_child(ir, term, i);
        if (i > 1) text_add_char(text, ':');
        if (!term_is_total(ir, index, SQL_OPEN_BOUND)) sql_print_term(ir, index, text);
    }
    text_add_char(text, ']');
}

/* Syntax whose operands are a value and a name. False if the term is none of it. */
static bool print_labelled(const Ir *ir, TermId term, Text *text) {
    const char *name = term_text(ir, term);
    TermId value = term_child(ir, term, 0), label = term_child(ir, term, 1);
    if (term_of(ir, label)->kind != TERM_STRING) return false;
    if (strcmp(name, SQL_CAST) == 0) {
        text_add(text, "CAST(");
        sql_print_term(ir, value, text);
        text_add(text, " AS ");
        print_escaped(term_text(ir, label), text);
        text_add_char(text, ')');
    } else if (strcmp(name, SQL_FIELD) == 0) {
        text_add_char(text, '(');
        sql_print_term(ir, value, text);
        text_add(text, ").");
        sql_print_name(ir, term_of(ir, label)->symbol, text);
    } else if (strcmp(name, SQL_COLLATE) == 0) {
        text_add_char(text, '(');
        print(ir, value, BINDS_ATOM, text);
        text_add(text, " COLLATE ");
        print_quoted(term_text(ir, label), '"', text);
        text_add_char(text, ')');
    } else if (strcmp(name, SQL_NAMED_ARGUMENT) == 0) {
        sql_print_name(ir, term_of(ir, label)->symbol, text);
        text_add(text, " => ");
        sql_print_term(ir, value, text);
    } else {
        return false;
    }
    return true;
}

static void print_named(const Ir *ir, TermId term, Text *text) {
    const char *name = term_text(ir, term);
    uint32_t count = term_count(ir, term);
    TermId last = count ? term_child(ir, term, count - 1) : EMPTY_LIST;
    bool total = term_of(ir, term)->function == FUNCTION_NAMED_TOTAL;
    if (total && !count && isupper((unsigned char)*name) && strcmp(name, SQL_ARRAY) != 0) {
        text_add(text, name);
    } else if (total && strcmp(name, SQL_NUMBER) == 0) {
        text_add(text, term_text(ir, last));
    } else if (total && (strcmp(name, SQL_INTERVAL) == 0 || strcmp(name, SQL_ORDER_BY) == 0 ||
                         strcmp(name, SQL_PARTITION_BY) == 0)) {
        text_add(text, name);
        print_enclosed(ir, " ", term, "", text);
    } else if (total && strcmp(name, SQL_WITH_FILL) == 0) {
        sql_print_term(ir, term_child(ir, term, 0), text);
        text_add(text, count > 1 ? " WITH FILL " : " WITH FILL");
        print_range(ir, term, 1, count, " ", BINDS_LOOSEST, text);
    } else if (total && string_starts_with(name, SQL_CASE)) {
        print_case(ir, term, strcmp(name, SQL_CASE_OF) == 0, text);
    } else if (total && count > 1 && strcmp(name, SQL_ROW) == 0) {
        print_enclosed(ir, "(", term, ")", text);
    } else if (total && strcmp(name, SQL_ARRAY) == 0) {
        print_enclosed(ir, "ARRAY[", term, "]", text);
    } else if (count >= 2 && strcmp(name, SQL_ELEMENT) == 0) {
        print_element(ir, term, text);
    } else if (count == 2 && strcmp(name, "extract") == 0 &&
               term_of(ir, term_child(ir, term, 0))->kind == TERM_STRING) {
        text_add(text, "extract(");
        print_range(ir, term, 0, count, " FROM ", BINDS_LOOSEST, text);
        text_add_char(text, ')');
    } else if (count != 2 || !print_labelled(ir, term, text)) {
        print_function(ir, term, text);
    }
}

static void print_call(const Ir *ir, TermId term, Text *text) {
    Function function = term_of(ir, term)->function;
    uint32_t count = term_count(ir, term);
    TermId first = count > 0 ? term_child(ir, term, 0) : EMPTY_LIST;
    if (function_is_named(function)) {
        print_named(ir, term, text);
    } else if (function == FUNCTION_NULL || function == FUNCTION_TIME) {
        text_add(text, function == FUNCTION_NULL ? "NULL" : "now()");
    } else if (function == FUNCTION_OUTER) {
        TermId last = term_child(ir, term, count - 1);
        bool is_hidden = count > 1 && term_of(ir, last)->kind == TERM_NUMBER;
        sql_print_measure(ir, function, first, is_hidden ? last : EMPTY_LIST, text);
    } else if (count <= 2) {
        sql_print_measure(ir, function, first, count > 1 ? term_child(ir, term, 1) : EMPTY_LIST,
                          text);
    } else {
        text_add(text, function_name(function));
        print_enclosed(ir, "(", term, ")", text);
    }
}

static void print(const Ir *ir, TermId term, Binding least, Text *text) {
    const Term *printed = term_of(ir, term);
    Form form = form_of(ir, term);
    if (form.binding < least) text_add_char(text, '(');
    switch ((TermKind)printed->kind) {
    case TERM_LIST: print_enclosed(ir, "(", term, ")", text); break;
    case TERM_NUMBER: print_number(printed, text); break;
    case TERM_STRING: print_quoted(term_text(ir, term), '\'', text); break;
    case TERM_COLUMN: sql_print_name(ir, printed->symbol, text); break;
    case TERM_INPUT: text_format(text, "$%d.value", printed->input + 1); break;
    case TERM_CALL:
        if (form.text)
            print_operator(ir, term, form, text);
        else
            print_call(ir, term, text);
    }
    if (form.binding < least) text_add_char(text, ')');
}

void sql_print_term(const Ir *ir, TermId term, Text *text) { print(ir, term, BINDS_LOOSEST, text); }

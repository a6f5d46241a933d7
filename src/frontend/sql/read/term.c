/* A term comes back with its meaning, but not its traits: only SQL's own syntax is total. */
#include "frontend/sql/names.h"
#include "frontend/sql/read/reader.h"
#include "frontend/sql/text/token.h"

#include <ctype.h>
#include <math.h>

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || (character && strchr("_.#", character));
}

static const char *next(PrintedText *text) {
    text->at += strspn(text->at, " \t\r\n");
    return text->failed ? "" : text->at;
}

TermId printed_expected(PrintedText *text, const char *what) {
    if (!text->failed)
        sql_fail(text->error, (size_t)(next(text) - text->text), "expected %s", what);
    text->failed = true;
    return EMPTY_LIST;
}

bool printed_take(PrintedText *text, const char *words) {
    size_t length = strlen(words);
    if (strncmp(next(text), words, length) != 0 || text->failed ||
        (length && isalnum((unsigned char)words[length - 1]) &&
         is_name_character(text->at[length])))
        return false;
    text->at += length;
    return true;
}

void printed_need(PrintedText *text, const char *words) {
    if (!printed_take(text, words)) printed_expected(text, words);
}

static Symbol take_bytes(PrintedText *text, size_t length) {
    text->at += length;
    return symbol_intern(&text->ir->symbols, text->at - length, length);
}

static Symbol symbol_of(PrintedText *text, const char *name) {
    return symbol_intern(&text->ir->symbols, name, strlen(name));
}

static void push(PrintedText *text, TermId term) { VECTOR_PUSH(&text->pending, term); }

/* A call of the pending terms from `first` on. FUNCTION_NONE makes a list. */
static TermId close_call(PrintedText *text, Function function, Symbol name, uint32_t first) {
    uint32_t count = text->pending.count - first;
    const TermId *items = count ? text->pending.items + first : NULL;
    text->pending.count = first;
    return function ? ir_named_call(text->ir, function, name, items, count)
                    : ir_list(text->ir, items, count);
}

TermId printed_close_list(PrintedText *text, uint32_t first) {
    return close_call(text, FUNCTION_NONE, (Symbol){0}, first);
}

static TermId close_named(PrintedText *text, const char *name, uint32_t first) {
    return close_call(text, FUNCTION_NAMED_TOTAL, symbol_of(text, name), first);
}

static TermId named(PrintedText *text, const char *name, const TermId *items, uint32_t count) {
    return ir_named_call(text->ir, FUNCTION_NAMED_TOTAL, symbol_of(text, name), items, count);
}

static void push_terms(PrintedText *text) {
    do push(text, printed_term(text));
    while (printed_take(text, ","));
}

static TermId named_terms(PrintedText *text, const char *name) {
    uint32_t first = text->pending.count;
    push_terms(text);
    return close_named(text, name, first);
}

TermId printed_terms(PrintedText *text) {
    uint32_t first = text->pending.count;
    push_terms(text);
    return printed_close_list(text, first);
}

TermId printed_list(PrintedText *text) {
    printed_need(text, "(");
    if (printed_take(text, ")")) return EMPTY_LIST;
    TermId list = printed_terms(text);
    printed_need(text, ")");
    return list;
}

static bool is_quotation(const char *at, char quote) { return at[*at == 'E'] == quote; }

static Symbol read_quotation(PrintedText *text) {
    bool has_escapes = *text->at == 'E';
    const char *at = text->at + has_escapes;
    char quote = *at++;
    Text value = {0};
    for (; *at && (*at != quote || at[1] == quote); at++) {
        bool escape = has_escapes && *at == '\\' && at[1];
        if (escape && at[1] == 'x' && isxdigit((unsigned char)at[2]) && at[3]) {
            text_add_char(&value, (char)strtol((char[]){at[2], at[3], 0}, NULL, 16));
            at += 3;
        } else {
            at += escape || *at == quote;
            text_add_char(&value, *at);
        }
    }
    text->at = at + (*at != 0);
    if (!*at) printed_expected(text, "a closing quote");
    Symbol symbol = symbol_of(text, text_string(&value));
    text_free(&value);
    return symbol;
}

Symbol printed_name(PrintedText *text) {
    const char *at = next(text);
    if (is_quotation(at, '"')) return read_quotation(text);
    size_t length = *at == '*';
    while (is_name_character(at[length])) length++;
    if (!length) printed_expected(text, "a name");
    return take_bytes(text, length);
}

static TermId read_number(PrintedText *text) {
    char *end;
    double number = strtod(text->at, &end);
    size_t length = (size_t)(end - text->at);
    bool whole = strspn(text->at, "-0123456789") >= length;
    Symbol digits = take_bytes(text, length);
    if (!whole) return ir_decimal(text->ir, number);
    if (fabs(number) < 0x1p53) return ir_number(text->ir, number);
    return named(text, SQL_NUMBER, (TermId[]){ir_string(text->ir, digits)}, 1);
}

static TermId read_case(PrintedText *text) {
    uint32_t first = text->pending.count;
    bool has_subject = !printed_take(text, "WHEN");
    if (has_subject) {
        push(text, printed_term(text));
        printed_need(text, "WHEN");
    }
    do {
        push(text, printed_term(text));
        printed_need(text, "THEN");
        push(text, printed_term(text));
    } while (printed_take(text, "WHEN"));
    push(text, printed_take(text, "ELSE") ? printed_term(text)
                                          : ir_call(text->ir, FUNCTION_NULL, NULL, 0));
    printed_need(text, "END");
    return close_named(text, has_subject ? SQL_CASE_OF : SQL_CASE, first);
}

static TermId read_cast(PrintedText *text) {
    TermId value = printed_term(text);
    printed_need(text, "AS");
    const char *type = next(text);
    size_t length = 0;
    for (int open = 1; type[length]; length++) {
        open += (type[length] == '(') - (type[length] == ')');
        if (!open) break;
    }
    TermId parts[] = {value, ir_string(text->ir, take_bytes(text, length))};
    printed_need(text, ")");
    return named(text, SQL_CAST, parts, 2);
}

static const char *take_any(PrintedText *text, const char *const *choices, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (printed_take(text, choices[i])) return choices[i];
    return NULL;
}

static TermId read_window(PrintedText *text) {
    static const char *const words[] = {
        "ROWS BETWEEN",        "RANGE BETWEEN",       "GROUPS BETWEEN",
        "UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING", "CURRENT ROW",
        "PRECEDING",           "FOLLOWING",           "AND",
        "EXCLUDE CURRENT ROW", "EXCLUDE GROUP",       "EXCLUDE TIES"};
    uint32_t first = text->pending.count;
    if (printed_take(text, SQL_PARTITION_BY)) push(text, named_terms(text, SQL_PARTITION_BY));
    if (printed_take(text, SQL_ORDER_BY)) push(text, named_terms(text, SQL_ORDER_BY));
    while (!printed_take(text, ")") && !text->failed) {
        const char *word = take_any(text, words, COUNT_OF(words));
        push(text, word ? named(text, word, NULL, 0) : printed_term(text));
    }
    return close_named(text, SQL_OVER, first);
}

/* The IR's own function that prints so with this many arguments, or FUNCTION_NAMED. */
static Function known_function(const char *name, uint32_t count) {
    static const struct {
        Function function;
        uint32_t least, most;
    } known[] = {
        {FUNCTION_COUNT, 0, 1},    {FUNCTION_SUM, 1, 1},           {FUNCTION_AVG, 1, 1},
        {FUNCTION_MIN, 1, 1},      {FUNCTION_MAX, 1, 1},           {FUNCTION_STDDEV, 1, 1},
        {FUNCTION_STDVAR, 1, 1},   {FUNCTION_SAMPLE_STDDEV, 1, 1}, {FUNCTION_SAMPLE_STDVAR, 1, 1},
        {FUNCTION_QUANTILE, 2, 2}, {FUNCTION_ABS, 1, 1},           {FUNCTION_CEIL, 1, 1},
        {FUNCTION_FLOOR, 1, 1},    {FUNCTION_ONLY_IF, 2, 2},       {FUNCTION_TIME, 0, 0},
        {FUNCTION_OUTER, 1, 2}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(name, sql_function_name(known[i].function)) == 0 && count >= known[i].least &&
            count <= known[i].most)
            return known[i].function;
    return FUNCTION_NAMED;
}

static bool read_arguments(PrintedText *text) {
    bool distinct = printed_take(text, SQL_DISTINCT);
    if (*next(text) == '*' && text->at[1] == ')') text->at++;
    if (*next(text) != ')') push_terms(text);
    if (printed_take(text, "FROM")) push(text, printed_term(text));
    return distinct;
}

static void push_clause(PrintedText *text, const char *opening, const char *name) {
    if (!printed_take(text, opening)) return;
    push(text, named_terms(text, name));
    printed_need(text, ")");
}

/* From just inside its bracket. */
static TermId read_call(PrintedText *text, Symbol name) {
    uint32_t first = text->pending.count;
    TermId parameters = EMPTY_LIST;
    bool distinct = read_arguments(text);
    if (printed_take(text, ")(")) {
        parameters = close_named(text, SQL_PARAMETERS, first);
        distinct = read_arguments(text);
    }
    uint32_t count = text->pending.count - first;
    if (!SAME_ID(parameters, EMPTY_LIST)) push(text, parameters);
    if (distinct) push(text, named(text, SQL_DISTINCT, NULL, 0));
    if (printed_take(text, SQL_ORDER_BY)) push(text, named_terms(text, SQL_ORDER_BY));
    printed_need(text, ")");
    push_clause(text, "WITHIN GROUP (ORDER BY", SQL_WITHIN_GROUP);
    push_clause(text, "FILTER (WHERE", SQL_FILTER);
    if (printed_take(text, "OVER (")) push(text, read_window(text));

    uint32_t modifiers = text->pending.count - first - count;
    Function function = known_function(symbol_text(&text->ir->symbols, name), count);
    if (function == FUNCTION_COUNT && count == 1 && distinct && modifiers == 1) {
        text->pending.count--;
        function = FUNCTION_DISTINCT;
    } else if (modifiers) {
        function = FUNCTION_NAMED;
    }
    return close_call(text, function, function == FUNCTION_NAMED ? name : (Symbol){0}, first);
}

static TermId read_bracketed(PrintedText *text) {
    if (printed_take(text, ")")) return EMPTY_LIST;
    uint32_t first = text->pending.count;
    push_terms(text);
    bool collated = printed_take(text, SQL_COLLATE);
    if (collated) push(text, ir_string(text->ir, printed_name(text)));
    printed_need(text, ")");
    if (collated) return close_named(text, SQL_COLLATE, first);
    return text->pending.count > first + 1 ? close_named(text, SQL_ROW, first)
                                           : VECTOR_POP(&text->pending);
}

static TermId read_array(PrintedText *text) {
    if (printed_take(text, "]")) return named(text, SQL_ARRAY, NULL, 0);
    TermId array = named_terms(text, SQL_ARRAY);
    printed_need(text, "]");
    return array;
}

static TermId read_atom(PrintedText *text) {
    static const char *const keywords[] = {SQL_TRUE, "FALSE", "DEFAULT", "FINAL"};
    Ir *ir = text->ir;
    const char *at = next(text);
    if (isdigit((unsigned char)at[*at == '-'])) return read_number(text);
    if (is_quotation(at, '\'')) return ir_string(ir, read_quotation(text));
    if (printed_take(text, "(")) return read_bracketed(text);
    if (printed_take(text, "$1.value")) return ir_input(ir, 0);
    if (printed_take(text, "NULL")) return ir_call(ir, FUNCTION_NULL, NULL, 0);
    if (printed_take(text, "NaN")) return ir_decimal(ir, NAN);
    if (printed_take(text, SQL_CASE)) return read_case(text);
    if (printed_take(text, "CAST(")) return read_cast(text);
    if (printed_take(text, "ARRAY[")) return read_array(text);
    if (printed_take(text, "INTERVAL '")) {
        text->at--;
        return named(text, SQL_INTERVAL, (TermId[]){ir_string(ir, read_quotation(text))}, 1);
    }
    const char *keyword = take_any(text, keywords, COUNT_OF(keywords));
    if (keyword) return named(text, keyword, NULL, 0);
    Symbol name = printed_name(text);
    if (*text->at == '(' && printed_take(text, "(")) return read_call(text, name);
    if (!printed_take(text, "=>")) return ir_column(ir, name);
    TermId value = printed_term(text);
    return named(text, SQL_NAMED_ARGUMENT, (TermId[]){value, ir_string(ir, name)}, 2);
}

static TermId read_bound(PrintedText *text) {
    bool open = *next(text) == ':' || *next(text) == ']';
    return open ? named(text, SQL_OPEN_BOUND, NULL, 0) : printed_term(text);
}

static TermId read_path(PrintedText *text) {
    TermId term = read_atom(text);
    while (!text->failed && (*text->at == '[' || *text->at == '.')) {
        uint32_t first = text->pending.count;
        bool is_field = *text->at++ == '.';
        push(text, term);
        push(text, is_field ? ir_string(text->ir, printed_name(text)) : read_bound(text));
        if (!is_field && printed_take(text, ":")) push(text, read_bound(text));
        if (!is_field) printed_need(text, "]");
        term = close_named(text, is_field ? SQL_FIELD : SQL_ELEMENT, first);
    }
    return term;
}

static size_t operator_length(PrintedText *text) { return strspn(next(text), "+-*/<>=~!@#%^&|?"); }

/* The function from `first` to `last` whose sign is next, or FUNCTION_NONE. */
static Function take_operator(PrintedText *text, Function first, Function last) {
    size_t length = operator_length(text);
    for (Function function = first; function <= last; function++)
        if (strlen(sql_function_name(function)) == length &&
            printed_take(text, sql_function_name(function)))
            return function;
    return FUNCTION_NONE;
}

static TermId read_signed(PrintedText *text) {
    if (*next(text) != '-' || isdigit((unsigned char)text->at[1])) return read_path(text);
    text->at++;
    return ir_call(text->ir, FUNCTION_NEGATE, (TermId[]){read_path(text)}, 1);
}

static TermId read_chain(PrintedText *text, Function first, Function last,
                         TermId (*read_operand)(PrintedText *)) {
    TermId term = read_operand(text);
    for (Function function; (function = take_operator(text, first, last));)
        term = ir_call(text->ir, function, (TermId[]){term, read_operand(text)}, 2);
    return term;
}

static TermId read_product(PrintedText *text) {
    return read_chain(text, FUNCTION_MULTIPLY, FUNCTION_MODULO, read_signed);
}

static TermId read_sum(PrintedText *text) {
    return read_chain(text, FUNCTION_ADD, FUNCTION_SUBTRACT, read_product);
}

static bool comparison_is_next(PrintedText *text) {
    const char *at = text->at;
    bool found = take_operator(text, FUNCTION_EQUAL, FUNCTION_GREATER_OR_EQUAL);
    text->at = at;
    return found;
}

/* Operators that no rule knows, such as `||`. */
static TermId read_other_operators(PrintedText *text) {
    size_t length = operator_length(text);
    bool precedes = length && text->at[length] == ' ' && *text->at != '*' && *text->at != '-';
    Symbol name = take_bytes(text, precedes ? length : 0);
    TermId term = read_sum(text);
    if (precedes) term = ir_named_call(text->ir, FUNCTION_NAMED, name, &term, 1);
    while ((length = operator_length(text)) && !comparison_is_next(text)) {
        name = take_bytes(text, length);
        term = ir_named_call(text->ir, FUNCTION_NAMED, name, (TermId[]){term, read_sum(text)}, 2);
    }
    return term;
}

static TermId read_test(PrintedText *text) {
    static const char *const unary[] = {SQL_IS_TRUE, "IS NOT TRUE", "IS FALSE", SQL_IS_NOT_FALSE};
    static const char *const binary[] = {"LIKE",      "NOT LIKE",         "ILIKE",
                                         "NOT ILIKE", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"};
    Ir *ir = text->ir;
    TermId term = read_other_operators(text);
    Function function = take_operator(text, FUNCTION_EQUAL, FUNCTION_GREATER_OR_EQUAL);
    if (function) return ir_call(ir, function, (TermId[]){term, read_other_operators(text)}, 2);
    for (function = FUNCTION_IS_NULL; function <= FUNCTION_NOT_IN; function++) {
        if (!printed_take(text, function_name(function))) continue;
        return function < FUNCTION_IN
                   ? ir_call(ir, function, &term, 1)
                   : ir_call(ir, function, (TermId[]){term, printed_list(text)}, 2);
    }
    const char *name = take_any(text, unary, COUNT_OF(unary));
    if (name) return named(text, name, &term, 1);
    name = take_any(text, binary, COUNT_OF(binary));
    return name ? named(text, name, (TermId[]){term, read_other_operators(text)}, 2) : term;
}

static TermId read_negation(PrintedText *text) {
    if (!printed_take(text, SQL_NOT)) return read_test(text);
    return named(text, SQL_NOT, (TermId[]){read_test(text)}, 1);
}

static TermId read_junction(PrintedText *text, Function function) {
    uint32_t first = text->pending.count;
    do
        push(text,
             function == FUNCTION_OR ? read_junction(text, FUNCTION_AND) : read_negation(text));
    while (printed_take(text, sql_function_name(function)));
    return text->pending.count > first + 1 ? close_call(text, function, (Symbol){0}, first)
                                           : VECTOR_POP(&text->pending);
}

static bool is_within(const Ir *ir, TermId term, uint32_t levels) {
    for (uint32_t i = 0; i < term_count(ir, term); i++)
        if (!levels || !is_within(ir, term_child(ir, term, i), levels - 1)) return false;
    return true;
}

TermId printed_term(PrintedText *text) {
    static const char *const directions[] = {"ASC NULLS LAST", "ASC NULLS FIRST",
                                             SQL_DESCENDING_NULLS_LAST, SQL_DESCENDING_NULLS_FIRST};
    if (text->depth > SQL_MAX_DEPTH) return printed_expected(text, "fewer levels of terms");
    text->depth++;
    TermId term = read_junction(text, FUNCTION_OR);
    /* A chain of operators is deep without brackets. */
    if (!--text->depth && !is_within(text->ir, term, SQL_MAX_DEPTH + 1))
        return printed_expected(text, "fewer levels of terms");
    const char *direction = take_any(text, directions, COUNT_OF(directions));
    return direction ? named(text, direction, &term, 1) : term;
}

#include "replay/sql/expression.h"

#include "frontend/sql/names.h"
#include "frontend/sql/sql.h"

#include <float.h>

const char *call_name(const Ir *ir, TermId call) {
    Function function = term_of(ir, call)->function;
    return function_is_named(function) ? term_text(ir, call) : sql_function_name(function);
}

static Expression *refuse(const Resolver *resolver, const char *why, TermId term) {
    Text text = {0};
    sql_print_term(&resolver->store->replay->ir, term, &text);
    fail(resolver->error, "%s %.200s", why, text_string(&text));
    text_free(&text);
    return NULL;
}

static bool resolve_children(const Resolver *resolver, TermId term, uint32_t count,
                             Expressions *bound) {
    Replay *replay = resolver->store->replay;
    *bound = (Expressions){ARENA_NEW(&replay->arena, Expression *, count), count};
    for (uint32_t i = 0; i < count; i++)
        TRY(bound->items[i] = resolve_term(resolver, term_child(&replay->ir, term, i)));
    return true;
}

bool resolve_terms(const Resolver *resolver, TermId list, Expressions *expressions) {
    return resolve_children(resolver, list, term_count(&resolver->store->replay->ir, list),
                            expressions);
}

static Expression *resolve_operands(const Resolver *resolver, Expression *call, TermId operands,
                                    uint32_t count) {
    if (!resolve_children(resolver, operands, count, &call->operands)) return NULL;
    call->arguments = ARENA_NEW(&resolver->store->replay->arena, Datum, count);
    for (uint32_t i = 0; i < count; i++) {
        const Expression *operand = call->operands.items[i];
        call->first_column = MIN(call->first_column, operand->first_column);
        call->end_column = MAX(call->end_column, operand->end_column);
        call->reads_measure |= operand->reads_measure;
        call->reads_outer |= operand->reads_outer;
    }
    return call;
}

static Expression *resolve_call(const Resolver *resolver, Expression *call) {
    Replay *replay = resolver->store->replay;
    const Ir *ir = &replay->ir;
    uint32_t count = term_count(ir, call->term);
    TermId last = count ? term_child(ir, call->term, count - 1) : EMPTY_LIST;
    Function function = term_of(ir, call->term)->function;
    if (function == FUNCTION_AND || function == FUNCTION_OR) {
        call->kind = function == FUNCTION_AND ? EXPRESSION_AND : EXPRESSION_OR;
        return resolve_operands(resolver, call, call->term, count);
    }
    if (function == FUNCTION_OUTER) {
        call->kind = EXPRESSION_OUTER;
        call->position = count > 1 ? (uint32_t)MIN(MAX(term_of(ir, last)->number, 1), 1e6) : 1;
        call->term = term_child(ir, call->term, 0);
        call->reads_outer = true;
        return call;
    }
    count -= term_is_named(ir, last, SQL_AS_OF);
    bool is_list = term_of(ir, call->term)->kind == TERM_LIST;
    call->scalar = scalar_named(is_list ? SQL_ARRAY : call_name(ir, call->term), count);
    if (!call->scalar) return refuse(resolver, "there is no implementation of", call->term);

    bool any = term_is_named(ir, last, "ANY");
    bool quantified = (any || term_is_named(ir, last, "ALL")) && count == 2 && !is_list &&
                      term_count(ir, last) == 1;
    call->kind = !quantified ? EXPRESSION_CALL : any ? EXPRESSION_ANY : EXPRESSION_ALL;
    TermId operands = call->term;
    if (quantified)
        operands = ir_list(&replay->ir,
                           (TermId[]){term_child(ir, operands, 0), term_child(ir, last, 0)}, 2);
    return resolve_operands(resolver, call, operands, count);
}

Expression *resolve_term(const Resolver *resolver, TermId term) {
    Store *store = resolver->store;
    const Ir *ir = &store->replay->ir;
    Expression *bound = ARENA_NEW(&store->replay->arena, Expression, 1);
    *bound = (Expression){.term = term, .first_column = UINT32_MAX};
    HeadingColumn column;
    uint32_t position = heading_find(store, resolver->heading, term, &column);
    if (position != NO_INDEX) {
        *bound = (Expression){EXPRESSION_COLUMN,
                              term,
                              .position = position,
                              .field = column.field,
                              .first_column = position,
                              .end_column = position + 1,
                              .reads_measure = column.is_measure};
        if (column.field) column.field->is_read = true;
        return bound;
    }
    const Term *found = term_of(ir, term);
    switch ((TermKind)found->kind) {
    case TERM_NUMBER: {
        Datum whole = datum_rounded(DATUM_INTEGER, found->number);
        bool is_integer = !found->function && whole.kind == DATUM_INTEGER &&
                          (double)whole.integer == found->number;
        bound->value = is_integer ? whole : datum_number(found->number);
        return bound;
    }
    case TERM_STRING:
        bound->value = datum_text(&store->values, term_text(ir, term), strlen(term_text(ir, term)));
        return bound;
    case TERM_COLUMN:
    case TERM_INPUT: return refuse(resolver, "the input has no column", term);
    default: return resolve_call(resolver, bound);
    }
}

static bool has_columns(Store *store, const Heading *heading, TermId term) {
    const Ir *ir = &store->replay->ir;
    if (term_of(ir, term)->kind == TERM_COLUMN)
        return heading_find(store, heading, term, &(HeadingColumn){0}) != NO_INDEX;
    for (uint32_t i = 0; i < term_count(ir, term); i++)
        TRY(has_columns(store, heading, term_child(ir, term, i)));
    return true;
}

const Enclosing *resolve_outer(Store *store, Expression *outer) {
    const Enclosing *scope = store->scope;
    for (uint32_t place = 0; scope; scope = scope->outer)
        if (scope->heading && has_columns(store, scope->heading, outer->term) &&
            ++place == outer->position)
            break;
    if (scope && scope->heading != outer->outer_heading) {
        Error ignored;
        outer->outer_heading = scope->heading;
        outer->in_outer_row =
            resolve_term(&(Resolver){store, scope->heading, &ignored}, outer->term);
    }
    return outer->in_outer_row ? scope : NULL;
}

HeadingColumn expression_column(const Expression *expression, TermId name) {
    return (HeadingColumn){name, expression->field, expression->reads_measure};
}

ScalarCall evaluation_call(const Evaluation *evaluation) {
    Store *store = evaluation->store;
    return (ScalarCall){.pool = &store->values,
                        .now_ms = evaluation->now_ms,
                        .is_clickhouse = store->replay->language == LANGUAGE_CLICKHOUSE};
}

static Datum evaluate_quantified(ScalarCall call, bool any) {
    Datum subject = call.arguments[0], array = call.arguments[1], result = datum_boolean(!any);
    if (array.kind != DATUM_ARRAY) return array.kind <= DATUM_ERROR ? array : WRONG_TYPE;
    for (uint32_t i = 0; i < array.count; i++) {
        call.arguments[0] = subject;
        call.arguments[1] = array.items[i];
        result = scalar_junction(result, scalar_call(&call), any);
    }
    return result;
}

static Datum evaluate_junction(const Evaluation *evaluation, Expressions tests, const Tuple *row,
                               bool decisive) {
    Datum result = datum_boolean(!decisive);
    for (uint32_t i = 0; i < tests.count; i++) {
        result = scalar_junction(result, evaluate(evaluation, tests.items[i], row), decisive);
        if (result.kind == DATUM_BOOLEAN && result.integer == decisive) break;
    }
    return result;
}

static Datum evaluate_call(const Evaluation *evaluation, Expression *expression, const Tuple *row) {
    ExpressionKind kind = expression->kind;
    if (kind == EXPRESSION_AND || kind == EXPRESSION_OR)
        return evaluate_junction(evaluation, expression->operands, row, kind == EXPRESSION_OR);
    ScalarCall call = evaluation_call(evaluation);
    call.scalar = expression->scalar;
    call.arguments = expression->arguments;
    call.count = expression->operands.count;
    for (uint32_t i = 0; i < call.count; i++)
        call.arguments[i] = evaluate(evaluation, expression->operands.items[i], row);
    return kind == EXPRESSION_CALL ? scalar_call(&call)
                                   : evaluate_quantified(call, kind == EXPRESSION_ANY);
}

static Datum evaluate_outer(const Evaluation *evaluation, Expression *outer) {
    const Enclosing *scope = resolve_outer(evaluation->store, outer);
    if (!scope || !scope->row) return datum_error("no enclosing row has what outer() reads");
    return evaluate(evaluation, outer->in_outer_row, scope->row);
}

/* Literals are decimals, so 0.06 + 0.01 is 0.07. */
static Datum evaluate_constant(const Evaluation *evaluation, Expression *call) {
    Datum value = evaluate_call(evaluation, call, NULL);
    Function function = term_of(&evaluation->store->replay->ir, call->term)->function;
    if (value.kind != DATUM_NUMBER || call->reads_outer || function < FUNCTION_ADD ||
        function > FUNCTION_MULTIPLY)
        return value;
    char digits[32];
    snprintf(digits, sizeof digits, "%.*g", DBL_DIG, value.number);
    return datum_number(strtod(digits, NULL));
}

Datum evaluate(const Evaluation *evaluation, Expression *expression, const Tuple *row) {
    if (expression->kind == EXPRESSION_LITERAL) return expression->value;
    if (expression->kind == EXPRESSION_COLUMN) return tuple_cell(row, expression->position);
    if (expression->end_column) return evaluate_call(evaluation, expression, row);
    const Enclosing *scope = evaluation->store->scope;
    uint64_t serial = scope && expression->reads_outer ? scope->serial : 0;
    if (!expression->has_value || expression->value_time_ms != evaluation->now_ms ||
        expression->value_scope != serial) {
        expression->value = expression->kind == EXPRESSION_OUTER
                                ? evaluate_outer(evaluation, expression)
                                : evaluate_constant(evaluation, expression);
        expression->has_value = true;
        expression->value_time_ms = evaluation->now_ms;
        expression->value_scope = serial;
    }
    return expression->value;
}

Datum evaluate_tests(const Evaluation *evaluation, Expressions tests, const Tuple *row) {
    return evaluate_junction(evaluation, tests, row, false);
}

bool evaluation_accepts(const Evaluation *evaluation, Datum value) {
    if (value.kind != DATUM_ERROR) return true;
    return strstr(value.text, NOT_SUPPORTED)
               ? machine_give_up(evaluation->machine, "%s", value.text)
               : machine_fail(evaluation->machine, "%s", value.text);
}

bool evaluate_all(const Evaluation *evaluation, Expressions expressions, const Tuple *row,
                  Datum *values) {
    for (uint32_t i = 0; i < expressions.count; i++) {
        values[i] = evaluate(evaluation, expressions.items[i], row);
        TRY(evaluation_accepts(evaluation, values[i]));
    }
    return true;
}

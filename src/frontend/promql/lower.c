#include "frontend/promql/lower.h"

#include "frontend/promql/regex.h"
#include "frontend/promql/selector.h"

#include <math.h>

void promql_push_term(Parser *parser, TermList *list, TermId term) {
    if (list->count == list->capacity) {
        list->capacity = MAX(2 * list->capacity, 8);
        TermId *items = ARENA_NEW(parser->arena, TermId, list->capacity);
        if (list->count) memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = term;
}

const char *promql_type_name(Type type) {
    return type == TYPE_SCALAR   ? "a scalar"
           : type == TYPE_VECTOR ? "an instant vector"
           : type == TYPE_RANGE  ? "a range vector"
                                 : "a string";
}

double promql_compute(Function function, double left, double right) {
    switch (function) {
    case FUNCTION_ADD: return left + right;
    case FUNCTION_SUBTRACT: return left - right;
    case FUNCTION_MULTIPLY: return left * right;
    case FUNCTION_DIVIDE: return left / right;
    case FUNCTION_MODULO: return fmod(left, right);
    case FUNCTION_POWER: return pow(left, right);
    case FUNCTION_ATAN2: return atan2(left, right);
    case FUNCTION_EQUAL: return left == right;
    case FUNCTION_NOT_EQUAL: return left != right;
    case FUNCTION_LESS: return left < right;
    case FUNCTION_LESS_OR_EQUAL: return left <= right;
    case FUNCTION_GREATER: return left > right;
    default: CHECK(function == FUNCTION_GREATER_OR_EQUAL); return left >= right;
    }
}

/* ---- Building nodes ---- */

static Expression *new_expression(Parser *parser, const char *start, Type type) {
    Expression *expression = ARENA_NEW(parser->arena, Expression, 1);
    expression->start = start;
    expression->type = type;
    return expression;
}

static Expression *new_number(Parser *parser, const char *start, double number) {
    Expression *literal = new_expression(parser, start, TYPE_SCALAR);
    literal->number = number;
    return literal;
}

Expression *promql_literal(Parser *parser, const Token *token) {
    if (token->kind == TOKEN_NUMBER) return new_number(parser, token->start, token->number);
    Expression *literal = new_expression(parser, token->start, TYPE_STRING);
    literal->string = token->string;
    return literal;
}

static Expression *new_node(Parser *parser, const char *start, Type type) {
    Expression *result = new_expression(parser, start, type);
    result->node = ARENA_NEW(parser->arena, Node, 1);
    result->depth = 1;
    return result;
}

static void add_input(Parser *parser, Expression *result, const Expression *input) {
    CHECK(result->node->input_count < MAX_INPUTS);
    result->node->inputs[result->node->input_count++] = input->node;
    result->depth = MAX(result->depth, input->depth + 1);
    check_depth(parser, result->start, result->depth);
}

Expression *promql_wrap(Parser *parser, const char *start, Type type, Operation operation,
                        const Expression *input) {
    Expression *result = new_node(parser, start, type);
    if (input) add_input(parser, result, input);
    result->node->operation = ir_operation(parser->ir, operation);
    return result;
}

static bool has_series(const Expression *expression) {
    return expression->type == TYPE_VECTOR || expression->type == TYPE_RANGE;
}

/* `operation` on a list of operands, of which at most one has series and becomes input 0. */
static Expression *apply(Parser *parser, const char *start, Type type, Operation operation,
                         const Expression *operands) {
    Ir *ir = parser->ir;
    Expression *result = new_node(parser, start, type);
    for (const Expression *operand = operands; operand; operand = operand->next)
        if (has_series(operand)) add_input(parser, result, operand);

    TermList terms = {0};
    for (const Expression *operand = operands; operand; operand = operand->next) {
        if (has_series(operand)) {
            if (operation.kind != OPERATOR_AGGREGATE)
                promql_push_term(parser, &terms, ir_input(ir, 0));
        } else if (operand->node) {
            promql_push_term(parser, &terms, ir_input(ir, result->node->input_count));
            add_input(parser, result, operand);
        } else {
            promql_push_term(parser, &terms,
                             operand->type == TYPE_STRING ? ir_string(ir, operand->string)
                                                          : ir_number(ir, operand->number));
        }
    }
    if (operation.kind == OPERATOR_FILTER) {
        TermId comparison = ir_call(ir, operation.function, terms.items, terms.count);
        operation = (Operation){.kind = OPERATOR_FILTER, .predicate = ir_set(ir, &comparison, 1)};
    } else if (terms.count) {
        operation.arguments = ir_list(ir, terms.items, terms.count);
    }
    result->node->operation = ir_operation(ir, operation);
    return result;
}

/* ---- Operators ---- */

static void check_operand(Parser *parser, Function function, const Expression *operand) {
    bool is_set = function_is_set_operator(function);
    if (operand->type == TYPE_VECTOR || (operand->type == TYPE_SCALAR && !is_set)) return;
    promql_refuse(parser, operand->start, "\"%s\" needs %san instant vector, not %s",
                  function_name(function), is_set ? "" : "a scalar or ",
                  promql_type_name(operand->type));
}

Expression *promql_lower_sign(Parser *parser, const char *start, double sign, Expression *operand) {
    check_operand(parser, sign < 0 ? FUNCTION_NEGATE : FUNCTION_ADD, operand);
    if (!operand->node) return new_number(parser, start, sign * operand->number);
    if (sign < 0)
        return apply(parser, start, operand->type,
                     (Operation){.kind = OPERATOR_PROJECT, .function = FUNCTION_NEGATE}, operand);
    operand->start = start;
    if (operand->form == FORM_SELECTOR) operand->form = FORM_SIGNED_SELECTOR;
    return operand;
}

Expression *promql_lower_binary(Parser *parser, const BinaryOperator *binary, Expression *left,
                                Expression *right) {
    Function function = binary->join.function;
    check_operand(parser, function, left);
    check_operand(parser, function, right);
    if (left->type == TYPE_VECTOR && right->type == TYPE_VECTOR) {
        Expression *join = promql_wrap(parser, left->start, TYPE_VECTOR, binary->join, left);
        add_input(parser, join, right);
        return join;
    }
    /* Prometheus lets an empty `on ()` pass, and ignores it. */
    if (!SAME_ID(binary->join.keys, EMPTY_LIST))
        promql_refuse(parser, binary->place, "matching on labels needs a vector on both sides");

    uint8_t flags = binary->join.flags & FLAG_BOOL;
    bool filters = function_is_comparison(function) && !flags;
    Type type = left->type == right->type ? TYPE_SCALAR : TYPE_VECTOR;
    if (type == TYPE_SCALAR) {
        if (filters)
            promql_refuse(parser, binary->place, "a comparison between scalars needs \"bool\"");
        if (function == FUNCTION_TRIM_ABOVE || function == FUNCTION_TRIM_BELOW)
            promql_refuse(parser, binary->place, "\"%s\" cannot be used between scalars",
                          function_name(function));
        if (!left->node && !right->node) {
            left->number = promql_compute(function, left->number, right->number);
            return left;
        }
    }
    left->next = right;
    Operation operation = {
        .kind = filters ? OPERATOR_FILTER : OPERATOR_PROJECT, .function = function, .flags = flags};
    return apply(parser, left->start, type, operation, left);
}

/* ---- Aggregations and calls ---- */

static void check_arguments(Parser *parser, const char *start, const Signature *signature,
                            const Expression *arguments) {
    size_t count = 0, most = strlen(signature->parameters);
    size_t least = most - (signature->last != LAST_REQUIRED);
    for (const Expression *argument = arguments; argument; argument = argument->next) count++;
    if (count < least || (count > most && signature->last != LAST_REPEATS)) {
        const char *bound = least == most ? "" : count < least ? "at least " : "at most ";
        size_t wanted = count < least ? least : most;
        promql_refuse(parser, start, "%s takes %s%zu argument%s, not %zu", signature->name, bound,
                      wanted, wanted == 1 ? "" : "s", count);
    }
    for (size_t i = 0; arguments; arguments = arguments->next, i++) {
        Type wanted = (Type)signature->parameters[MIN(i, most - 1)];
        if (arguments->type != wanted)
            promql_refuse(parser, arguments->start, "argument %zu of %s must be %s, not %s", i + 1,
                          signature->name, promql_type_name(wanted),
                          promql_type_name(arguments->type));
    }
}

static void check_label_name(Parser *parser, const Expression *name) {
    if (!symbol_length(&parser->ir->symbols, name->string))
        promql_refuse(parser, name->start, "a label name cannot be empty");
}

Expression *promql_lower_aggregation(Parser *parser, const char *start, Operation aggregate,
                                     Expression *arguments) {
    Function function = aggregate.function;
    Signature signature = {.name = function_name(function), .parameters = "v"};
    if (function == FUNCTION_TOPK || function == FUNCTION_BOTTOMK || function == FUNCTION_QUANTILE)
        signature.parameters = "sv";
    if (function == FUNCTION_COUNT_VALUES) signature.parameters = "tv";
    check_arguments(parser, start, &signature, arguments);
    if (function == FUNCTION_COUNT_VALUES) check_label_name(parser, arguments);
    return apply(parser, start, TYPE_VECTOR, aggregate, arguments);
}

/* Prometheus finds these faults only on evaluation, but then it always does. */
static void check_relabelling(Parser *parser, Function function, const Expression *arguments) {
    const Expression *destination = arguments->next, *source = destination->next->next;
    check_label_name(parser, destination);
    if (function == FUNCTION_LABEL_REPLACE)
        promql_check_replace_pattern(parser, source->next->start, source->next->string);
    else
        for (; source; source = source->next) check_label_name(parser, source);
}

static Expression *current_time_as_vector(Parser *parser, const char *start) {
    Operation time = {.kind = OPERATOR_CALL, .function = FUNCTION_TIME};
    Operation vector = {.kind = OPERATOR_CALL, .function = FUNCTION_VECTOR};
    return apply(parser, start, TYPE_VECTOR, vector, apply(parser, start, TYPE_SCALAR, time, NULL));
}

/* timestamp(x) is the time of x's sample, but timestamp(+x), like timestamp(x * 1), is now. */
static Expression *times_one(Parser *parser, Expression *vector) {
    BinaryOperator times = {.join.function = FUNCTION_MULTIPLY};
    return promql_lower_binary(parser, &times, vector, new_number(parser, vector->start, 1));
}

Expression *promql_lower_call(Parser *parser, const char *start, const Signature *signature,
                              Expression *arguments) {
    check_arguments(parser, start, signature, arguments);
    Function function = signature->function;
    Operation operation = {.kind = OPERATOR_CALL, .function = function};
    Type type = TYPE_VECTOR;
    switch (function) {
    case FUNCTION_NONE: return new_number(parser, start, M_PI);
    case FUNCTION_TIME:
    case FUNCTION_SCALAR: type = TYPE_SCALAR; break;
    case FUNCTION_LABEL_REPLACE:
    case FUNCTION_LABEL_JOIN: check_relabelling(parser, function, arguments); break;
    case FUNCTION_ABSENT:
    case FUNCTION_ABSENT_OVER_TIME:
        if (arguments->form == FORM_SELECTOR)
            operation.predicate = promql_absent_labels(parser, arguments->tests);
        break;
    case FUNCTION_TIMESTAMP:
        if (arguments->form == FORM_SIGNED_SELECTOR) arguments = times_one(parser, arguments);
        break;
    default:
        if (strchr(signature->parameters, TYPE_RANGE)) {
            operation.kind = OPERATOR_AGGREGATE;
            operation.grouping = GROUPING_SERIES;
        } else if (function >= FUNCTION_ABS && function <= FUNCTION_HISTOGRAM_STDVAR) {
            operation.kind = OPERATOR_PROJECT;
            if (!arguments) arguments = current_time_as_vector(parser, start);
        }
    }
    return apply(parser, start, type, operation, arguments);
}

Node *promql_lower_query(Parser *parser, Expression *query) {
    if (parser->request.span_ms > 0 && query->type != TYPE_SCALAR && query->type != TYPE_VECTOR)
        promql_refuse(parser, query->start,
                      "a range query must give a scalar or an instant vector, not %s",
                      promql_type_name(query->type));
    if (query->node) return query->node;
    return apply(parser, query->start, query->type, (Operation){.kind = OPERATOR_PROJECT}, query)
        ->node;
}

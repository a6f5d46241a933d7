#include "frontend/sql/bind/binder.h"

Terms bind_expressions(Binder *binder, const NameScope *scope, Syntax *const *syntax,
                       size_t count) {
    Terms terms = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(binder->draft, &terms, bind_expression(binder, scope, syntax[i]));
    return terms;
}

void forbid_calls(Binder *binder, const Block *block, TermId term, uint8_t unwanted,
                  const char *place) {
    if (draft_holds(binder->draft, term, unwanted & HOLDS_MEASURE))
        REFUSE(binder, block->measure_location, "an aggregate is not allowed in %s", place);
    if (draft_holds(binder->draft, term, unwanted & HOLDS_WINDOW))
        REFUSE(binder, block->window_location, "a window function is not allowed in %s", place);
}

TermId bind_plain(Binder *binder, const NameScope *scope, const Syntax *syntax, const char *place) {
    TermId term = bind_expression(binder, scope, syntax);
    forbid_calls(binder, scope->block, term, HOLDS_MEASURE | HOLDS_WINDOW, place);
    return term;
}

static TermId bind_total(Binder *binder, const NameScope *scope, const char *name,
                         Syntax *const *arguments, size_t count) {
    Terms terms = bind_expressions(binder, scope, arguments, count);
    read_times(binder, name, terms);
    return draft_named(binder->draft, FUNCTION_NAMED_TOTAL, name, terms.items, terms.count);
}

static TermId bind_or_null(Binder *binder, const NameScope *scope, const Syntax *syntax) {
    return syntax ? bind_expression(binder, scope, syntax) : draft_null(binder->draft);
}

static TermId bind_case(Binder *binder, const NameScope *scope, const PgQuery__CaseExpr *choice) {
    Draft *draft = binder->draft;
    Terms parts = {0};
    if (choice->arg) PUSH(draft, &parts, bind_expression(binder, scope, choice->arg));
    for (size_t i = 0; i < choice->n_args; i++) {
        PUSH(draft, &parts, bind_expression(binder, scope, choice->args[i]->case_when->expr));
        PUSH(draft, &parts, bind_expression(binder, scope, choice->args[i]->case_when->result));
    }
    PUSH(draft, &parts, bind_or_null(binder, scope, choice->defresult));
    return draft_named(draft, FUNCTION_NAMED_TOTAL, choice->arg ? SQL_CASE_OF : SQL_CASE,
                       parts.items, parts.count);
}

static TermId bind_truth_test(Binder *binder, const NameScope *scope,
                              const PgQuery__BooleanTest *test) {
    Draft *draft = binder->draft;
    TermId operand = bind_expression(binder, scope, test->arg);
    switch (test->booltesttype) {
    case PG_QUERY__BOOL_TEST_TYPE__IS_TRUE: return TOTAL(draft, SQL_IS_TRUE, operand);
    case PG_QUERY__BOOL_TEST_TYPE__IS_NOT_TRUE: return TOTAL(draft, "IS NOT TRUE", operand);
    case PG_QUERY__BOOL_TEST_TYPE__IS_FALSE: return TOTAL(draft, "IS FALSE", operand);
    case PG_QUERY__BOOL_TEST_TYPE__IS_NOT_FALSE: return TOTAL(draft, SQL_IS_NOT_FALSE, operand);
    case PG_QUERY__BOOL_TEST_TYPE__IS_UNKNOWN: return CALL(draft, FUNCTION_IS_NULL, operand);
    default: return CALL(draft, FUNCTION_IS_NOT_NULL, operand);
    }
}

/* a[1], a[1:2] and (a).b. */
static TermId bind_indirection(Binder *binder, const NameScope *scope,
                               const PgQuery__AIndirection *path) {
    Draft *draft = binder->draft;
    TermId term = bind_expression(binder, scope, path->arg);
    for (size_t i = 0; i < path->n_indirection; i++) {
        const Syntax *step = path->indirection[i];
        if (SYNTAX_IS(step, A_STAR))
            REFUSE(binder, syntax_location(path->arg), "\".*\" of a value is not supported");
        if (SYNTAX_IS(step, STRING)) {
            term = TOTAL(draft, SQL_FIELD, term, draft_string(draft, step->string->sval));
            continue;
        }
        const PgQuery__AIndices *index = step->a_indices;
        TermId parts[3] = {term};
        uint32_t count = 1;
        if (index->is_slice)
            parts[count++] = index->lidx ? bind_expression(binder, scope, index->lidx)
                                         : draft_keyword(draft, SQL_OPEN_BOUND);
        parts[count++] = index->uidx ? bind_expression(binder, scope, index->uidx)
                                     : draft_keyword(draft, SQL_OPEN_BOUND);
        term = draft_named(draft, FUNCTION_NAMED_TOTAL, SQL_ELEMENT, parts, count);
    }
    return term;
}

static TermId bind_labelled(Binder *binder, const NameScope *scope, const char *name,
                            const Syntax *operand, const char *label) {
    TermId value = bind_expression(binder, scope, operand);
    TermId text = draft_string(binder->draft, label);
    return TOTAL(binder->draft, name, value, text);
}

static TermId bind_by_kind(Binder *binder, const NameScope *scope, const Syntax *syntax) {
    switch (syntax->node_case) {
    case PG_QUERY__NODE__NODE_COLUMN_REF: return bind_column(binder, scope, syntax->column_ref);
    case PG_QUERY__NODE__NODE_A_CONST: return bind_constant(binder, syntax->a_const);
    case PG_QUERY__NODE__NODE_A_EXPR: return bind_operator(binder, scope, syntax->a_expr);
    case PG_QUERY__NODE__NODE_BOOL_EXPR: return bind_boolean(binder, scope, syntax->bool_expr);
    case PG_QUERY__NODE__NODE_FUNC_CALL: return bind_call(binder, scope, syntax->func_call);
    case PG_QUERY__NODE__NODE_TYPE_CAST: return bind_cast(binder, scope, syntax->type_cast);
    case PG_QUERY__NODE__NODE_SUB_LINK: return bind_subquery(binder, scope, syntax->sub_link);
    case PG_QUERY__NODE__NODE_CASE_EXPR: return bind_case(binder, scope, syntax->case_expr);
    case PG_QUERY__NODE__NODE_BOOLEAN_TEST:
        return bind_truth_test(binder, scope, syntax->boolean_test);
    case PG_QUERY__NODE__NODE_A_INDIRECTION:
        return bind_indirection(binder, scope, syntax->a_indirection);
    case PG_QUERY__NODE__NODE_GROUPING_FUNC:
        return bind_grouping(binder, scope, syntax->grouping_func);
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
        return bind_value_function(binder, syntax->sqlvalue_function);
    case PG_QUERY__NODE__NODE_NULL_TEST: {
        bool null = syntax->null_test->nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NULL;
        TermId operand = bind_expression(binder, scope, syntax->null_test->arg);
        return CALL(binder->draft, null ? FUNCTION_IS_NULL : FUNCTION_IS_NOT_NULL, operand);
    }
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
        return bind_total(binder, scope, SQL_COALESCE, syntax->coalesce_expr->args,
                          syntax->coalesce_expr->n_args);
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR: {
        const PgQuery__MinMaxExpr *call = syntax->min_max_expr;
        bool least = call->op == PG_QUERY__MIN_MAX_OP__IS_LEAST;
        return bind_total(binder, scope, least ? "least" : "greatest", call->args, call->n_args);
    }
    case PG_QUERY__NODE__NODE_ROW_EXPR:
        return bind_total(binder, scope, SQL_ROW, syntax->row_expr->args, syntax->row_expr->n_args);
    case PG_QUERY__NODE__NODE_A_ARRAY_EXPR:
        return bind_total(binder, scope, SQL_ARRAY, syntax->a_array_expr->elements,
                          syntax->a_array_expr->n_elements);
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE: {
        const PgQuery__CollateClause *clause = syntax->collate_clause;
        return bind_labelled(binder, scope, SQL_COLLATE, clause->arg,
                             joined_name(binder, clause->collname, clause->n_collname));
    }
    case PG_QUERY__NODE__NODE_NAMED_ARG_EXPR:
        return bind_labelled(binder, scope, SQL_NAMED_ARGUMENT, syntax->named_arg_expr->arg,
                             syntax->named_arg_expr->name);
    default: REFUSE(binder, syntax_location(syntax), "this kind of expression is not supported");
    }
}

TermId bind_expression(Binder *binder, const NameScope *scope, const Syntax *syntax) {
    binder_enter(binder);
    TermId term = bind_by_kind(binder, scope, syntax);
    binder_leave(binder);
    return term;
}

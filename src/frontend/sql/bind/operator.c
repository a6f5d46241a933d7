/* Operators and tests, in the forms that rules look for. */
#include "frontend/sql/bind/binder.h"

static Function known_operator(const char *name) {
    static const struct {
        const char *name;
        Function function;
    } known[] = {
        {"=", FUNCTION_EQUAL},    {"<>", FUNCTION_NOT_EQUAL},
        {"<", FUNCTION_LESS},     {"<=", FUNCTION_LESS_OR_EQUAL},
        {">", FUNCTION_GREATER},  {">=", FUNCTION_GREATER_OR_EQUAL},
        {"+", FUNCTION_ADD},      {"-", FUNCTION_SUBTRACT},
        {"*", FUNCTION_MULTIPLY}, {"/", FUNCTION_DIVIDE},
        {"%", FUNCTION_MODULO},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(known[i].name, name) == 0) return known[i].function;
    return FUNCTION_NONE;
}

static TermId make_comparison(Draft *draft, Function function, TermId left, TermId right) {
    if (!draft_holds(draft, left, HOLDS_COLUMN) && draft_holds(draft, right, HOLDS_COLUMN))
        return CALL(draft, comparison_mirrored(function), right, left);
    return CALL(draft, function, left, right);
}

/* PostgreSQL gives a string the type of the other operand. Where that type is not known, a word
 * such as 'today' is taken for text only in a test of equality. */
static TermId typed_like(Binder *binder, TermId term, TermId other, Function function) {
    ColumnKind type = facts_of(binder->draft, other)->type;
    bool ordered = function && function != FUNCTION_EQUAL && function != FUNCTION_NOT_EQUAL;
    bool is_time = type == TYPE_TIMESTAMP || (ordered && type != TYPE_STRING);
    return is_time && !binder->draft->clickhouse ? read_as_time(binder, term) : term;
}

TermId make_operator(Binder *binder, const char *name, TermId left, TermId right) {
    Draft *draft = binder->draft;
    Function function = known_operator(name);
    left = typed_like(binder, left, right, function);
    right = typed_like(binder, right, left, function);
    if (function_is_comparison(function)) return make_comparison(draft, function, left, right);
    if (function) return CALL(draft, function, left, right);
    return draft_named(draft, strcmp(name, "||") == 0 ? FUNCTION_NAMED_TOTAL : FUNCTION_NAMED, name,
                       TERM_ARRAY(left, right));
}

TermId make_not(Binder *binder, TermId test) {
    /* Not < and >=, which are both false of NaN in ClickHouse. */
    static const Function opposites[][2] = {{FUNCTION_EQUAL, FUNCTION_NOT_EQUAL},
                                            {FUNCTION_IN, FUNCTION_NOT_IN},
                                            {FUNCTION_IS_NULL, FUNCTION_IS_NOT_NULL}};
    Draft *draft = binder->draft;
    const Ir *ir = &draft->ir;
    for (size_t i = 0; i < 2 * COUNT_OF(opposites); i++) {
        if (term_of(ir, test)->function != opposites[i / 2][i % 2]) continue;
        uint32_t count = term_count(ir, test);
        TermId children[] = {term_child(ir, test, 0), term_child(ir, test, count - 1)};
        /* A row with some NULLs is neither NULL nor NOT NULL. */
        if (term_is_total(ir, children[0], SQL_ROW)) break;
        return draft_call(draft, opposites[i / 2][1 - i % 2], children, count);
    }
    return TOTAL(draft, SQL_NOT, test);
}

static bool is_literal(const Draft *draft, TermId term) {
    TermKind kind = term_of(&draft->ir, term)->kind;
    return kind == TERM_NUMBER || kind == TERM_STRING;
}

/* `x = 1 OR x IN (2, 3)` as one IN; else EMPTY_LIST. */
static TermId merge_equalities(Draft *draft, Terms tests) {
    const Ir *ir = &draft->ir;
    Terms literals = {0};
    TermId subject = EMPTY_LIST;
    for (uint32_t i = 0; i < tests.count; i++) {
        Function function = term_of(ir, tests.items[i])->function;
        if (function != FUNCTION_EQUAL && function != FUNCTION_IN) return EMPTY_LIST;
        TermId left = term_child(ir, tests.items[i], 0), right = term_child(ir, tests.items[i], 1);
        if (i > 0 && !SAME_ID(left, subject)) return EMPTY_LIST;
        if (function == FUNCTION_EQUAL && !is_literal(draft, right)) return EMPTY_LIST;
        subject = left;
        if (function == FUNCTION_EQUAL) PUSH(draft, &literals, right);
        draft_spend(draft, term_count(ir, right));
        for (uint32_t j = 0; j < term_count(ir, right); j++)
            PUSH(draft, &literals, term_child(ir, right, j));
    }
    return CALL(draft, FUNCTION_IN, subject, draft_set(draft, literals.items, literals.count));
}

/* The parser makes one list of `(a AND b) AND c`, and BETWEEN must give what its two tests do. */
static TermId make_junction(Draft *draft, Function function, Terms tests) {
    const Ir *ir = &draft->ir;
    TermId first = tests.items[0];
    if (term_of(ir, first)->function != function)
        return draft_call(draft, function, tests.items, tests.count);
    Terms all = {0};
    draft_spend(draft, term_count(ir, first));
    for (uint32_t i = 0; i < term_count(ir, first); i++)
        PUSH(draft, &all, term_child(ir, first, i));
    for (uint32_t i = 1; i < tests.count; i++) PUSH(draft, &all, tests.items[i]);
    return draft_call(draft, function, all.items, all.count);
}

TermId bind_boolean(Binder *binder, const NameScope *scope, const PgQuery__BoolExpr *expression) {
    Draft *draft = binder->draft;
    Terms tests = bind_expressions(binder, scope, expression->args, expression->n_args);
    if (expression->boolop == PG_QUERY__BOOL_EXPR_TYPE__NOT_EXPR)
        return make_not(binder, tests.items[0]);
    if (expression->boolop == PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR)
        return make_junction(draft, FUNCTION_AND, tests);
    TermId merged = merge_equalities(draft, tests);
    return SAME_ID(merged, EMPTY_LIST) ? make_junction(draft, FUNCTION_OR, tests) : merged;
}

static TermId make_in(Draft *draft, TermId subject, Terms items, bool negated) {
    bool literals = true;
    for (uint32_t i = 0; i < items.count; i++) literals &= is_literal(draft, items.items[i]);
    if (!literals)
        return TOTAL(draft, negated ? "NOT IN" : "IN", subject,
                     draft_list(draft, items.items, items.count));
    return CALL(draft, negated ? FUNCTION_NOT_IN : FUNCTION_IN, subject,
                draft_set(draft, items.items, items.count));
}

static TermId make_between(Draft *draft, TermId subject, TermId low, TermId high, bool negated) {
    TermId above =
        make_comparison(draft, negated ? FUNCTION_LESS : FUNCTION_GREATER_OR_EQUAL, subject, low);
    TermId below =
        make_comparison(draft, negated ? FUNCTION_GREATER : FUNCTION_LESS_OR_EQUAL, subject, high);
    return CALL(draft, negated ? FUNCTION_OR : FUNCTION_AND, above, below);
}

static TermId bind_list_test(Binder *binder, const NameScope *scope, const PgQuery__AExpr *test,
                             TermId subject) {
    Draft *draft = binder->draft;
    const char *name = last_name(test->name, test->n_name);
    Terms items =
        bind_expressions(binder, scope, test->rexpr->list->items, test->rexpr->list->n_items);
    bool in = test->kind == PG_QUERY__A__EXPR__KIND__AEXPR_IN;
    for (uint32_t i = 0; i < items.count; i++)
        items.items[i] =
            typed_like(binder, items.items[i], subject, in ? FUNCTION_EQUAL : FUNCTION_LESS);
    if (in) return make_in(draft, subject, items, *name == '<');
    bool negated = strncmp(name, "NOT", 3) == 0;
    TermId between = make_between(draft, subject, items.items[0], items.items[1], negated);
    if (!strstr(name, "SYMMETRIC")) return between;
    return CALL(draft, negated ? FUNCTION_AND : FUNCTION_OR, between,
                make_between(draft, subject, items.items[1], items.items[0], negated));
}

static TermId make_like(Draft *draft, const char *symbol, TermId subject, TermId pattern) {
    static const char *const names[2][2] = {{"LIKE", "ILIKE"}, {"NOT LIKE", "NOT ILIKE"}};
    const char *text = term_text(&draft->ir, pattern);
    /* A pattern that ends in its escape character is an error. */
    bool total = term_of(&draft->ir, pattern)->kind == TERM_STRING &&
                 (!*text || text[strlen(text) - 1] != '\\');
    return draft_named(draft, total ? FUNCTION_NAMED_TOTAL : FUNCTION_NAMED,
                       names[*symbol == '!'][strchr(symbol, '*') != NULL],
                       TERM_ARRAY(subject, pattern));
}

TermId bind_operator(Binder *binder, const NameScope *scope, const PgQuery__AExpr *expression) {
    Draft *draft = binder->draft;
    const char *name = joined_name(binder, expression->name, expression->n_name);
    if (!expression->lexpr) {
        TermId operand = bind_expression(binder, scope, expression->rexpr);
        if (strcmp(name, "+") == 0) return operand;
        if (strcmp(name, "-") == 0) return CALL(draft, FUNCTION_NEGATE, operand);
        return draft_named(draft, FUNCTION_NAMED, name, &operand, 1);
    }
    TermId left = bind_expression(binder, scope, expression->lexpr);
    if (SYNTAX_IS(expression->rexpr, LIST)) return bind_list_test(binder, scope, expression, left);
    TermId right = bind_expression(binder, scope, expression->rexpr);
    switch (expression->kind) {
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ANY:
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL: {
        bool any = expression->kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP_ANY;
        TermId items = TOTAL(draft, any ? "ANY" : "ALL", right);
        return draft_named(draft, FUNCTION_NAMED, name, TERM_ARRAY(left, items));
    }
    case PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT:
        return TOTAL(draft, "IS DISTINCT FROM", left, right);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_DISTINCT:
        return TOTAL(draft, "IS NOT DISTINCT FROM", left, right);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF: return TOTAL(draft, "nullif", left, right);
    case PG_QUERY__A__EXPR__KIND__AEXPR_LIKE:
    case PG_QUERY__A__EXPR__KIND__AEXPR_ILIKE: return make_like(draft, name, left, right);
    default: return make_operator(binder, name, left, right);
    }
}

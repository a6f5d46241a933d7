/* One SELECT, clause by clause, and set operations. */
#include "frontend/sql/bind/binder.h"

int select_location(const Select *select) {
    while (select->larg) select = select->larg;
    if (select->n_values_lists) return syntax_location(select->values_lists[0]->list->items[0]);
    return select->n_target_list ? select->target_list[0]->res_target->location : -1;
}

static const char *implicit_name(const Syntax *syntax) {
    while (SYNTAX_IS(syntax, TYPE_CAST)) syntax = syntax->type_cast->arg;
    if (SYNTAX_IS(syntax, COLUMN_REF))
        return last_name(syntax->column_ref->fields, syntax->column_ref->n_fields);
    if (SYNTAX_IS(syntax, FUNC_CALL))
        return last_name(syntax->func_call->funcname, syntax->func_call->n_funcname);
    if (SYNTAX_IS(syntax, COALESCE_EXPR)) return SQL_COALESCE;
    return SYNTAX_IS(syntax, CASE_EXPR) ? "case" : "?column?";
}

static void add_bound_items(Draft *draft, Block *block, const Result *result) {
    for (uint32_t i = 0; i < result->outputs.count; i++) {
        Output output = result->outputs.items[i];
        PUSH(draft, &block->items, (Item){.name = output.name, .term = output.term, .bound = true});
    }
}

/* Items are read later, when first needed, since they may name each other in any order. */
static void declare_item(Binder *binder, Block *block, const PgQuery__ResTarget *target) {
    Draft *draft = binder->draft;
    const PgQuery__ColumnRef *reference =
        SYNTAX_IS(target->val, COLUMN_REF) ? target->val->column_ref : NULL;
    if (reference && SYNTAX_IS(reference->fields[reference->n_fields - 1], A_STAR)) {
        size_t qualifiers = reference->n_fields - 1;
        Result fields = {0};
        expand_star(binder, &block->scope,
                    qualifiers ? last_name(reference->fields, qualifiers) : NULL, target->location,
                    &fields);
        add_bound_items(draft, block, &fields);
        return;
    }
    const char *name = *target->name ? target->name : implicit_name(target->val);
    if (*target->name)
        map_intern(&draft->names, name_key(KEY_ALIAS, block->serial, name), block->items.count);
    PUSH(draft, &block->items, (Item){.name = name, .syntax = target->val});
}

TermId item_term(Binder *binder, Block *block, Item *item) {
    if (item->bound) return item->term;
    Clause clause = block->clause;
    bool in_measure = block->in_measure;
    block->clause = CLAUSE_SELECT;
    block->in_measure = false;
    item->active = true;
    item->term = bind_expression(binder, &block->scope, item->syntax);
    if (binder->draft->clickhouse && draft_has_trait(binder->draft, item->term, TERM_VOLATILE))
        item->term = defer_value(binder, item->term);
    item->active = false;
    item->bound = true;
    block->clause = clause;
    block->in_measure = in_measure;
    return item->term;
}

Item *item_by_position(Binder *binder, Block *block, const Syntax *syntax, const char *clause) {
    if (!SYNTAX_IS(syntax, A_CONST) || syntax->a_const->val_case != PG_QUERY__A__CONST__VAL_IVAL)
        return NULL;
    int position = syntax->a_const->ival->ival, location = syntax->a_const->location;
    for (int i = 0; i < position && i < (int)block->items.count; i++)
        require_schema(binder, block->items.items[i].term, location, "a position");
    if (position < 1 || position > (int)block->items.count)
        REFUSE(binder, location, "%s %d names no select item", clause, position);
    draft_spend(binder->draft, (size_t)position / 4);
    return &block->items.items[position - 1];
}

static void bind_with(Binder *binder, Block *block, const PgQuery__WithClause *with) {
    Draft *draft = binder->draft;
    for (size_t i = 0; i < with->n_ctes; i++) {
        const PgQuery__CommonTableExpr *named = with->ctes[i]->common_table_expr;
        if (!SYNTAX_IS(named->ctequery, SELECT_STMT))
            REFUSE(binder, named->location, "only queries can be planned, and this changes data");
        if (named->search_clause || named->cycle_clause)
            REFUSE(binder, named->location, "SEARCH and CYCLE are not supported");
        const Select *select = named->ctequery->select_stmt;
        const char *name = named->ctename;
        KeyKind kind = KEY_NAMED_QUERY;
        uint32_t index = block->named_queries.count;
        if (strcmp(name, MARK_ALIAS) == 0 && select->n_target_list == 1) {
            const PgQuery__ResTarget *target = select->target_list[0]->res_target;
            name = target->name;
            kind = KEY_WITH_ITEM;
            index = block->with_items.count;
            PUSH(draft, &block->with_items, (Item){.name = name, .syntax = target->val});
        } else {
            block->recursive = with->recursive ? named : NULL;
            Result result =
                rename_outputs(binder, bind_select(binder, select, &block->empty),
                               named->aliascolnames, named->n_aliascolnames, named->location);
            block->recursive = NULL;
            PUSH(draft, &block->named_queries, result);
        }
        if (map_intern(&draft->names, name_key(kind, block->serial, name), index) != index)
            REFUSE(binder, named->location, "WITH defines \"%s\" twice", name);
    }
}

static Function set_function(const Select *select) {
    if (select->op == PG_QUERY__SET_OPERATION__SETOP_UNION)
        return select->all ? FUNCTION_UNION_ALL : FUNCTION_UNION;
    if (select->op == PG_QUERY__SET_OPERATION__SETOP_INTERSECT)
        return select->all ? FUNCTION_INTERSECT_ALL : FUNCTION_INTERSECT;
    return select->all ? FUNCTION_EXCEPT_ALL : FUNCTION_EXCEPT;
}

/* In ClickHouse, an ORDER BY or LIMIT after a set operation belongs to its last SELECT. */
static void hand_ordering_down(Binder *binder, Block *block) {
    const Select *select = block->select;
    if (!select->n_sort_clause && !select->limit_count && !select->limit_offset) return;
    Select *whole = ARENA_NEW(&binder->draft->arena, Select, 1);
    Select *last = ARENA_NEW(&binder->draft->arena, Select, 1);
    *last = *select->rarg;
    if (last->n_sort_clause || last->limit_count || last->limit_offset)
        REFUSE(binder, select_location(last), "this SELECT has two ORDER BY or LIMIT clauses");
    last->n_sort_clause = select->n_sort_clause;
    last->sort_clause = select->sort_clause;
    last->limit_count = select->limit_count;
    last->limit_offset = select->limit_offset;
    last->limit_option = select->limit_option;
    *whole = (Select){.op = select->op, .all = select->all, .larg = select->larg, .rarg = last};
    block->select = whole;
}

static Result bind_set(Binder *binder, Block *block) {
    Draft *draft = binder->draft;
    if (draft->clickhouse) hand_ordering_down(binder, block);
    const Select *select = block->select;
    Result left = bind_select(binder, select->larg, &block->empty);
    declare_previous_rows(binder, block, &left);
    Result right = bind_select(binder, select->rarg, &block->empty);
    int location = select_location(select->rarg);
    const char *name = function_name(set_function(select));
    require_schemas(binder, &left, location, name);
    require_schemas(binder, &right, location, name);
    if (left.outputs.count != right.outputs.count)
        REFUSE(binder, location, "the sides of %s have %u and %u columns", name, left.outputs.count,
               right.outputs.count);
    Relation *set = draft_relation(draft, RELATION_SET, left.relation, right.relation);
    set->function = set_function(select);
    if (block->reads_previous_rows)
        set->function = select->all ? FUNCTION_RECURSIVE_UNION_ALL : FUNCTION_RECURSIVE_UNION;
    for (uint32_t i = 0; i < left.outputs.count; i++)
        left.outputs.items[i].term = draft_define(draft, set, left.outputs.items[i].term)->term;
    for (uint32_t i = 0; i < right.outputs.count; i++)
        PUSH(draft, &set->terms, right.outputs.items[i].term);
    left.relation = set;
    return left;
}

static Terms bind_condition(Binder *binder, Block *block, const Syntax *syntax, uint8_t unwanted,
                            const char *clause) {
    Terms conjuncts = {0};
    if (!syntax) return conjuncts;
    TermId test = bind_expression(binder, &block->scope, syntax);
    forbid_calls(binder, block, test, unwanted, clause);
    draft_add_conjuncts(binder->draft, &conjuncts, test);
    return conjuncts;
}

/* FROM and the items' names, or else the whole of VALUES or a set operation. */
static Relation *bind_input(Binder *binder, Block *block) {
    const Select *select = block->select;
    if (select->larg || select->n_values_lists) {
        Result result = select->larg ? bind_set(binder, block) : bind_values(binder, block);
        add_source(binder, block, result, "", NULL, -1);
        add_bound_items(binder->draft, block, &result);
        block->scope.end = block->sources.count;
        return result.relation;
    }
    Relation *relation = bind_from(binder, block);
    block->scope.end = block->sources.count;
    block->clause = CLAUSE_SELECT;
    for (size_t i = 0; i < select->n_target_list; i++)
        declare_item(binder, block, select->target_list[i]->res_target);
    return relation;
}

static Result bind_clauses(Binder *binder, Block *block) {
    Draft *draft = binder->draft;
    Relation *relation = bind_input(binder, block);
    const Select *select = block->select;
    block->clause = CLAUSE_WHERE;
    Terms where =
        bind_condition(binder, block, select->where_clause, HOLDS_MEASURE | HOLDS_WINDOW, "WHERE");
    relation = add_filter(binder, block, relation, where);

    Terms items = {0};
    for (uint32_t i = 0; i < block->items.count; i++)
        PUSH(draft, &items, item_term(binder, block, &block->items.items[i]));
    block->clause = CLAUSE_GROUP;
    bind_group_by(binder, block);
    block->clause = CLAUSE_LATER;
    Terms having = bind_condition(binder, block, select->having_clause, HOLDS_WINDOW, "HAVING");
    Ordering ordering = bind_ordering(binder, block);

    Relation *window = block->window;
    if (select->n_group_clause || select->having_clause || block->aggregate->terms.count) {
        relation = add_aggregate(binder, block, relation);
        Terms *above[] = {&items, &having, &window->terms, &ordering.order, &ordering.first_keys};
        for (size_t i = 0; i < COUNT_OF(above); i++) regroup_all(binder, block, above[i]);
        relation = add_filter(binder, block, relation, having);
    }
    if (window->terms.count) {
        if (block->expansions.count)
            REFUSE(binder, block->window_location,
                   "a window function beside a function that returns rows is not supported");
        draft_set_input(draft, window, 0, attach_deferred(binder, relation, window->terms));
        relation = window;
    }
    return finish_select(binder, block, relation, items, ordering);
}

Result bind_select(Binder *binder, const Select *select, const NameScope *outer) {
    Draft *draft = binder->draft;
    if (select->into_clause || select->n_locking_clause)
        REFUSE(binder, select_location(select), "SELECT INTO and FOR UPDATE are not supported");
    binder_enter(binder);
    Block *block = ARENA_NEW(&draft->arena, Block, 1);
    block->select = select;
    block->serial = ++draft->serial;
    block->scope = block->empty = (NameScope){.block = block, .outer = outer};
    block->aggregate = draft_relation(draft, RELATION_AGGREGATE, NULL, NULL);
    block->window = draft_relation(draft, RELATION_WINDOW, NULL, NULL);
    declare_windows(binder, block);
    if (select->with_clause) bind_with(binder, block, select->with_clause);
    Result result = bind_clauses(binder, block);
    binder_leave(binder);
    return result;
}

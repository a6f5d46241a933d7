/* Joins as written in FROM. */
#include "frontend/sql/bind/binder.h"

/* The sources of a join's two sides, which see no enclosing query. */
typedef struct {
    NameScope left, right;
    int location;
} Sides;

Relation *make_join(Binder *binder, Function kind, Relation *left, Relation *right) {
    Relation *join = draft_relation(binder->draft, RELATION_JOIN, left, right);
    join->function = kind;
    return join;
}

static int item_location(const Syntax *item) {
    while (SYNTAX_IS(item, JOIN_EXPR)) item = item->join_expr->larg;
    if (SYNTAX_IS(item, RANGE_SUBSELECT))
        return select_location(item->range_subselect->subquery->select_stmt);
    return syntax_location(item);
}

static TermId take_field(Binder *binder, const NameScope *side, const char *name, int location) {
    Field *field = scope_find(binder, side, NULL, name, location);
    if (!field)
        REFUSE(binder, location, "the column \"%s\" must be on both sides of the join", name);
    field->merged = true;
    return field->term;
}

static StringVector common_names(Binder *binder, const Sides *sides) {
    Result left = {0}, right = {0};
    expand_star(binder, &sides->left, NULL, sides->location, &left);
    expand_star(binder, &sides->right, NULL, sides->location, &right);
    require_schemas(binder, &left, sides->location, "NATURAL JOIN");
    require_schemas(binder, &right, sides->location, "NATURAL JOIN");
    StringVector names = {0};
    for (uint32_t i = 0; i < left.outputs.count; i++) {
        const char *name = left.outputs.items[i].name;
        if (scope_find(binder, &sides->right, NULL, name, sides->location))
            PUSH(binder->draft, &names, name);
    }
    return names;
}

/* USING and NATURAL: each pair of columns becomes one, which `*` lists first. */
static Terms merge_columns(Binder *binder, const PgQuery__JoinExpr *join, const Sides *sides) {
    Draft *draft = binder->draft;
    StringVector names = join->is_natural ? common_names(binder, sides) : (StringVector){0};
    for (size_t i = 0; i < join->n_using_clause; i++)
        PUSH(draft, &names, join->using_clause[i]->string->sval);
    Terms conjuncts = {0};
    if (!names.count) return conjuncts;

    Source *merged =
        make_source(binder, join->join_using_alias ? join->join_using_alias->aliasname : "");
    for (uint32_t i = 0; i < names.count; i++) {
        TermId left = take_field(binder, &sides->left, names.items[i], sides->location);
        TermId right = take_field(binder, &sides->right, names.items[i], sides->location);
        PUSH(draft, &conjuncts, CALL(draft, FUNCTION_EQUAL, left, right));
        TermId term = join->jointype == PG_QUERY__JOIN_TYPE__JOIN_RIGHT ? right : left;
        if (join->jointype == PG_QUERY__JOIN_TYPE__JOIN_FULL)
            term = TOTAL(draft, SQL_COALESCE, left, right);
        add_field(binder, merged, names.items[i], term);
    }
    Block *block = sides->left.block;
    PUSH(draft, &block->sources, merged);
    for (uint32_t i = block->sources.count - 1; i > sides->left.begin; i--)
        block->sources.items[i] = block->sources.items[i - 1];
    block->sources.items[sides->left.begin] = merged;
    return conjuncts;
}

static Relation *join_on(Binder *binder, const Block *block, const PgQuery__JoinExpr *syntax,
                         Relation *left, Relation *right, Terms conjuncts) {
    Draft *draft = binder->draft;
    Terms plain = {0}, with_subqueries = {0};
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        Terms *place =
            draft_holds(draft, conjuncts.items[i], HOLDS_DEFERRED) ? &with_subqueries : &plain;
        PUSH(draft, place, conjuncts.items[i]);
    }
    if (syntax->jointype == PG_QUERY__JOIN_TYPE__JOIN_INNER) {
        Relation *join = make_join(binder, FUNCTION_INNER_JOIN, left, right);
        join->terms = plain;
        return add_filter(binder, block, join, with_subqueries);
    }
    bool full = syntax->jointype == PG_QUERY__JOIN_TYPE__JOIN_FULL;
    if (full && with_subqueries.count)
        REFUSE(binder, syntax_location(syntax->quals),
               "a subquery in the condition of a full join is not supported");
    bool swapped = syntax->jointype == PG_QUERY__JOIN_TYPE__JOIN_RIGHT;
    /* The optional side may read the other, so it can take any conjunct. */
    Relation *optional = add_filter(binder, block, swapped ? left : right, with_subqueries);
    Relation *join = make_join(binder, full ? FUNCTION_FULL_JOIN : FUNCTION_LEFT_JOIN,
                               swapped ? right : left, optional);
    join->terms = plain;
    return join;
}

Relation *bind_join(Binder *binder, const NameScope *lateral, const PgQuery__JoinExpr *join) {
    Block *block = lateral->block;
    binder_enter(binder);
    uint32_t begin = block->sources.count;
    Relation *left = bind_from_item(binder, lateral, join->larg);
    uint32_t middle = block->sources.count;
    bool sees_left = join->jointype == PG_QUERY__JOIN_TYPE__JOIN_INNER ||
                     join->jointype == PG_QUERY__JOIN_TYPE__JOIN_LEFT;
    NameScope with_left = {block, begin, middle, lateral};
    Relation *right = bind_from_item(binder, sees_left ? &with_left : lateral, join->rarg);

    Sides sides = {{block, begin, middle, NULL},
                   {block, middle, block->sources.count, NULL},
                   item_location(join->rarg)};
    Terms conjuncts = merge_columns(binder, join, &sides);
    NameScope both = {block, begin, block->sources.count, block->empty.outer};
    if (join->quals)
        draft_add_conjuncts(binder->draft, &conjuncts,
                            bind_plain(binder, &both, join->quals, "ON"));
    Result result = {.relation = join_on(binder, block, join, left, right, conjuncts)};
    if (join->alias) {
        expand_star(binder, &both, NULL, sides.location, &result);
        block->sources.count = begin;
        add_source(binder, block, result, "", join->alias, sides.location);
    }
    binder_leave(binder);
    return result.relation;
}

/* Relations inside expressions, and the filters that hold them. */
#include "frontend/sql/bind/binder.h"

static Deferred *defer(Draft *draft, Relation *relation, Terms *operands) {
    Deferred *deferred = ARENA_NEW(&draft->arena, Deferred, 1);
    *deferred = (Deferred){.relation = relation, .operands = operands};
    return deferred;
}

static TermId claim(Draft *draft, Deferred *deferred, TermId column) {
    TermFacts *facts = facts_of(draft, column);
    facts->column->deferred = deferred;
    facts->holds |= HOLDS_DEFERRED;
    for (uint32_t i = 0; i < deferred->operands->count; i++)
        facts->holds |= facts_of(draft, deferred->operands->items[i])->holds;
    return column;
}

/* The tests by which a row of the subquery makes ANY true, or ALL false. */
static void add_tests(Binder *binder, const PgQuery__SubLink *link, TermId subject,
                      const Result *result, Terms *tests) {
    Draft *draft = binder->draft;
    const Ir *ir = &draft->ir;
    uint32_t count = result->outputs.count;
    if (!count ||
        (count > 1 && !(term_is_total(ir, subject, SQL_ROW) && term_count(ir, subject) == count)))
        REFUSE(binder, link->location, "the subquery has %u columns, unlike its left side", count);
    const char *name =
        link->n_oper_name ? joined_name(binder, link->oper_name, link->n_oper_name) : "=";
    bool all = link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__ALL_SUBLINK;
    if (count > 1 && strcmp(name, all ? "<>" : "=") != 0)
        REFUSE(binder, link->location, "a row can only be tested with IN or NOT IN");
    for (uint32_t i = 0; i < count; i++) {
        TermId column = result->outputs.items[i].term;
        TermId test =
            make_operator(binder, name, count > 1 ? term_child(ir, subject, i) : subject, column);
        PUSH(draft, tests, all ? make_not(binder, test) : test);
        /* ClickHouse leaves NULLs out of the set. */
        if (draft->clickhouse) PUSH(draft, tests, CALL(draft, FUNCTION_IS_NOT_NULL, column));
    }
}

TermId bind_subquery(Binder *binder, const NameScope *scope, const PgQuery__SubLink *link) {
    Draft *draft = binder->draft;
    PgQuery__SubLinkType type = link->sub_link_type;
    if (type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK)
        REFUSE(binder, link->location, "ARRAY of a subquery is not supported: use array_agg");
    TermId subject = link->testexpr ? bind_expression(binder, scope, link->testexpr) : EMPTY_LIST;
    uint32_t first_reference = scope->block->references.count;
    Result result = bind_select(binder, link->subselect->select_stmt, scope);
    if (type != PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK)
        require_schemas(binder, &result, link->location, "this subquery");

    bool scalar = type == PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK;
    /* Terms that its own ORDER BY has made of its column would not know that this is deferred. */
    if (scalar) result = copy_result(binder, result);
    Relation *join = make_join(binder, scalar ? FUNCTION_SINGLE_JOIN : FUNCTION_MARK_JOIN, NULL,
                               result.relation);
    Deferred *deferred = defer(draft, join, &join->terms);
    deferred->first_reference = first_reference;
    deferred->end_reference = scope->block->references.count;
    if (scalar && result.outputs.count != 1)
        REFUSE(binder, link->location, "a subquery that stands for a value must have one column");
    for (uint32_t i = 0; i < result.outputs.count; i++)
        claim(draft, deferred, result.outputs.items[i].term);
    if (scalar) return result.outputs.items[0].term;

    if (link->testexpr) add_tests(binder, link, subject, &result, &join->terms);
    TermId mark = claim(draft, deferred, draft_column(draft, join, TYPE_NUMBER)->term);
    return type == PG_QUERY__SUB_LINK_TYPE__ALL_SUBLINK ? make_not(binder, mark) : mark;
}

TermId defer_expansion(Binder *binder, Block *block, TermId call, int location) {
    Draft *draft = binder->draft;
    Hash key = term_key(KEY_DEFINITION, block->serial, call);
    uint32_t index = map_intern(&draft->names, key, block->expansions.count);
    if (index < block->expansions.count) return block->expansions.items[index];
    /* ClickHouse pairs each row of one with each of the other, but PostgreSQL zips them. */
    if (index > 0 && !draft->clickhouse)
        REFUSE(binder, location, "only one function that returns rows is supported outside FROM");

    Relation *values = draft_relation(draft, RELATION_VALUES, NULL, NULL);
    PUSH(draft, &values->terms, call);
    Relation *join = make_join(binder, FUNCTION_INNER_JOIN, NULL, values);
    TermId column = claim(draft, defer(draft, join, &values->terms),
                          draft_column(draft, values, TYPE_NUMBER)->term);
    PUSH(draft, &block->expansions, column);
    return column;
}

TermId defer_value(Binder *binder, TermId term) {
    Draft *draft = binder->draft;
    Relation *map = draft_relation(draft, RELATION_MAP, NULL, NULL);
    TermId column = draft_define(draft, map, term)->term;
    return claim(draft, defer(draft, map, &map->terms), column);
}

static Relation *attach_term(Binder *binder, Relation *relation, TermId term) {
    Draft *draft = binder->draft;
    if (!draft_holds(draft, term, HOLDS_DEFERRED)) return relation;
    binder_enter(binder);
    const Column *column = facts_of(draft, term)->column;
    if (column && !column->deferred->attached) {
        column->deferred->attached = true;
        Relation *input = attach_deferred(binder, relation, *column->deferred->operands);
        relation = column->deferred->relation;
        draft_set_input(draft, relation, 0, input);
    }
    for (uint32_t i = 0; i < term_count(&draft->ir, term); i++)
        relation = attach_term(binder, relation, term_child(&draft->ir, term, i));
    binder_leave(binder);
    return relation;
}

Relation *attach_deferred(Binder *binder, Relation *relation, Terms terms) {
    for (uint32_t i = 0; i < terms.count; i++)
        relation = attach_term(binder, relation, terms.items[i]);
    return relation;
}

/* If the conjunct is just a mark, or its negation, makes the join drop the rows itself. */
static bool absorb_conjunct(Binder *binder, TermId conjunct) {
    Draft *draft = binder->draft;
    const Ir *ir = &draft->ir;
    bool negated = false;
    for (; term_count(ir, conjunct) == 1 && term_is_total(ir, conjunct, SQL_NOT);
         negated = !negated)
        conjunct = term_child(ir, conjunct, 0);
    const Column *mark = facts_of(draft, conjunct)->column;
    if (!mark || mark->relation->function != FUNCTION_MARK_JOIN || mark->deferred->attached)
        return false;
    Relation *join = mark->relation;
    join->function = negated ? FUNCTION_ANTI_JOIN : FUNCTION_SEMI_JOIN;
    /* NOT IN drops a row even if it is unknown whether it matches. */
    for (uint32_t i = 0; negated && i < join->terms.count; i++)
        if (term_of(ir, join->terms.items[i])->function != FUNCTION_IS_NOT_NULL)
            join->terms.items[i] = TOTAL(draft, SQL_IS_NOT_FALSE, join->terms.items[i]);
    return true;
}

static Relation *make_filter(Draft *draft, Relation *input, Terms conjuncts) {
    if (!conjuncts.count) return input;
    Relation *filter = draft_relation(draft, RELATION_FILTER, input, NULL);
    filter->terms = conjuncts;
    return filter;
}

Relation *add_filter(Binder *binder, const Block *block, Relation *relation, Terms conjuncts) {
    Draft *draft = binder->draft;
    Terms plain = {0}, absorbed = {0}, rest = {0};
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        TermId conjunct = conjuncts.items[i];
        Terms *place = &plain;
        if (draft_holds(draft, conjunct, HOLDS_DEFERRED))
            place =
                !block->shares_subqueries && absorb_conjunct(binder, conjunct) ? &absorbed : &rest;
        PUSH(draft, place, conjunct);
    }
    relation = attach_deferred(binder, make_filter(draft, relation, plain), absorbed);
    return make_filter(draft, attach_deferred(binder, relation, rest), rest);
}

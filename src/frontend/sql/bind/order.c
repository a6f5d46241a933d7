/* What follows the select items: DISTINCT, ORDER BY and LIMIT. */
#include "frontend/sql/bind/binder.h"

#include <strings.h>

TermId make_sort_item(Binder *binder, const PgQuery__SortBy *sort, TermId term) {
    static const char *const names[2][2] = {
        {"ASC NULLS LAST", "ASC NULLS FIRST"},
        {SQL_DESCENDING_NULLS_LAST, SQL_DESCENDING_NULLS_FIRST}};
    if (sort->sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_USING)
        REFUSE(binder, sort->location, "ORDER BY ... USING is not supported");
    bool descending = sort->sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
    bool nulls_first = sort->sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT
                           ? descending && !binder->draft->clickhouse
                           : sort->sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST;
    return TOTAL(binder->draft, names[descending][nulls_first], term);
}

Terms bind_sort_items(Binder *binder, const NameScope *scope, Syntax *const *items, size_t count) {
    Terms terms = {0};
    for (size_t i = 0; i < count; i++) {
        const PgQuery__SortBy *sort = items[i]->sort_by;
        PUSH(binder->draft, &terms,
             make_sort_item(binder, sort, bind_expression(binder, scope, sort->node)));
    }
    return terms;
}

/* A bare name is first sought among the query's own outputs. */
static TermId bind_sort_key(Binder *binder, Block *block, const Syntax *syntax) {
    Draft *draft = binder->draft;
    const Item *item = item_by_position(binder, block, syntax, "ORDER BY");
    if (item) return item->term;
    if (!draft->clickhouse && SYNTAX_IS(syntax, COLUMN_REF) && syntax->column_ref->n_fields == 1) {
        const char *name = last_name(syntax->column_ref->fields, 1);
        uint32_t index = map_find(&draft->names, name_key(KEY_OUTPUT, block->serial, name));
        item = index == NO_INDEX ? NULL : &block->items.items[index];
        if (item && item->contested)
            REFUSE(binder, syntax_location(syntax), "the column \"%s\" is ambiguous", name);
    }
    return item ? item->term : bind_expression(binder, &block->scope, syntax);
}

static void name_outputs(Draft *draft, Block *block) {
    for (uint32_t i = 0; i < block->items.count; i++) {
        const Item *item = &block->items.items[i];
        Hash key = name_key(KEY_OUTPUT, block->serial, item->name);
        Item *first = &block->items.items[map_intern(&draft->names, key, i)];
        first->contested |= !SAME_ID(first->term, item->term);
    }
}

static TermId bind_count(Binder *binder, Block *block, const Syntax *syntax, TermId absent) {
    if (!syntax) return absent;
    TermId count = bind_expression(binder, &block->empty, syntax);
    if (draft_holds(binder->draft, count, HOLDS_COLUMN))
        REFUSE(binder, syntax_location(syntax), "LIMIT and OFFSET must be constant");
    const Term *term = term_of(&binder->draft->ir, count);
    if (term->number < 0)
        REFUSE(binder, syntax_location(syntax), "LIMIT and OFFSET must not be negative");
    return term->function == FUNCTION_NULL ? absent : count;
}

static const char *fill_word(const char *written) {
    static const char *const words[] = {"FROM", "TO", "STEP"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(written, words[i]) == 0) return words[i];
    return "STALENESS";
}

static void bind_fill(Binder *binder, Block *block, Ordering *ordering,
                      const PgQuery__FuncCall *fill) {
    Draft *draft = binder->draft;
    if (!ordering->order.count || fill->n_args % 2 ||
        term_is_total(&draft->ir, VECTOR_LAST(&ordering->order), SQL_WITH_FILL))
        REFUSE(binder, fill->location, "WITH FILL must follow an item of ORDER BY");
    Terms parts = {0};
    PUSH(draft, &parts, VECTOR_LAST(&ordering->order));
    for (size_t i = 0; i < fill->n_args; i++) {
        TermId part = bind_expression(binder, &block->empty, fill->args[i]);
        if (varies_by_row(draft, part))
            REFUSE(binder, fill->location, "the bounds and step of WITH FILL must be constant");
        if (i % 2 == 0) part = draft_keyword(draft, fill_word(term_text(&draft->ir, part)));
        PUSH(draft, &parts, part);
    }
    VECTOR_LAST(&ordering->order) =
        draft_named(draft, FUNCTION_NAMED_TOTAL, SQL_WITH_FILL, parts.items, parts.count);
    ordering->fills = true;
}

static bool is_plain_distinct(const Select *select) {
    return select->n_distinct_clause && SYNTAX_IS(select->distinct_clause[0], _NOT_SET);
}

static void bind_first_keys(Binder *binder, Block *block, Ordering *ordering, TermId count,
                            Syntax *const *keys, size_t key_count) {
    if (ordering->first_keys.count)
        REFUSE(binder, syntax_location(keys[0]), "DISTINCT ON with LIMIT BY is not supported");
    ordering->first_count = count;
    for (size_t i = 0; i < key_count; i++)
        PUSH(binder->draft, &ordering->first_keys, bind_sort_key(binder, block, keys[i]));
}

Ordering bind_ordering(Binder *binder, Block *block) {
    Draft *draft = binder->draft;
    const Select *select = block->select;
    Ordering ordering = {0};
    if (select->n_sort_clause || select->n_distinct_clause) name_outputs(draft, block);
    if (select->n_distinct_clause && !is_plain_distinct(select))
        bind_first_keys(binder, block, &ordering, draft_number(draft, 1), select->distinct_clause,
                        select->n_distinct_clause);
    for (size_t i = 0; i < select->n_sort_clause; i++) {
        const PgQuery__SortBy *sort = select->sort_clause[i]->sort_by;
        const PgQuery__FuncCall *call = marked_call(sort->node, MARK_LIMIT_BY);
        if (marked_call(sort->node, MARK_FILL))
            bind_fill(binder, block, &ordering, sort->node->func_call);
        else if (call && call->n_args > 1)
            bind_first_keys(binder, block, &ordering,
                            bind_count(binder, block, call->args[0], draft_null(draft)),
                            call->args + 1, call->n_args - 1);
        else
            PUSH(draft, &ordering.order,
                 make_sort_item(binder, sort, bind_sort_key(binder, block, sort->node)));
    }
    if (ordering.fills && ordering.first_keys.count)
        REFUSE(binder, select_location(select), "WITH FILL beside LIMIT BY is not supported");
    if (select->limit_option == PG_QUERY__LIMIT_OPTION__LIMIT_OPTION_WITH_TIES)
        REFUSE(binder, syntax_location(select->limit_count), "WITH TIES is not supported");
    if (!select->limit_count && !select->limit_offset) return ordering;
    TermId all = draft_null(draft), zero = draft_number(draft, 0);
    TermId count = bind_count(binder, block, select->limit_count, all);
    TermId offset = bind_count(binder, block, select->limit_offset, zero);
    if (!SAME_ID(count, all) || !SAME_ID(offset, zero))
        ordering.limit = draft_list(draft, TERM_ARRAY(count, offset));
    return ordering;
}

typedef struct {
    Binder *binder;
    const Select *select;
    Relation *map;
} Projection;

/* Sort keys are worked out with the items, so that a volatile item sorts by the value shown. */
static TermId project(Projection *projection, TermId term) {
    return define_once(projection->binder, projection->map, term)->term;
}

/* After DISTINCT only the items are left to sort by. */
static TermId over_outputs(void *state, TermId term) {
    const Projection *projection = state;
    Draft *draft = projection->binder->draft;
    if (!varies_by_row(draft, term)) return term;
    uint32_t position =
        map_find(&draft->names, term_key(KEY_DEFINITION, projection->map->serial, term));
    if (position != NO_INDEX) return projection->map->columns.items[position]->term;
    if (facts_of(draft, term)->column)
        REFUSE(projection->binder, select_location(projection->select),
               "with DISTINCT, ORDER BY may only read the select items");
    return draft_rebuild(draft, term, over_outputs, state);
}

static TermId sort_key(void *state, TermId term) {
    Projection *projection = state;
    return is_plain_distinct(projection->select) ? over_outputs(state, term)
                                                 : project(projection, term);
}

static TermId sort_item(void *state, TermId item) {
    Draft *draft = ((Projection *)state)->binder->draft;
    if (term_is_total(&draft->ir, item, SQL_WITH_FILL))
        return draft_rebuild(draft, item, sort_item, state);
    return varies_by_row(draft, item) ? draft_rebuild(draft, item, sort_key, state) : item;
}

static Relation *make_distinct(Draft *draft, Relation *map) {
    Relation *distinct = draft_relation(draft, RELATION_AGGREGATE, map, NULL);
    for (uint32_t i = 0; i < map->columns.count; i++) {
        PUSH(draft, &distinct->keys, map->columns.items[i]);
        PUSH(draft, &distinct->key_terms, map->columns.items[i]->term);
    }
    return distinct;
}

Result finish_select(Binder *binder, Block *block, Relation *input, Terms terms,
                     Ordering ordering) {
    Draft *draft = binder->draft;
    Relation *map = draft_relation(draft, RELATION_MAP, NULL, NULL);
    Projection projection = {binder, block->select, map};
    Result result = {.relation = map};
    for (uint32_t i = 0; i < terms.count; i++)
        PUSH(draft, &result.outputs,
             (Output){block->items.items[i].name, project(&projection, terms.items[i])});
    for (uint32_t i = 0; i < ordering.order.count; i++)
        ordering.order.items[i] = sort_item(&projection, ordering.order.items[i]);
    for (uint32_t i = 0; i < ordering.first_keys.count; i++)
        ordering.first_keys.items[i] = sort_key(&projection, ordering.first_keys.items[i]);
    draft_set_input(draft, map, 0, attach_deferred(binder, input, map->terms));

    if (is_plain_distinct(block->select)) {
        require_schemas(binder, &result, select_location(block->select), "DISTINCT");
        result.relation = make_distinct(draft, map);
    }
    if (ordering.first_keys.count)
        result.relation = keep_first_rows(binder, result.relation, ordering.first_keys,
                                          ordering.order, ordering.first_count);
    if (ordering.order.count || !SAME_ID(ordering.limit, EMPTY_LIST)) {
        result.relation = draft_relation(draft, RELATION_ORDER, result.relation, NULL);
        result.relation->terms = ordering.order;
        result.relation->limit = ordering.limit;
        result.relation->fills = ordering.fills;
    }
    return result;
}

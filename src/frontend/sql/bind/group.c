/* GROUP BY, and what may be said above it. */
#include "frontend/sql/bind/binder.h"

enum { MOST_GROUPING_SETS = 256, MOST_SET_KEYS = 64 };

/* Each has a bit for each of its keys. */
typedef VECTOR(uint64_t) Sets;

typedef struct {
    Binder *binder;
    Block *block;
} Grouper;

static uint32_t add_key(Binder *binder, Block *block, TermId term) {
    Draft *draft = binder->draft;
    Relation *aggregate = block->aggregate;
    uint32_t next = aggregate->keys.count;
    uint32_t position = map_intern(&draft->names, term_key(KEY_GROUP, block->serial, term), next);
    if (position < next) return position;
    Column *column = facts_of(draft, term)->column;
    if (!column || !column_is_local(block, column)) {
        column = draft_column(draft, aggregate, facts_of(draft, term)->type);
        /* `columns` holds the measures only. */
        aggregate->columns.count--;
    }
    PUSH(draft, &aggregate->keys, column);
    PUSH(draft, &aggregate->key_terms, term);
    return position;
}

/* One key, or several in brackets. */
static uint64_t bind_keys(Binder *binder, Block *block, const Syntax *syntax) {
    uint64_t set = 0;
    if (SYNTAX_IS(syntax, ROW_EXPR)) {
        for (size_t i = 0; i < syntax->row_expr->n_args; i++)
            set |= bind_keys(binder, block, syntax->row_expr->args[i]);
        return set;
    }
    Item *item = item_by_position(binder, block, syntax, "GROUP BY");
    TermId term =
        item ? item_term(binder, block, item) : bind_expression(binder, &block->scope, syntax);
    forbid_calls(binder, block, term, HOLDS_MEASURE | HOLDS_WINDOW, "GROUP BY");
    return UINT64_C(1) << add_key(binder, block, term) % MOST_SET_KEYS;
}

static void add_set(Binder *binder, Sets *sets, uint64_t set, const Syntax *syntax) {
    if (sets->count == MOST_GROUPING_SETS)
        REFUSE(binder, syntax_location(syntax), "there may be at most %d grouping sets",
               MOST_GROUPING_SETS);
    PUSH(binder->draft, sets, set);
}

static void bind_sets(Binder *binder, Block *block, const Syntax *syntax, Sets *sets) {
    if (!SYNTAX_IS(syntax, GROUPING_SET)) {
        add_set(binder, sets, bind_keys(binder, block, syntax), syntax);
        return;
    }
    const PgQuery__GroupingSet *group = syntax->grouping_set;
    if (group->kind == PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_SETS) {
        for (size_t i = 0; i < group->n_content; i++)
            bind_sets(binder, block, group->content[i], sets);
        return;
    }
    bool cube = group->kind == PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_CUBE;
    uint32_t first = sets->count;
    add_set(binder, sets, 0, syntax);
    for (size_t i = 0; i < group->n_content; i++) {
        uint64_t keys = bind_keys(binder, block, group->content[i]);
        for (uint32_t end = sets->count, j = cube ? first : end - 1; j < end; j++)
            add_set(binder, sets, sets->items[j] | keys, syntax);
    }
}

static bool has_set(const Relation *aggregate, uint64_t set) {
    for (uint32_t i = 0; i < aggregate->grouping_sets.count; i++)
        if (aggregate->grouping_sets.items[i] == set) return true;
    return false;
}

void bind_group_by(Binder *binder, Block *block) {
    const Select *select = block->select;
    Relation *aggregate = block->aggregate;
    uint64_t none = 0;
    Sets sets = {&none, 1, 1};
    for (size_t i = 0; i < select->n_group_clause; i++) {
        const Syntax *syntax = select->group_clause[i];
        Sets factor = {0}, product = {0};
        bind_sets(binder, block, syntax, &factor);
        draft_spend(binder->draft, sets.count);
        for (uint32_t j = 0; j < sets.count; j++)
            for (uint32_t k = 0; k < factor.count; k++)
                add_set(binder, &product, sets.items[j] | factor.items[k], syntax);
        sets = product;
    }
    if (sets.count == 1) return;
    if (aggregate->keys.count > MOST_SET_KEYS)
        REFUSE(binder, syntax_location(select->group_clause[0]),
               "grouping sets may have at most %d keys", MOST_SET_KEYS);
    /* Finest first, as ROLLUP lists them. */
    for (uint32_t i = sets.count; i-- > 0;)
        if (!select->group_distinct || !has_set(aggregate, sets.items[i]))
            PUSH(binder->draft, &aggregate->grouping_sets, sets.items[i]);
}

static uint32_t key_position(const Grouper *grouper, TermId term) {
    return map_find(&grouper->binder->draft->names,
                    term_key(KEY_GROUP, grouper->block->serial, term));
}

static TermId position_for_grouping(void *state, TermId argument) {
    const Grouper *grouper = state;
    uint32_t position = key_position(grouper, argument);
    if (position == NO_INDEX)
        REFUSE(grouper->binder, grouper->block->measure_location,
               "the arguments of GROUPING must be in GROUP BY");
    return draft_number(grouper->binder->draft, position);
}

Relation *add_aggregate(Binder *binder, Block *block, Relation *input) {
    Draft *draft = binder->draft;
    Relation *aggregate = block->aggregate;
    Grouper grouper = {binder, block};
    for (uint32_t i = 0; i < aggregate->terms.count; i++) {
        TermId *measure = &aggregate->terms.items[i];
        if (term_is_total(&draft->ir, *measure, SQL_GROUPING))
            *measure = draft_rebuild(draft, *measure, position_for_grouping, &grouper);
    }
    input = attach_deferred(binder, attach_deferred(binder, input, aggregate->key_terms),
                            aggregate->terms);
    draft_set_input(draft, aggregate, 0, input);
    return aggregate;
}

static _Noreturn void refuse_ungrouped(const Grouper *grouper, const Column *column) {
    const Block *block = grouper->block;
    const Reference *found = NULL;
    for (uint32_t i = block->references.count; i-- > 0;) {
        const Reference *reference = &block->references.items[i];
        if (reference->column == column && (!found || reference->needs_grouping)) found = reference;
    }
    if (!found)
        REFUSE(grouper->binder, select_location(block->select),
               "a value that is used both before and after grouping must be in GROUP BY");
    require_schema(grouper->binder, column->term, found->location, "GROUP BY");
    REFUSE(grouper->binder, found->location,
           "the column \"%s\" must be in GROUP BY or inside an aggregate", found->name);
}

/* It will join the groups, so all that it reads of this query must be keys. */
static void regroup_deferred(const Grouper *grouper, Deferred *deferred) {
    if (deferred->regrouped) return;
    deferred->regrouped = true;
    for (uint32_t i = deferred->first_reference; i < deferred->end_reference; i++) {
        const Reference *reference = &grouper->block->references.items[i];
        if (reference->from_subquery && key_position(grouper, reference->column->term) == NO_INDEX)
            refuse_ungrouped(grouper, reference->column);
    }
    regroup_all(grouper->binder, grouper->block, deferred->operands);
}

static TermId regroup(void *state, TermId term) {
    const Grouper *grouper = state;
    Draft *draft = grouper->binder->draft;
    const Block *block = grouper->block;
    if (!varies_by_row(draft, term)) return term;
    uint32_t position = key_position(grouper, term);
    if (position != NO_INDEX) return block->aggregate->keys.items[position]->term;
    const Column *column = facts_of(draft, term)->column;
    binder_enter(grouper->binder);
    if (!column)
        term = draft_rebuild(draft, term, regroup, state);
    else if (column->deferred && !column->deferred->attached)
        regroup_deferred(grouper, column->deferred);
    else if (column_is_local(block, column) && column->relation != block->aggregate &&
             column->relation != block->window)
        refuse_ungrouped(grouper, column);
    binder_leave(grouper->binder);
    return term;
}

void regroup_all(Binder *binder, Block *block, Terms *terms) {
    Grouper grouper = {binder, block};
    for (uint32_t i = 0; i < terms->count; i++)
        terms->items[i] = regroup(&grouper, terms->items[i]);
}

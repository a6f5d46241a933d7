/* Conjuncts move down until they reach a scan, or until moving on could change the answer.
 *
 * One that can fail passes no join or earlier filter, since the rows which those drop may be the
 * very ones that it fails on. One that is volatile does not move. Nor does one that reads an
 * enclosing query, so that what lies below it is plain. */
#include "frontend/sql/emit/prepare.h"

typedef struct {
    Draft *draft;
    const Relation *map;
} Substitution;

static void push(Draft *draft, Relation *relation, Terms arriving);

static bool can_fail(const Draft *draft, TermId term) {
    return draft_has_trait(draft, term, TERM_CAN_FAIL);
}

static bool any_has_trait(const Draft *draft, Terms terms, uint8_t trait) {
    for (uint32_t i = 0; i < terms.count; i++)
        if (draft_has_trait(draft, terms.items[i], trait)) return true;
    return false;
}

/* Works out, once, the least and greatest numbers of the relations whose columns it reads. */
static const TermFacts *with_span(Draft *draft, TermId term) {
    TermFacts *facts = facts_of(draft, term);
    if (facts->lowest) return facts;
    facts->lowest = facts->column ? facts->column->relation->number : UINT32_MAX;
    facts->highest = facts->column ? facts->lowest : 0;
    for (uint32_t i = 0; facts->holds && i < term_count(&draft->ir, term); i++) {
        const TermFacts *child = with_span(draft, term_child(&draft->ir, term, i));
        facts->lowest = MIN(facts->lowest, child->lowest);
        facts->highest = MAX(facts->highest, child->highest);
    }
    return facts;
}

static bool reads_only(Draft *draft, TermId term, const Relation *relation) {
    draft_spend(draft, 1);
    const TermFacts *facts = with_span(draft, term);
    return facts->lowest >= relation->first && facts->highest <= relation->number;
}

static bool may_enter(Draft *draft, TermId term, const Relation *input) {
    return reads_only(draft, term, input) && !can_fail(draft, term);
}

static void add(Draft *draft, Terms *terms, TermId term) { PUSH(draft, terms, term); }

static void push_through_filter(Draft *draft, Relation *filter, Terms arriving) {
    Terms own = filter->terms, passing = {0};
    filter->terms = (Terms){0};
    for (uint32_t i = 0; i < arriving.count; i++) {
        TermId test = arriving.items[i];
        add(draft, may_enter(draft, test, filter->inputs[0]) ? &passing : &filter->above, test);
    }
    for (uint32_t i = 0; i < own.count; i++) {
        bool moves = reads_only(draft, own.items[i], filter->inputs[0]) &&
                     !draft_has_trait(draft, own.items[i], TERM_VOLATILE);
        add(draft, moves ? &passing : &filter->terms, own.items[i]);
    }
    push(draft, filter->inputs[0], passing);
}

static TermId substitute(void *state, TermId term) {
    const Substitution *substitution = state;
    const TermFacts *facts = facts_of(substitution->draft, term);
    if (facts->column && facts->column->relation == substitution->map)
        return substitution->map->terms.items[facts->column->position];
    return facts->holds ? draft_rebuild(substitution->draft, term, substitute, state) : term;
}

/* Whether its definitions keep the conjunct small. */
static bool fits(Draft *draft, const Relation *map, TermId term, uint32_t *growth) {
    const TermFacts *facts = facts_of(draft, term);
    draft_spend(draft, 1);
    if (facts->column && facts->column->relation == map)
        *growth += facts_of(draft, map->terms.items[facts->column->position])->size - 1;
    for (uint32_t i = 0; facts->holds && i < term_count(&draft->ir, term); i++)
        if (!fits(draft, map, term_child(&draft->ir, term, i), growth)) return false;
    return *growth < LARGE_TERM;
}

static void push_through_map(Draft *draft, Relation *map, Terms arriving) {
    Relation *input = map->inputs[0];
    bool closed = is_shared(input) || any_has_trait(draft, map->terms, TERM_VOLATILE);
    Substitution substitution = {draft, map};
    Terms passing = {0};
    for (uint32_t i = 0; i < arriving.count; i++) {
        TermId test = arriving.items[i];
        /* Growth counts from the size so far, or it could double at each map. */
        uint32_t growth = MIN(facts_of(draft, test)->size, LARGE_TERM - 1);
        if (!closed && facts_of(draft, test)->depth < LARGE_TERM &&
            fits(draft, map, test, &growth)) {
            TermId below = substitute(&substitution, test);
            if (reads_only(draft, below, input)) {
                draft_add_conjuncts(draft, &passing, below);
                continue;
            }
        }
        add(draft, &map->above, test);
    }
    push(draft, input, passing);
}

/* Whether a filter may be applied after this relation, and not before it. */
static bool lets_filter_rise(const Draft *draft, const Relation *relation) {
    if (is_shared(relation) || any_has_trait(draft, relation->terms, TERM_CAN_FAIL)) return false;
    switch (relation->kind) {
    case RELATION_MAP:
    case RELATION_FILTER: return true;
    case RELATION_JOIN:
        return relation->function == FUNCTION_SEMI_JOIN ||
               relation->function == FUNCTION_ANTI_JOIN || relation->function == FUNCTION_MARK_JOIN;
    default: return false;
    }
}

/* Turns the correlated conjuncts at the top of the second input into the join's own. */
static void lift_correlations(Draft *draft, Relation *join) {
    for (Relation *below = join->inputs[1];; below = below->inputs[0]) {
        draft_spend(draft, 1 + below->terms.count);
        if (below->kind == RELATION_FILTER && !is_shared(below)) {
            uint32_t kept = 0;
            for (uint32_t i = 0; i < below->terms.count; i++) {
                TermId test = below->terms.items[i];
                if (reads_only(draft, test, below))
                    below->terms.items[kept++] = test;
                else /* a row that the filter would drop must not make the mark unknown */
                    add(draft, &join->terms,
                        join->function == FUNCTION_MARK_JOIN ? TOTAL(draft, SQL_IS_TRUE, test)
                                                             : test);
            }
            below->terms.count = kept;
        }
        if (!lets_filter_rise(draft, below)) return;
    }
}

static void push_through_join(Draft *draft, Relation *join, Terms arriving) {
    bool inner = join->function == FUNCTION_INNER_JOIN, full = join->function == FUNCTION_FULL_JOIN;
    if (!full) lift_correlations(draft, join);
    Terms own = join->terms, left = {0}, right = {0};
    join->terms = (Terms){0};
    /* Without tests of its own, an inner join has nothing to run first. */
    bool takes_failing = !own.count;
    for (uint32_t i = 0; i < arriving.count; i++) {
        TermId test = arriving.items[i];
        if (inner && (takes_failing || !can_fail(draft, test)))
            add(draft, &own, test);
        else
            add(draft, !full && may_enter(draft, test, join->inputs[0]) ? &left : &join->above,
                test);
    }
    for (uint32_t i = 0; i < own.count; i++) {
        TermId test = own.items[i];
        /* A mark join tells unknown from false, and a filter does not. */
        bool filters_right = !full && (join->function != FUNCTION_MARK_JOIN ||
                                       term_of(&draft->ir, test)->function == FUNCTION_IS_NOT_NULL);
        if (inner && may_enter(draft, test, join->inputs[0]))
            add(draft, &left, test);
        else
            add(draft,
                filters_right && may_enter(draft, test, join->inputs[1]) ? &right : &join->terms,
                test);
    }
    push(draft, join->inputs[0], left);
    push(draft, join->inputs[1], right);
}

static void push(Draft *draft, Relation *relation, Terms arriving) {
    if (!relation || relation->pushed) return;
    relation->pushed = true;
    switch (relation->kind) {
    case RELATION_FILTER: push_through_filter(draft, relation, arriving); return;
    case RELATION_MAP: push_through_map(draft, relation, arriving); return;
    case RELATION_JOIN: push_through_join(draft, relation, arriving); return;
    default: break;
    }
    /* Above an aggregate, a column of its input is a key. */
    bool open = (relation->kind == RELATION_ORDER && SAME_ID(relation->limit, EMPTY_LIST) &&
                 !relation->fills) ||
                (relation->keys.count && !relation->grouping_sets.count);
    Terms passing = {0};
    for (uint32_t i = 0; i < arriving.count; i++) {
        TermId test = arriving.items[i];
        add(draft,
            open && may_enter(draft, test, relation->inputs[0]) ? &passing : &relation->above,
            test);
    }
    push(draft, relation->inputs[0], passing);
    push(draft, relation->inputs[1], (Terms){0});
}

void push_conjuncts(Draft *draft, Relation *root) { push(draft, root, (Terms){0}); }

#include "frontend/sql/emit/prepare.h"

typedef VECTOR(Relation *) Relations;

static void number_relations(Draft *draft, Relation *relation, Relations *order) {
    if (!relation || relation->readers++) return;
    relation->first = order->count + 1;
    number_relations(draft, relation->inputs[0], order);
    number_relations(draft, relation->inputs[1], order);
    PUSH(draft, order, relation);
    relation->number = order->count;
}

static void read_term(Draft *draft, TermId term, uint32_t moment) {
    if (!draft_holds(draft, term, HOLDS_COLUMN)) return;
    draft_spend(draft, 1);
    Column *column = facts_of(draft, term)->column;
    if (column) column->last_read = MAX(column->last_read, moment);
    for (uint32_t i = 0; i < term_count(&draft->ir, term); i++)
        read_term(draft, term_child(&draft->ir, term, i), moment);
}

static void read_terms(Draft *draft, Terms terms, uint32_t moment) {
    for (uint32_t i = 0; i < terms.count; i++) read_term(draft, terms.items[i], moment);
}

/* Its readers have had their turn, so a column that is unread by now can be left out. */
static void read_inputs(Draft *draft, const Relation *relation) {
    uint32_t moment = own_moment(relation);
    read_terms(draft, relation->above, above_moment(relation));
    read_terms(draft, relation->key_terms, moment);
    if (relation->kind != RELATION_MAP && relation->kind != RELATION_WINDOW &&
        relation->kind != RELATION_AGGREGATE) {
        read_terms(draft, relation->terms, moment);
        return;
    }
    for (uint32_t i = 0; i < relation->terms.count; i++)
        if (relation->columns.items[i]->last_read)
            read_term(draft, relation->terms.items[i], moment);
}

void prepare_result(Draft *draft, const Result *result) {
    Relations order = {0};
    number_relations(draft, result->relation, &order);
    push_conjuncts(draft, result->relation);
    for (uint32_t i = 0; i < result->outputs.count; i++)
        read_term(draft, result->outputs.items[i].term, UINT32_MAX);
    while (order.count) read_inputs(draft, VECTOR_POP(&order));
}

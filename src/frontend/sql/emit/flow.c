/* Nodes, and the names of their columns. */
#include "frontend/sql/emit/emitter.h"

void flow_add(Emitter *emitter, Flow *flow, Operation operation, uint32_t reach,
              const Flow *second) {
    flow->reach = MAX(flow->reach, reach);
    if (flow->reach) operation.flags |= FLAG_CORRELATED;
    Node *node = ARENA_NEW(emitter->nodes, Node, 1);
    node->operation = ir_operation(emitter->ir, operation);
    if (flow->node) node->inputs[node->input_count++] = flow->node;
    if (second) {
        node->inputs[node->input_count++] = second->node;
        flow->hash = hash_combine(flow->hash, second->hash);
        flow->depth = MAX(flow->depth, second->depth);
    }
    flow->node = node;
    flow->hash = hash_combine(flow->hash, operation_of(emitter->ir, node->operation)->hash);
    if (++flow->depth > SQL_MAX_DEPTH) draft_refuse_depth(emitter->draft);
}

void flow_add_filter(Emitter *emitter, Flow *flow, Terms conjuncts) {
    if (!conjuncts.count) return;
    Value predicate = translate_set(emitter, conjuncts);
    flow_add(emitter, flow, (Operation){.kind = OPERATOR_FILTER, .predicate = predicate.term},
             predicate.reach, NULL);
}

void flow_add_select(Emitter *emitter, Flow *flow, Terms names, Terms terms, uint32_t reach) {
    Operation select = {.kind = OPERATOR_SELECT};
    select.extra_keys = ir_list(emitter->ir, names.items, names.count);
    select.arguments = ir_list(emitter->ir, terms.items, terms.count);
    flow_add(emitter, flow, select, reach, NULL);
    flow->names = names;
    flow->scan = NULL;
}

void flow_bind(Emitter *emitter, Flow *flow, Column *column, Value value) {
    *value_of(emitter, column) = value;
    PUSH(emitter->draft, &flow->live, column);
}

void flow_prune(Emitter *emitter, Flow *flow, uint32_t moment) {
    draft_spend(emitter->draft, flow->live.count / 8);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < flow->live.count; i++)
        if (flow->live.items[i]->last_read > moment) flow->live.items[kept++] = flow->live.items[i];
    flow->live.count = kept;
}

static Hash name_entry(TermId name) { return map_key(name.index, 0, 0, 0); }
static Hash definition_entry(TermId term) { return map_key(term.index, 1, 0, 0); }

bool taken_add(Emitter *emitter, TermId name) {
    Map *names = &emitter->draft->scratch;
    uint32_t count = names->count;
    draft_spend(emitter->draft, 1);
    return map_intern(names, name_entry(name), count) == count;
}

void taken_reset(Emitter *emitter, Terms names) {
    map_clear(&emitter->draft->scratch);
    for (uint32_t i = 0; i < names.count; i++) taken_add(emitter, names.items[i]);
}

static TermId numbered_name(Emitter *emitter, const char *stem, uint32_t number) {
    char name[96];
    snprintf(name, sizeof name, "%.*s#%u", (int)MIN(strcspn(stem, "#"), 80), stem, number);
    return ir_column(emitter->ir, emit_symbol(emitter, name));
}

TermId taken_add_fresh(Emitter *emitter, const char *stem, uint32_t *counter) {
    for (;;) {
        TermId name = numbered_name(emitter, stem, ++*counter);
        if (taken_add(emitter, name)) return name;
    }
}

Terms numbered_names(Emitter *emitter, uint32_t count) {
    Terms names = {0};
    for (uint32_t i = 1; i <= count; i++)
        PUSH(emitter->draft, &names, numbered_name(emitter, "", i));
    return names;
}

/* Names depend on the terms alone, and never on aliases, so that equal work gives equal nodes. */
static TermId choose_name(Emitter *emitter, TermId term, uint32_t *unnamed_count) {
    bool column = term_of(emitter->ir, term)->kind == TERM_COLUMN;
    if (column && taken_add(emitter, term)) return term;
    const char *stem =
        arena_string(&emitter->draft->arena, column ? term_text(emitter->ir, term) : "");
    uint32_t copies = 1;
    return taken_add_fresh(emitter, stem, *stem && *stem != '#' ? &copies : unnamed_count);
}

void flow_materialize(Emitter *emitter, Flow *flow, Terms taken) {
    Draft *draft = emitter->draft;
    Terms names = {0}, terms = {0};
    uint32_t reach = 0, unnamed_count = 0;
    taken_reset(emitter, taken);
    for (uint32_t i = 0; i < flow->live.count; i++) {
        Value *value = value_of(emitter, flow->live.items[i]);
        uint32_t position = map_intern(&draft->scratch, definition_entry(value->term), names.count);
        if (position >= names.count) {
            PUSH(draft, &names, choose_name(emitter, value->term, &unnamed_count));
            PUSH(draft, &terms, value->term);
        }
        reach = MAX(reach, value->reach);
        *value = column_value(names.items[position], value->nullable);
    }
    flow_add_select(emitter, flow, names, terms, reach);
}

/* The walk over a draft, and the kinds of relation that take little. */
#include "frontend/sql/emit/emit.h"

#include "frontend/sql/emit/emitter.h"

static Flow emit_values(Emitter *emitter, const Relation *values) {
    Flow flow = {0};
    /* An unknown function's columns are the ones that the query names. */
    bool inferred = values->columns.count && values->columns.items[0]->star_of;
    if (!inferred) flow.names = numbered_names(emitter, values->columns.count);
    for (uint32_t i = 0; i < values->columns.count; i++) {
        Column *column = values->columns.items[i];
        if (inferred && !column->last_read) continue;
        if (inferred)
            PUSH(emitter->draft, &flow.names,
                 ir_column(emitter->ir, emit_symbol(emitter, column->name)));
        TermId name = inferred ? VECTOR_LAST(&flow.names) : flow.names.items[i];
        flow_bind(emitter, &flow, column, column_value(name, true));
    }
    TermId first = values->terms.items[0];
    Value rows = term_of(&emitter->draft->ir, first)->kind == TERM_LIST
                     ? translate_list(emitter, values->terms)
                     : translate_term(emitter, first);
    Operation operation = {.kind = OPERATOR_VALUES, .arguments = rows.term};
    operation.extra_keys = ir_list(emitter->ir, flow.names.items, flow.names.count);
    flow_add(emitter, &flow, operation, rows.reach, NULL);
    return flow;
}

/* Each reader gets lists of its own, and none of the shared columns, which it must not rebind. */
static Flow emit_shared(Emitter *emitter, const Relation *relation) {
    Flow *shared = &emitter->shared[relation->number];
    if (!shared->node) *shared = emit_relation(emitter, relation);
    Flow flow = *shared;
    flow.live = (Columns){0};
    flow.names.capacity = flow.names.count;
    return flow;
}

static Flow emit_map(Emitter *emitter, const Relation *map) {
    const Relation *input = map->inputs[0];
    Flow flow = is_shared(input) ? emit_shared(emitter, input) : emit_relation(emitter, input);
    bool now = false;
    for (uint32_t i = 0; i < map->columns.count; i++) {
        Column *column = map->columns.items[i];
        if (!column->last_read) continue;
        Value value = translate_term(emitter, map->terms.items[i]);
        now |=
            value.size >= LARGE_TERM || (term_of(emitter->ir, value.term)->traits & TERM_VOLATILE);
        flow_bind(emitter, &flow, column, value);
    }
    flow_prune(emitter, &flow, own_moment(map));
    /* The final SELECT follows the root at once. */
    if (now && map != emitter->root) flow_materialize(emitter, &flow, (Terms){0});
    return flow;
}

static Flow emit_window(Emitter *emitter, const Relation *window) {
    Flow flow = emit_relation(emitter, window->inputs[0]);
    Terms calls = {0};
    for (uint32_t i = 0; i < window->columns.count; i++)
        if (window->columns.items[i]->last_read)
            PUSH(emitter->draft, &calls, window->terms.items[i]);
    if (!calls.count) return flow;

    Value set = translate_set(emitter, calls);
    bool clashes = false;
    for (uint32_t i = 0; i < flow.names.count; i++)
        clashes |= set_contains(emitter->ir, set.term, flow.names.items[i]);
    if (clashes) {
        flow_materialize(emitter, &flow, (Terms){0});
        set = translate_set(emitter, calls);
    }
    flow_add(emitter, &flow, (Operation){.kind = OPERATOR_WINDOW, .arguments = set.term}, set.reach,
             NULL);
    for (uint32_t i = 0; i < window->columns.count; i++) {
        if (!window->columns.items[i]->last_read) continue;
        Value value = translate_term(emitter, window->terms.items[i]);
        value.reads |= READS_ROW;
        flow_bind(emitter, &flow, window->columns.items[i], value);
        PUSH(emitter->draft, &flow.names, value.term);
    }
    return flow;
}

/* Of the draft's `terms`, from `first` on. */
static void select_terms(Emitter *emitter, Flow *flow, Terms names, Terms terms, uint32_t first) {
    Terms values = {0};
    uint32_t reach = 0;
    for (uint32_t i = first; i < terms.count && values.count < names.count; i++) {
        Value value = translate_term(emitter, terms.items[i]);
        reach = MAX(reach, value.reach);
        PUSH(emitter->draft, &values, value.term);
    }
    flow_add_select(emitter, flow, names, values, reach);
}

static Flow emit_set(Emitter *emitter, const Relation *set) {
    uint32_t width = set->columns.count;
    Flow sides[2];
    for (uint32_t side = 0; side < 2; side++) {
        sides[side] = emit_relation(emitter, set->inputs[side]);
        select_terms(emitter, &sides[side], numbered_names(emitter, width), set->terms,
                     side * width);
    }
    Flow flow = sides[0];
    flow_add(emitter, &flow, (Operation){.kind = OPERATOR_SET, .function = set->function},
             sides[1].reach, &sides[1]);
    flow.live = (Columns){0};
    for (uint32_t i = 0; i < width; i++)
        flow_bind(emitter, &flow, set->columns.items[i], column_value(flow.names.items[i], true));
    return flow;
}

/* How many groups with the greatest measure this ordering needs; 0 if it is of another kind. */
static double top_count(Emitter *emitter, const Relation *order, const Flow *flow) {
    const Ir *ir = &emitter->draft->ir;
    if (order->terms.count != 1 || SAME_ID(order->limit, EMPTY_LIST)) return 0;
    const Term *count = term_of(ir, term_child(ir, order->limit, 0));
    const Term *offset = term_of(ir, term_child(ir, order->limit, 1));
    if (count->kind != TERM_NUMBER || count->function || count->number == 0 ||
        offset->kind != TERM_NUMBER || offset->function)
        return 0;
    TermId item = order->terms.items[0];
    Value key = translate_term(emitter, term_child(ir, item, 0));
    const Operation *input = operation_of(emitter->ir, flow->node->operation);
    bool greatest_first = term_is_total(ir, item, SQL_DESCENDING_NULLS_LAST) ||
                          (term_is_total(ir, item, SQL_DESCENDING_NULLS_FIRST) && !key.nullable);
    bool by_measure = input->kind == OPERATOR_AGGREGATE && !SAME_ID(input->keys, EMPTY_LIST) &&
                      term_of(emitter->ir, key.term)->kind == TERM_INPUT;
    return greatest_first && by_measure ? count->number + offset->number : 0;
}

static Flow emit_order(Emitter *emitter, const Relation *order) {
    const Ir *draft = &emitter->draft->ir;
    Ir *ir = emitter->ir;
    Flow flow = emit_relation(emitter, order->inputs[0]);
    /* The added rows hold a default in each item, and not what its term would make of them. */
    if (order->fills) flow_materialize(emitter, &flow, (Terms){0});
    double top = top_count(emitter, order, &flow);
    if (top > 0) {
        Operation operation = {.kind = OPERATOR_AGGREGATE,
                               .function = FUNCTION_TOPK,
                               .grouping = GROUPING_BY,
                               .value = ir_input(ir, 0)};
        operation.arguments = ir_list(ir, TERM_ARRAY(ir_number(ir, top)));
        flow_add(emitter, &flow, operation, 0, NULL);
    }
    if (order->terms.count) {
        Value keys = translate_list(emitter, order->terms);
        flow_add(emitter, &flow, (Operation){.kind = OPERATOR_SORT, .arguments = keys.term},
                 keys.reach, NULL);
    }
    if (SAME_ID(order->limit, EMPTY_LIST) ||
        (top > 0 && term_of(draft, term_child(draft, order->limit, 1))->number == 0))
        return flow;
    TermId limit = translate_term(emitter, order->limit).term;
    flow_add(emitter, &flow, (Operation){.kind = OPERATOR_LIMIT, .arguments = limit}, 0, NULL);
    return flow;
}

static Flow emit_filter(Emitter *emitter, const Relation *filter) {
    Flow flow = emit_relation(emitter, filter->inputs[0]);
    flow_add_filter(emitter, &flow, filter->terms);
    return flow;
}

Flow emit_relation(Emitter *emitter, const Relation *relation) {
    static Flow (*const by_kind[])(Emitter *, const Relation *) = {
        [RELATION_SCAN] = emit_scan,     [RELATION_VALUES] = emit_values,
        [RELATION_FILTER] = emit_filter, [RELATION_MAP] = emit_map,
        [RELATION_WINDOW] = emit_window, [RELATION_AGGREGATE] = emit_aggregate,
        [RELATION_JOIN] = emit_join,     [RELATION_SET] = emit_set,
        [RELATION_ORDER] = emit_order,
    };
    Flow flow = by_kind[relation->kind](emitter, relation);
    if (relation->kind != RELATION_SCAN) flow_add_filter(emitter, &flow, relation->above);
    flow_prune(emitter, &flow, above_moment(relation));
    return flow;
}

Node *emit_result(Draft *draft, Result result, Ir *ir, Arena *arena) {
    prepare_result(draft, &result);
    Emitter emitter = {.draft = draft,
                       .ir = ir,
                       .nodes = arena,
                       .bindings = ARENA_NEW(&draft->arena, Binding, draft->column_count),
                       .shared = ARENA_NEW(&draft->arena, Flow, result.relation->number + 1),
                       .root = result.relation};
    Flow flow = emit_relation(&emitter, result.relation);
    Terms names = {0}, terms = {0};
    for (uint32_t i = 0; i < result.outputs.count; i++) {
        PUSH(draft, &names, ir_column(ir, emit_symbol(&emitter, result.outputs.items[i].name)));
        PUSH(draft, &terms, result.outputs.items[i].term);
    }
    select_terms(&emitter, &flow, names, terms, 0);
    return flow.node;
}

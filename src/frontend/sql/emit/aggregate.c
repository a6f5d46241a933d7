/* Aggregates, with grouping sets as a UNION ALL of them. */
#include "frontend/sql/emit/emitter.h"

/* An aggregate's terms over its input. */
typedef struct {
    const Relation *relation;
    Value *keys, *measures; /* a measure is `nullable` if its value is */
    uint32_t reach;
    bool ambiguous;
} Parts;

static bool is_measure(const Emitter *emitter, const Relation *aggregate, uint32_t position) {
    return aggregate->columns.items[position]->last_read &&
           !term_is_total(&emitter->draft->ir, aggregate->terms.items[position], SQL_GROUPING);
}

static bool counts_every_row(Emitter *emitter, TermId term) {
    Value value = translate_term(emitter, term);
    return !value.nullable && !(term_of(emitter->ir, value.term)->traits & TERM_CAN_FAIL);
}

static Value translate_measure(Emitter *emitter, TermId measure) {
    Draft *draft = emitter->draft;
    const Ir *ir = &draft->ir;
    Function function = term_of(ir, measure)->function;
    if (function_is_named(function) || !term_count(ir, measure))
        return translate_term(emitter, measure);
    TermId operand = term_child(ir, measure, 0);
    if (function == FUNCTION_COUNT) {
        if (counts_every_row(emitter, operand))
            measure = draft_call(draft, function, NULL, 0);
        else if (term_of(ir, operand)->function == FUNCTION_ONLY_IF &&
                 counts_every_row(emitter, term_child(ir, operand, 0)))
            measure = CALL(
                draft, function,
                CALL(draft, FUNCTION_ONLY_IF, draft_number(draft, 1), term_child(ir, operand, 1)));
    }
    Value value = translate_term(emitter, measure);
    value.nullable = translate_term(emitter, operand).nullable;
    return value;
}

static Parts translate_parts(Emitter *emitter, const Relation *aggregate) {
    Arena *arena = &emitter->draft->arena;
    Parts parts = {.relation = aggregate,
                   .keys = ARENA_NEW(arena, Value, aggregate->keys.count),
                   .measures = ARENA_NEW(arena, Value, aggregate->terms.count)};
    for (uint32_t i = 0; i < aggregate->keys.count; i++) {
        parts.keys[i] = translate_term(emitter, aggregate->key_terms.items[i]);
        parts.reach = MAX(parts.reach, parts.keys[i].reach);
        /* Above, such a key could be taken for one of this aggregate's own measures. */
        parts.ambiguous |= parts.keys[i].reads & READS_MEASURE;
    }
    for (uint32_t i = 0; i < aggregate->terms.count; i++) {
        if (!is_measure(emitter, aggregate, i)) continue;
        parts.measures[i] = translate_measure(emitter, aggregate->terms.items[i]);
        parts.reach = MAX(parts.reach, parts.measures[i].reach);
        parts.ambiguous |= term_of(emitter->ir, parts.measures[i].term)->traits & TERM_READS_VALUE;
    }
    return parts;
}

static Operation choose_operation(Ir *ir, TermId keys, TermId measures) {
    Operation operation = {.kind = OPERATOR_AGGREGATE,
                           .function = FUNCTION_GROUP,
                           .grouping = GROUPING_BY,
                           .keys = keys};
    if (SAME_ID(measures, EMPTY_LIST)) return operation;
    TermId only = term_child(ir, measures, 0);
    operation.function = term_of(ir, only)->function;
    if (term_count(ir, measures) > 1 || function_is_named(operation.function)) {
        operation.kind = OPERATOR_MEASURES;
        operation.function = FUNCTION_NONE;
        operation.arguments = measures;
        return operation;
    }
    if (term_count(ir, only) > 0) operation.value = term_child(ir, only, 0);
    if (term_count(ir, only) > 1)
        operation.arguments = ir_list(ir, TERM_ARRAY(term_child(ir, only, 1)));
    return operation;
}

static bool result_is_nullable(Function function, bool value_nullable, bool keyed) {
    if (function == FUNCTION_COUNT || function == FUNCTION_DISTINCT) return false;
    /* A sample of one has no spread, and without keys there may be no rows. */
    return value_nullable || !keyed || function == FUNCTION_SAMPLE_STDDEV ||
           function == FUNCTION_SAMPLE_STDVAR;
}

static bool set_has_key(uint64_t set, uint32_t key) { return set == UINT64_MAX || set >> key & 1; }

static Value constant(TermId term, bool nullable) {
    return (Value){.term = term, .size = 1, .depth = 1, .nullable = nullable};
}

/* The arguments of GROUPING are positions among the keys. */
static Value grouping_bits(Emitter *emitter, TermId call, uint64_t set) {
    const Ir *ir = &emitter->draft->ir;
    uint32_t bits = 0;
    for (uint32_t i = 0; i < term_count(ir, call); i++)
        bits =
            bits << 1 | !set_has_key(set, (uint32_t)term_of(ir, term_child(ir, call, i))->number);
    return constant(ir_number(emitter->ir, bits), false);
}

static Value measure_result(Emitter *emitter, Value measure, const Operation *operation) {
    bool nullable = result_is_nullable(term_of(emitter->ir, measure.term)->function,
                                       measure.nullable, !SAME_ID(operation->keys, EMPTY_LIST));
    if (operation->kind == OPERATOR_AGGREGATE)
        measure = column_value(ir_input(emitter->ir, 0), nullable);
    measure.nullable = nullable;
    measure.reads = READS_ROW | READS_MEASURE;
    return measure;
}

/* Groups by the keys in `set`. */
static Flow add_grouping(Emitter *emitter, Flow flow, const Parts *parts, uint64_t set) {
    Draft *draft = emitter->draft;
    Ir *ir = emitter->ir;
    const Relation *aggregate = parts->relation;
    draft_spend(draft, aggregate->keys.count + aggregate->terms.count);
    Terms keys = {0}, measures = {0};
    flow.live = (Columns){0};
    for (uint32_t i = 0; i < aggregate->keys.count; i++) {
        Value key = parts->keys[i];
        key.reads = READS_ROW;
        if (set_has_key(set, i))
            PUSH(draft, &keys, key.term);
        else
            key = constant(draft->clickhouse ? emit_keyword(emitter, "DEFAULT")
                                             : ir_call(ir, FUNCTION_NULL, NULL, 0),
                           true);
        flow_bind(emitter, &flow, aggregate->keys.items[i], key);
    }
    for (uint32_t i = 0; i < aggregate->terms.count; i++)
        if (is_measure(emitter, aggregate, i)) PUSH(draft, &measures, parts->measures[i].term);
    TermId key_set = ir_set(ir, keys.items, keys.count);
    Operation operation = choose_operation(ir, key_set, ir_set(ir, measures.items, measures.count));
    flow_add(emitter, &flow, operation, parts->reach, NULL);

    flow.scan = NULL;
    flow.names = keys;
    for (uint32_t i = 0; i < aggregate->terms.count; i++) {
        Column *column = aggregate->columns.items[i];
        if (is_measure(emitter, aggregate, i)) {
            flow_bind(emitter, &flow, column,
                      measure_result(emitter, parts->measures[i], &operation));
            PUSH(draft, &flow.names, value_of(emitter, column)->term);
        } else if (column->last_read) {
            flow_bind(emitter, &flow, column,
                      grouping_bits(emitter, aggregate->terms.items[i], set));
        }
    }
    flow_prune(emitter, &flow, own_moment(aggregate));
    return flow;
}

static Flow add_grouping_sets(Emitter *emitter, Flow input, const Parts *parts) {
    const Relation *aggregate = parts->relation;
    Flow all = {0};
    for (uint32_t i = 0; i < aggregate->grouping_sets.count; i++) {
        Flow one = add_grouping(emitter, input, parts, aggregate->grouping_sets.items[i]);
        Terms names = numbered_names(emitter, one.live.count), terms = {0};
        for (uint32_t j = 0; j < one.live.count; j++) {
            Value *value = value_of(emitter, one.live.items[j]);
            PUSH(emitter->draft, &terms, value->term);
            *value = column_value(names.items[j], true);
        }
        flow_add_select(emitter, &one, names, terms, 0);
        if (i > 1) flow_add_select(emitter, &all, names, names, 0);
        if (i == 0)
            all = one;
        else
            flow_add(emitter, &all,
                     (Operation){.kind = OPERATOR_SET, .function = FUNCTION_UNION_ALL}, 0, &one);
    }
    return all;
}

Flow emit_aggregate(Emitter *emitter, const Relation *aggregate) {
    Flow input = emit_relation(emitter, aggregate->inputs[0]);
    Parts parts = translate_parts(emitter, aggregate);
    if (parts.ambiguous) {
        flow_materialize(emitter, &input, (Terms){0});
        parts = translate_parts(emitter, aggregate);
    }
    return aggregate->grouping_sets.count ? add_grouping_sets(emitter, input, &parts)
                                          : add_grouping(emitter, input, &parts, UINT64_MAX);
}

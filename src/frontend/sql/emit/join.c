/* Joins, whose inputs must have columns with plain and different names. */
#include "frontend/sql/emit/emitter.h"

static bool is_column(const Emitter *emitter, TermId term) {
    return term_of(emitter->ir, term)->kind == TERM_COLUMN;
}

/* False if not all its columns are known and plain. A table without a schema could have any of the
 * other side's names, and a key such as `1` would be taken for the constant. */
static bool list_names(Emitter *emitter, Flow *flow) {
    const Relation *scan = flow->scan;
    if (scan && !scan->table) return false;
    for (uint32_t i = 0; scan && i < scan->table->column_count; i++)
        PUSH(emitter->draft, &flow->names,
             ir_column(emitter->ir, emit_symbol(emitter, scan->table->columns[i].name)));
    flow->scan = NULL;
    for (uint32_t i = 0; i < flow->names.count; i++)
        if (!is_column(emitter, flow->names.items[i])) return false;
    return true;
}

/* A term cannot wait until after the join if it must become NULL with its side, or if it reads an
 * enclosing row, which the join may be the last to know. */
static bool has_urgent_terms(const Emitter *emitter, const Flow *flow, bool optional) {
    for (uint32_t i = 0; i < flow->live.count; i++) {
        const Value *value = value_of(emitter, flow->live.items[i]);
        if (value->reach || (optional && !is_column(emitter, value->term))) return true;
    }
    return false;
}

static bool clashes(Emitter *emitter, const Flow *left, const Flow *right) {
    taken_reset(emitter, left->names);
    for (uint32_t i = 0; i < right->names.count; i++)
        if (!taken_add(emitter, right->names.items[i])) return true;
    return false;
}

static void set_enclosure(Emitter *emitter, const Flow *flow, const Enclosure *enclosure) {
    for (uint32_t i = 0; i < flow->live.count; i++)
        emitter->bindings[flow->live.items[i]->number].enclosure = enclosure;
}

static Flow emit_second_input(Emitter *emitter, const Relation *join, const Flow *left,
                              bool optional) {
    const Enclosure *outer = emitter->enclosure;
    Enclosure enclosure = {.relation = left->hash,
                           .names = left->names,
                           .reach = outer ? outer->reach - 1 : UINT32_MAX,
                           .outer = outer};
    /* Two enclosing relations may be equal, and yet their rows are not. */
    uint64_t equals = 0;
    for (const Enclosure *other = outer; other; other = other->outer)
        equals += hash_equal(other->relation, left->hash);
    enclosure.row = HASH_WORDS(HASH_PARTS(left->hash), equals);

    emitter->enclosure = &enclosure;
    set_enclosure(emitter, left, &enclosure);
    Flow right = emit_relation(emitter, join->inputs[1]);
    set_enclosure(emitter, left, NULL);
    emitter->enclosure = outer;
    if (!list_names(emitter, &right) || has_urgent_terms(emitter, &right, optional) ||
        clashes(emitter, left, &right))
        flow_materialize(emitter, &right, left->names);
    if (right.reach <= enclosure.reach) right.reach = 0;
    return right;
}

static void make_nullable(const Emitter *emitter, const Flow *flow) {
    for (uint32_t i = 0; i < flow->live.count; i++)
        value_of(emitter, flow->live.items[i])->nullable = true;
}

Flow emit_join(Emitter *emitter, const Relation *join) {
    Draft *draft = emitter->draft;
    Function kind = join->function;
    bool full = kind == FUNCTION_FULL_JOIN;
    bool optional = full || kind == FUNCTION_LEFT_JOIN || kind == FUNCTION_SINGLE_JOIN;
    Flow left = emit_relation(emitter, join->inputs[0]);
    if (!list_names(emitter, &left) || has_urgent_terms(emitter, &left, full))
        flow_materialize(emitter, &left, (Terms){0});
    Flow right = emit_second_input(emitter, join, &left, optional);

    Value predicate = translate_set(emitter, join->terms);
    Operation operation = {
        .kind = OPERATOR_TABLE_JOIN, .function = kind, .predicate = predicate.term};
    if (kind == FUNCTION_MARK_JOIN) {
        uint32_t counter = 0;
        taken_reset(emitter, left.names);
        for (uint32_t i = 0; i < right.names.count; i++) taken_add(emitter, right.names.items[i]);
        operation.value = taken_add_fresh(emitter, "mark", &counter);
        PUSH(draft, &left.names, operation.value);
        flow_bind(emitter, &left, join->columns.items[0],
                  column_value(operation.value, predicate.nullable));
    }
    flow_add(emitter, &left, operation, MAX(predicate.reach, right.reach), &right);
    if (full) make_nullable(emitter, &left);
    if (optional) make_nullable(emitter, &right);
    if (!optional && kind != FUNCTION_INNER_JOIN) return left;
    for (uint32_t i = 0; i < right.names.count; i++) PUSH(draft, &left.names, right.names.items[i]);
    for (uint32_t i = 0; i < right.live.count; i++) PUSH(draft, &left.live, right.live.items[i]);
    return left;
}

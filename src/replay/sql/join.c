/* Joins: by hashing where the sides must be equal, and else pair by pair. */
#include "replay/memory.h"
#include "replay/sql/relation.h"

typedef struct {
    Run *run;
    Function kind;
    bool is_correlated;
    uint32_t left_width, right_width;
    Tuple *pair;
    Expressions keys[2]; /* of each side */
    double pairs_tried;

    /* The second input's rows, in a chain for each hash of their keys. */
    const Rows *right;
    Map chain_by_hash;
    uint32_t *next;
    bool *is_matched;
} Join;

static bool keeps_both_sides(Function kind) {
    return kind != FUNCTION_SEMI_JOIN && kind != FUNCTION_ANTI_JOIN && kind != FUNCTION_MARK_JOIN;
}

/* A mark join must try the pairs whose equality is unknown too. */
static void find_keys(Join *join) {
    Run *run = join->run;
    Expressions tests = run->relation->tests;
    for (uint32_t side = 0; side < 2; side++)
        join->keys[side].items = ARENA_NEW(&run->scratch, Expression *, tests.count);
    for (uint32_t i = 0; i < tests.count && join->kind != FUNCTION_MARK_JOIN; i++) {
        const Expression *test = tests.items[i];
        if (test->kind != EXPRESSION_CALL ||
            term_of(&run->store->replay->ir, test->term)->function != FUNCTION_EQUAL)
            continue;
        uint32_t swapped = test->operands.items[0]->end_column > join->left_width;
        Expression *left = test->operands.items[swapped], *right = test->operands.items[!swapped];
        if (!left->end_column || left->end_column > join->left_width || !right->end_column ||
            right->first_column < join->left_width)
            continue;
        join->keys[0].items[join->keys[0].count++] = left;
        join->keys[1].items[join->keys[1].count++] = right;
    }
}

/* `row` may be NULL, for NULLs of the types that the side had last. */
static void set_side(Join *join, uint32_t side, const Tuple *row) {
    Datum *cells = join->pair->cells + (side ? join->left_width : 0);
    for (uint32_t i = 0; i < (side ? join->right_width : join->left_width); i++)
        cells[i] = row ? tuple_cell(row, i) : datum_null(datum_is_fractional(cells[i]));
}

/* A row with a NULL among its keys can match none. */
static bool hash_keys(Join *join, uint32_t side, Hash *hash, bool *can_match) {
    *hash = (Hash){0};
    *can_match = true;
    for (uint32_t i = 0; i < join->keys[side].count; i++) {
        Datum key = evaluate(&join->run->evaluation, join->keys[side].items[i], join->pair);
        TRY(evaluation_accepts(&join->run->evaluation, key));
        *can_match &= key.kind != DATUM_NULL;
        *hash = HASH_WORDS(hash->low, datum_hash(key));
    }
    return true;
}

static bool read_right(Join *join, const Tuple *left) {
    Run *run = join->run;
    rows_release(join->right);
    Enclosing scope = {.heading = input_heading(run->step, 0), .row = left};
    store_enter(run->store, &scope);
    join->right = machine_read(run->evaluation.machine, run->step->inputs[1], run->moment);
    store_leave(run->store);
    TRY(join->right);
    meter_add_rows_read(run->evaluation.machine->memory->meter, run->step, join->right->count);
    rows_inherit(run->out, join->right);
    map_clear(&join->chain_by_hash);
    join->next = reallocate(join->next, join->right->count, sizeof *join->next);
    for (uint32_t i = 0; i < join->right->count; i++) {
        Hash hash;
        bool can_match;
        set_side(join, 1, tuple_of(run->store, join->right->items[i].key));
        TRY(hash_keys(join, 1, &hash, &can_match));
        if (!can_match) continue;
        uint32_t first = map_intern(&join->chain_by_hash, hash, i);
        join->next[i] = first == i ? NO_INDEX : join->next[first];
        if (first != i) join->next[first] = i;
    }
    return true;
}

static bool add_pair(Join *join, const Tuple *left, const Tuple *right) {
    set_side(join, 0, left);
    set_side(join, 1, right);
    join->pair->identity = HASH_WORDS(left ? left->identity : 1, right ? right->identity : 1).low;
    return run_add(join->run, join->pair);
}

/* `found` is whether any pair passes, or NULL if none does but some may. */
static bool try_pairs(Join *join, const Tuple *left, Datum *found) {
    Run *run = join->run;
    Hash hash;
    bool can_match;
    set_side(join, 0, left);
    TRY(hash_keys(join, 0, &hash, &can_match));
    uint32_t i = can_match ? map_find(&join->chain_by_hash, hash) : NO_INDEX;
    for (*found = datum_boolean(false); i != NO_INDEX; i = join->next[i]) {
        const Tuple *right = tuple_of(run->store, join->right->items[i].key);
        set_side(join, 1, right);
        Datum passes = evaluate_tests(&run->evaluation, run->relation->tests, join->pair);
        TRY(evaluation_accepts(&run->evaluation, passes) && run_affords(run, ++join->pairs_tried));
        if (datum_is_true(passes) && datum_is_true(*found) && join->kind == FUNCTION_SINGLE_JOIN)
            return machine_fail(run->evaluation.machine,
                                "a subquery that stands for a value gives more than one row");
        *found = scalar_junction(*found, passes, true);
        if (!datum_is_true(passes)) continue;
        if (!keeps_both_sides(join->kind)) break;
        if (join->is_matched) join->is_matched[i] = true;
        TRY(add_pair(join, left, right));
    }
    return true;
}

static bool join_row(Join *join, uint32_t key) {
    Run *run = join->run;
    const Tuple *left = tuple_of(run->store, key);
    if (join->is_correlated) TRY(read_right(join, left));
    Datum found;
    TRY(try_pairs(join, left, &found));
    switch (join->kind) {
    case FUNCTION_INNER_JOIN: return true;
    case FUNCTION_SEMI_JOIN: return !datum_is_true(found) || run_add_key(run, key);
    case FUNCTION_ANTI_JOIN: return datum_is_true(found) || run_add_key(run, key);
    case FUNCTION_MARK_JOIN: {
        Tuple *marked = store_draft(run->store, join->left_width + 1, left->identity);
        memcpy(marked->cells, join->pair->cells, join->left_width * sizeof(Datum));
        marked->cells[join->left_width] = found;
        return run_add(run, marked);
    }
    default: return datum_is_true(found) || add_pair(join, left, NULL);
    }
}

static bool join_rows(Join *join, const Rows *left) {
    Run *run = join->run;
    bool is_full = join->kind == FUNCTION_FULL_JOIN;
    rows_inherit(run->out, left);
    if (!join->is_correlated) TRY(read_right(join, NULL));
    if (is_full) join->is_matched = ARENA_NEW(&run->scratch, bool, join->right->count);
    for (uint32_t i = 0; i < left->count; i++) TRY(join_row(join, left->items[i].key));
    for (uint32_t i = 0; is_full && i < join->right->count; i++)
        if (!join->is_matched[i])
            TRY(add_pair(join, NULL, tuple_of(run->store, join->right->items[i].key)));
    return true;
}

static bool run_join(Run *run) {
    uint32_t width = run->relation->pair.count;
    Join join = {.run = run,
                 .kind = run->step->operation.function,
                 .left_width = input_heading(run->step, 0)->count,
                 .right_width = input_heading(run->step, 1)->count,
                 .pair = arena_allocate(&run->scratch, 1, sizeof(Tuple) + width * sizeof(Datum))};
    join.pair->width = width;
    /* A full join's input can only read a row from further out. */
    join.is_correlated =
        relation_of(run->step->inputs[1])->reads_outer_row && join.kind != FUNCTION_FULL_JOIN;
    find_keys(&join);
    const Rows *left = machine_read(run->evaluation.machine, run->step->inputs[0], run->moment);
    if (left) meter_add_rows_read(run->evaluation.machine->memory->meter, run->step, left->count);
    bool joined = left && join_rows(&join, left);
    rows_release(left);
    rows_release(join.right);
    map_free(&join.chain_by_hash);
    free(join.next);
    return joined;
}

bool prepare_join(const Preparation *preparation) {
    Relation *join = preparation->relation;
    Function kind = preparation->operation->function;
    const Heading *left = input_heading(preparation->step, 0);
    const Heading *right = input_heading(preparation->step, 1);
    if (left->open_table || right->open_table)
        return fail(preparation->resolver.error, "a join needs to know its inputs' columns");
    join->pair = heading_new(preparation->store, left->count + right->count);
    heading_add_all(&join->pair, left);
    heading_add_all(&join->pair, right);
    join->heading = heading_new(preparation->store, join->pair.count + 1);
    heading_add_all(&join->heading, keeps_both_sides(kind) ? &join->pair : left);
    if (kind == FUNCTION_MARK_JOIN)
        join->heading.columns[join->heading.count++].name = preparation->operation->value;

    Resolver resolver = preparation->resolver;
    resolver.heading = &join->pair;
    preparation->step->reads_own_inputs = true;
    join->run = run_join;
    return resolve_terms(&resolver, preparation->operation->predicate, &join->tests);
}

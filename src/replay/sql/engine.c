#include "frontend/sql/sql.h"
#include "replay/sql/relation.h"
#include "replay/sql/tables.h"

/* A run that would pass one of these is given up. */
#define MOST_ROWS 1000000
#define MOST_STEPS 3e7
#define MOST_TUPLE_BYTES (UINT64_C(1) << 30)

static void open_store(Replay *replay) {
    Store *store = replay->store = ARENA_NEW(&replay->arena, Store, 1);
    store->replay = replay;
}

static void close_store(Replay *replay) { store_free(replay->store); }

/* ---- A plan's nodes ---- */

/* A plan lists a key that is a column by its bare name, and any other as it prints. */
static TermId read_key(Ir *ir, const char *key, TermId printed_keys) {
    TermId column = ir_column(ir, symbol_intern(&ir->symbols, key, strlen(key))), term;
    for (uint32_t i = 0; i < term_count(ir, printed_keys); i++)
        if (SAME_ID(term_child(ir, printed_keys, i), column)) return column;
    return sql_read_term(ir, key, &term, &(SqlError){0}) ? term : column;
}

static bool is_join(Function function) {
    return function >= FUNCTION_INNER_JOIN && function <= FUNCTION_SINGLE_JOIN;
}

static bool takes_one_value(Function function) {
    return (function >= FUNCTION_SUM && function <= FUNCTION_STDVAR) ||
           function == FUNCTION_DISTINCT || function == FUNCTION_SAMPLE_STDDEV ||
           function == FUNCTION_SAMPLE_STDVAR;
}

static bool is_set_operation(Function function) {
    return function >= FUNCTION_UNION_ALL && function <= FUNCTION_EXCEPT;
}

static bool can_replace(Function one, Function other) {
    return one == other || (is_join(one) && is_join(other)) ||
           (takes_one_value(one) && takes_one_value(other)) ||
           (is_set_operation(one) && is_set_operation(other));
}

static bool read_operation(Replay *replay, const char *expression, const Value *keys, Step *step,
                           Error *error) {
    Operation *operation = &step->operation, stated = *operation;
    if (stated.kind == OPERATOR_PROJECT) operation->kind = OPERATOR_SELECT;
    if (stated.kind == OPERATOR_JOIN) operation->kind = OPERATOR_TABLE_JOIN;
    if (stated.kind == OPERATOR_AGGREGATE && !stated.function) operation->kind = OPERATOR_MEASURES;
    SqlError fault;
    if (!sql_read_operation(&replay->ir, expression, operation, &fault))
        return fail(error, "%s at byte %zu of its expression", fault.message, fault.offset);
    if (stated.source.index) operation->source = stated.source;
    if (stated.function && !can_replace(stated.function, operation->function))
        return fail(error, "its function does not fit its expression");
    if (stated.function) operation->function = stated.function;
    if (!keys) return true;
    VECTOR(TermId) terms = {0};
    FOR_EACH_CHILD(key, keys) {
        TermId term = read_key(&replay->ir, key->text, operation->keys);
        VECTOR_PUSH(&terms, term);
    }
    operation->keys = ir_list(&replay->ir, terms.items, terms.count);
    VECTOR_FREE(&terms);
    return true;
}

/* ---- Preparing and running ---- */

bool prepare_keys(const Preparation *preparation, TermId terms, uint32_t more, Expressions *keys,
                  Heading *heading) {
    TRY(resolve_terms(&preparation->resolver, terms, keys));
    *heading = heading_new(preparation->store, keys->count + more);
    for (uint32_t i = 0; i < keys->count; i++)
        heading->columns[heading->count++] =
            expression_column(keys->items[i], term_child(preparation->ir, terms, i));
    return true;
}

bool run_add_key(Run *run, uint32_t key) {
    VECTOR_PUSH(run->out, (Row){.key = key});
    return (run->out->count <= MOST_ROWS && run->store->tuples.bytes <= MOST_TUPLE_BYTES) ||
           machine_give_up(run->evaluation.machine, "its results are too large to hold");
}

bool run_add(Run *run, const Tuple *tuple) {
    return run_add_key(run, store_keep(run->store, tuple));
}

bool run_affords(Run *run, double steps) {
    return steps <= MOST_STEPS ||
           machine_give_up(run->evaluation.machine, "one %s takes more than %g million steps",
                           operator_name(run->step->operation.kind), MOST_STEPS / 1e6);
}

static bool run_step(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                     Rows *out) {
    Store *store = machine->replay->store;
    Run run = {
        {store, machine, moment.time_ms}, store, step, relation_of(step), moment, inputs, out, {0}};
    bool ran = run.relation->run(&run);
    arena_free(&run.scratch);
    return ran;
}

static bool prepare_nothing(const Preparation *preparation) { return (void)preparation, true; }

static const struct {
    bool (*prepare)(const Preparation *preparation);
    uint32_t least_inputs, most_inputs;
} operators[OPERATOR_KIND_COUNT] = {
    [OPERATOR_SCAN] = {prepare_scan, 0, 0},
    [OPERATOR_TIME_SHIFT] = {prepare_nothing, 1, 1},
    [OPERATOR_TIME_RANGE] = {prepare_nothing, 1, 1},
    [OPERATOR_WHOLE_WINDOWS] = {prepare_nothing, 1, 1},
    [OPERATOR_RANGE_END] = {prepare_nothing, 1, 1},
    [OPERATOR_FILTER] = {prepare_filter, 1, 1},
    [OPERATOR_AGGREGATE] = {prepare_aggregate, 1, 1},
    [OPERATOR_SUMMARY_BUILD] = {prepare_states, 1, 1},
    [OPERATOR_WINDOW_CHAIN] = {prepare_states, 1, 1},
    [OPERATOR_SUMMARY_MERGE] = {prepare_states, 1, MAX_INPUTS},
    [OPERATOR_SUMMARY_ESTIMATE] = {prepare_estimate, 1, 2},
    [OPERATOR_SELECT] = {prepare_select, 1, 1},
    [OPERATOR_MEASURES] = {prepare_aggregate, 1, 1},
    [OPERATOR_ZIP] = {prepare_zip, 1, MAX_INPUTS},
    [OPERATOR_TABLE_JOIN] = {prepare_join, 2, 2},
    [OPERATOR_SET] = {prepare_set, 2, 2},
    [OPERATOR_SORT] = {prepare_sort, 1, 1},
    [OPERATOR_LIMIT] = {prepare_limit, 1, 1},
    [OPERATOR_WINDOW] = {prepare_window, 1, 1},
    [OPERATOR_VALUES] = {prepare_values, 0, 0},
};

static bool prepare(Replay *replay, Step *step, Error *error) {
    OperatorKind kind = step->operation.kind;
    if (!operators[kind].prepare) return fail(error, "SQL has no %s", operator_name(kind));
    if (step->input_count < operators[kind].least_inputs ||
        step->input_count > operators[kind].most_inputs)
        return fail(error, "%s cannot have %u inputs", operator_name(kind), step->input_count);

    /* It passes on what its first input gives, unless it is prepared otherwise. */
    static const Relation nothing;
    const Relation *first = step->input_count ? relation_of(step->inputs[0]) : &nothing;
    Relation *relation = step->prepared = ARENA_NEW(&replay->arena, Relation, 1);
    *relation = (Relation){.heading = first->heading,
                           .item_heading = first->item_heading,
                           .state_values = first->state_values,
                           .reads_outer_row = step->operation.flags & FLAG_CORRELATED};
    for (uint32_t i = 0; i < step->input_count; i++)
        relation->reads_previous_rows |= relation_of(step->inputs[i])->reads_previous_rows;
    TRY(operators[kind].prepare(&(Preparation){{replay->store, &first->heading, error},
                                               replay->store,
                                               &replay->ir,
                                               step,
                                               &step->operation,
                                               relation}));
    if (relation->run) step->run = run_step;
    /* The machine then runs it anew each time. */
    if (relation->reads_previous_rows) step->operation.flags |= FLAG_CORRELATED;
    for (uint32_t i = 0; i < step->input_count; i++)
        ((Step *)step->inputs[i])->is_read_again |= (step->operation.flags & FLAG_CORRELATED) != 0;
    return true;
}

/* ---- Answers ---- */

static bool is_measured(const Heading *heading, const Tuple *row, uint32_t column) {
    return column < heading->count && heading->columns[column].is_measure &&
           datum_is_numeric(row->cells[column]);
}

static void list_cells(Replay *replay, const Step *step, const Rows *answer, AnswerCells *cells) {
    const Heading *heading = &relation_of(step)->heading;
    /* Sorts break ties alike, so the same keys give the same order, as far as estimates agree. */
    Hash names = {heading->order, 0};
    for (uint32_t i = 0; i < heading->count; i++)
        names = hash_combine(names, term_of(&replay->ir, heading->columns[i].name)->hash);
    for (uint32_t i = 0; i < answer->count; i++) {
        const Tuple *row = tuple_of(replay->store, answer->items[i].key);
        Hash exact = names;
        for (uint32_t j = 0; j < row->width; j++)
            if (!is_measured(heading, row, j))
                exact = HASH_WORDS(HASH_PARTS(exact), j, datum_hash(row->cells[j]));
        uint32_t before = cells->count;
        for (uint32_t j = 0; j < row->width; j++)
            if (is_measured(heading, row, j))
                VECTOR_PUSH(cells, (AnswerCell){HASH_WORDS(HASH_PARTS(exact), j),
                                                datum_as_number(row->cells[j]), i});
        if (cells->count == before) VECTOR_PUSH(cells, (AnswerCell){exact, 0, i});
    }
}

static void describe_row(Replay *replay, const Step *step, const Row *row, Text *text) {
    const Heading *heading = &relation_of(step)->heading;
    const Tuple *tuple = tuple_of(replay->store, row->key);
    text_add_char(text, '(');
    for (uint32_t i = 0; i < heading->count; i++) {
        const char *quote = tuple_cell(tuple, i).kind == DATUM_TEXT ? "'" : "";
        if (i) text_add(text, ", ");
        sql_print_term(&replay->ir, heading->columns[i].name, text);
        text_format(text, "=%s", quote);
        datum_print(tuple_cell(tuple, i), text);
        text_add(text, quote);
    }
    text_add_char(text, ')');
}

const Engine sql_engine = {
    .open = open_store,
    .close = close_store,
    .read_operation = read_operation,
    .prepare = prepare,
    .contribute = sql_contribute,
    .finish_estimate = sql_finish_estimate,
    .generate = generate_tables,
    .read_samples = read_tables,
    .list_cells = list_cells,
    .describe_row = describe_row,
};

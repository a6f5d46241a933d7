/* Set operations, and recursion. */
#include "replay/sql/relation.h"

/* How often each row has been seen. */
typedef struct {
    Map place_by_row;
    IndexVector counts;
} Tally;

static uint64_t hash_of_cells(const Tuple *row) {
    return datums_hash(row->cells, (uint32_t)row->width);
}

static uint32_t *tally_of(Tally *tally, const Tuple *row) {
    uint32_t place =
        map_intern(&tally->place_by_row, (Hash){hash_of_cells(row), 0}, tally->counts.count);
    if (place == tally->counts.count) VECTOR_PUSH(&tally->counts, 0);
    return &tally->counts.items[place];
}

static void tally_free(Tally *tally) {
    map_free(&tally->place_by_row);
    VECTOR_FREE(&tally->counts);
}

typedef struct {
    Run *run;
    bool *is_fractional; /* by column */
    Tally added, second;
} Combination;

static void note_types(Combination *combination, const Rows *rows) {
    const Run *run = combination->run;
    for (uint32_t i = 0; i < rows->count; i++)
        for (uint32_t j = 0; j < run->relation->heading.count; j++)
            combination->is_fractional[j] |=
                datum_is_fractional(tuple_cell(tuple_of(run->store, rows->items[i].key), j));
}

/* Whether to add a row, given how often the like of it has been read. */
static bool is_wanted(Combination *combination, Function function, const Tuple *row) {
    uint32_t before = (*tally_of(&combination->added, row))++;
    uint32_t in_second = *tally_of(&combination->second, row);
    switch (function) {
    case FUNCTION_INTERSECT: return !before && in_second;
    case FUNCTION_INTERSECT_ALL: return before < in_second;
    case FUNCTION_EXCEPT: return !before && !in_second;
    case FUNCTION_EXCEPT_ALL: return before >= in_second;
    default: return !before;
    }
}

/* `origin` tells apart the inputs, or the rounds. */
static bool add_rows(Combination *combination, const Rows *rows, uint32_t origin) {
    Run *run = combination->run;
    Function function = run->step->operation.function;
    bool keeps_all = function == FUNCTION_UNION_ALL || function == FUNCTION_RECURSIVE_UNION_ALL;
    uint32_t width = run->relation->heading.count;
    for (uint32_t i = 0; i < rows->count; i++) {
        const Tuple *row = tuple_of(run->store, rows->items[i].key);
        if (!keeps_all && !is_wanted(combination, function, row)) continue;
        Tuple *draft =
            store_draft(run->store, width,
                        keeps_all ? HASH_WORDS(row->identity, origin).low : hash_of_cells(row));
        for (uint32_t j = 0; j < width; j++)
            draft->cells[j] = combination->is_fractional[j] ? datum_widened(tuple_cell(row, j))
                                                            : tuple_cell(row, j);
        TRY(run_add(run, draft));
    }
    return true;
}

static bool combine(Combination *combination) {
    Run *run = combination->run;
    const Rows *first = run->inputs[0], *second = run->inputs[1];
    note_types(combination, first);
    note_types(combination, second);
    if (run->step->operation.function <= FUNCTION_UNION)
        return add_rows(combination, first, 0) && add_rows(combination, second, 1);
    for (uint32_t i = 0; i < second->count; i++)
        ++*tally_of(&combination->second, tuple_of(run->store, second->items[i].key));
    return add_rows(combination, first, 0);
}

static bool recurse(Combination *combination) {
    enum { MOST_ROUNDS = 100000 };
    Run *run = combination->run;
    const Rows *rows = machine_read(run->evaluation.machine, run->step->inputs[0], run->moment);
    Rows previous = {0};
    Enclosing scope = {.previous_rows = &previous};
    for (uint32_t round = 0; rows; round++) {
        uint32_t before = run->out->count;
        rows_inherit(run->out, rows);
        note_types(combination, rows);
        bool added = add_rows(combination, rows, round);
        rows_release(rows);
        if (!added || run->out->count == before) return added;
        if (round == MOST_ROUNDS)
            return machine_give_up(run->evaluation.machine,
                                   "a recursion does not end on this data");
        previous = (Rows){.items = run->out->items + before, .count = run->out->count - before};
        store_enter(run->store, &scope);
        rows = machine_read(run->evaluation.machine, run->step->inputs[1], run->moment);
        store_leave(run->store);
    }
    return false;
}

static bool run_set(Run *run) {
    Combination combination = {
        .run = run, .is_fractional = ARENA_NEW(&run->scratch, bool, run->relation->heading.count)};
    bool combined = run->step->reads_own_inputs ? recurse(&combination) : combine(&combination);
    tally_free(&combination.added);
    tally_free(&combination.second);
    return combined;
}

bool prepare_set(const Preparation *preparation) {
    Step *step = preparation->step;
    Relation *set = preparation->relation;
    const Heading *first = input_heading(step, 0), *second = input_heading(step, 1);
    if (first->count != second->count || first->open_table || second->open_table)
        return fail(preparation->resolver.error, "its inputs have different columns");
    set->heading = heading_new(preparation->store, first->count);
    heading_add_all(&set->heading, first);
    for (uint32_t i = 0; i < first->count; i++)
        set->heading.columns[i].is_measure |= second->columns[i].is_measure;
    step->reads_own_inputs = function_is_recursive(step->operation.function);
    if (step->reads_own_inputs)
        set->reads_previous_rows = relation_of(step->inputs[0])->reads_previous_rows;
    set->run = run_set;
    return true;
}

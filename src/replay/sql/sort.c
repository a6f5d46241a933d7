/* Sorts, limits and rankings. */
#include "replay/sql/relation.h"

#include "frontend/sql/names.h"
#include "frontend/sql/sql.h"

static bool add_entries(Run *run, Entries entries, int64_t skipped, int64_t most) {
    for (int64_t i = skipped; i < entries.count && i - skipped < most; i++)
        TRY(run_add_key(run, run->inputs[0]->items[entries.items[i].position].key));
    return true;
}

static bool run_sort(Run *run) {
    Entries entries = entries_of(run->store, run->inputs[0], &run->scratch);
    return entries_sort(&run->evaluation, &run->relation->order, entries, &run->scratch) &&
           add_entries(run, entries, 0, INT64_MAX);
}

bool prepare_sort(const Preparation *preparation) {
    Relation *sort = preparation->relation;
    Text keys = {0};
    sql_print_term(preparation->ir, preparation->operation->arguments, &keys);
    sort->heading.order = hash_string(text_string(&keys)).low;
    text_free(&keys);
    sort->run = run_sort;
    return resolve_ordering(&preparation->resolver, preparation->operation->arguments,
                            &sort->order);
}

/* A NULL leaves the count as it was. */
static bool read_count(Run *run, uint32_t position, int64_t *count) {
    Datum value = evaluate(&run->evaluation, run->relation->terms.items[position], NULL);
    value = datum_cast(&run->store->values, value, DATUM_INTEGER);
    if (value.kind == DATUM_INTEGER) *count = value.integer;
    return evaluation_accepts(&run->evaluation, *count < 0 ? OUT_OF_RANGE : value);
}

static bool run_limit(Run *run) {
    int64_t most = INT64_MAX, skipped = 0;
    TRY(read_count(run, 0, &most) && read_count(run, 1, &skipped));
    Entries entries = entries_of(run->store, run->inputs[0], &run->scratch);
    /* Any rows would do, but every plan must choose the same. */
    if (!run->relation->heading.order)
        TRY(entries_sort(&run->evaluation, &(Ordering){0}, entries, &run->scratch));
    return add_entries(run, entries, skipped, most);
}

static bool resolve_counts(const Preparation *preparation) {
    Resolver constants = preparation->resolver;
    constants.heading = &(Heading){0};
    return resolve_terms(&constants, preparation->operation->arguments,
                         &preparation->relation->terms);
}

bool prepare_limit(const Preparation *preparation) {
    preparation->relation->run = run_limit;
    return resolve_counts(preparation);
}

static bool run_top(Run *run) {
    int64_t most = 0;
    Groups groups;
    TRY(read_count(run, 0, &most));
    TRY(entries_group(&run->evaluation, run->relation->keys,
                      entries_of(run->store, run->inputs[0], &run->scratch), &run->scratch,
                      &groups));
    for (uint32_t i = 0; i < groups.count; i++) {
        Entries members = groups.items[i].members;
        TRY(entries_sort(&run->evaluation, &run->relation->order, members, &run->scratch));
        TRY(add_entries(run, members, 0, most));
    }
    return true;
}

bool prepare_top(const Preparation *preparation) {
    Ir *ir = preparation->ir;
    Relation *top = preparation->relation;
    Symbol direction =
        symbol_intern(&ir->symbols, SQL_DESCENDING_NULLS_LAST, strlen(SQL_DESCENDING_NULLS_LAST));
    TermId item = ir_named_call(ir, FUNCTION_NAMED, direction, &preparation->operation->value, 1);
    top->heading.order = 0;
    top->run = run_top;
    return resolve_counts(preparation) &&
           resolve_terms(&preparation->resolver, preparation->operation->keys, &top->keys) &&
           resolve_ordering(&preparation->resolver, ir_list(ir, &item, 1), &top->order);
}

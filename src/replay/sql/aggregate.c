/* Aggregates, and the zip that puts their measures side by side. */
#include "replay/sql/relation.h"

static bool run_aggregate(Run *run) {
    const Relation *aggregate = run->relation;
    Groups groups;
    TRY(entries_group(&run->evaluation, aggregate->keys,
                      entries_of(run->store, run->inputs[0], &run->scratch), &run->scratch,
                      &groups));
    for (uint32_t i = 0; i < groups.count; i++) {
        const Tuple *keys = tuple_of(run->store, groups.items[i].keys);
        Tuple *draft = store_draft(run->store, aggregate->heading.count, keys->identity);
        memcpy(draft->cells, keys->cells, keys->width * sizeof(Datum));
        for (uint32_t j = 0; j < aggregate->measure_count; j++)
            TRY(measure_over(&run->evaluation, &aggregate->measures[j], groups.items[i].members,
                             &draft->cells[keys->width + j]));
        TRY(run_add(run, draft));
    }
    return true;
}

bool prepare_aggregate(const Preparation *preparation) {
    const Operation *operation = preparation->operation;
    Relation *aggregate = preparation->relation;
    Ir *ir = preparation->ir;
    if (operation->function == FUNCTION_TOPK) return prepare_top(preparation);
    bool is_single = operation->kind == OPERATOR_AGGREGATE && operation->function != FUNCTION_GROUP;
    uint32_t count = is_single ? 1 : term_count(ir, operation->arguments);
    Heading *heading = &aggregate->heading;
    TRY(prepare_keys(preparation, operation->keys, count, &aggregate->keys, heading));
    aggregate->measures = ARENA_NEW(&preparation->store->replay->arena, Measure, count);
    aggregate->measure_count = count;
    for (uint32_t i = 0; i < count; i++) {
        Measure *measure = &aggregate->measures[i];
        TermId call = is_single ? measure_of_aggregate(ir, operation)
                                : term_child(ir, operation->arguments, i);
        TRY(resolve_measure(&preparation->resolver, call, measure));
        if (!SAME_ID(measure->over, EMPTY_LIST))
            return fail(preparation->resolver.error, "an aggregate cannot have a window");
        heading->columns[heading->count++] =
            measure_column(measure, is_single ? ir_input(ir, 0) : call);
    }
    aggregate->run = run_aggregate;
    return true;
}

/* The rows hold every input's cells, so the keys come once for each. */
static bool run_zip(Run *run) {
    uint32_t count = run->inputs[0]->count;
    uint32_t side_count = run->step->input_count;
    Entries sides[MAX_INPUTS];
    for (uint32_t side = 0; side < side_count; side++) {
        sides[side] = entries_of(run->store, run->inputs[side], &run->scratch);
        TRY(entries_sort(&run->evaluation, &(Ordering){0}, sides[side], &run->scratch));
        bool same = sides[side].count == count;
        for (uint32_t i = 0; same && i < count; i++)
            same = sides[side].items[i].tuple->identity == sides[0].items[i].tuple->identity;
        if (!same)
            return machine_fail(run->evaluation.machine,
                                "the inputs of a Zip have different groups");
    }
    for (uint32_t i = 0; i < count; i++) {
        Tuple *draft = store_draft(run->store, run->relation->heading.count, 0);
        Datum *cell = draft->cells;
        for (uint32_t side = 0; side < side_count; side++) {
            const Tuple *part = sides[side].items[i].tuple;
            draft->identity = part->identity;
            for (uint32_t j = 0; j < input_heading(run->step, side)->count; j++)
                *cell++ = tuple_cell(part, j);
        }
        TRY(run_add(run, draft));
    }
    return true;
}

bool prepare_zip(const Preparation *preparation) {
    const Step *step = preparation->step;
    Heading *heading = &preparation->relation->heading;
    TermId names = preparation->operation->arguments, unnamed = ir_input(preparation->ir, 0);
    if (term_count(preparation->ir, names) != step->input_count)
        return fail(preparation->resolver.error, "a Zip must name each of its inputs");
    uint32_t width = 0;
    for (uint32_t side = 0; side < step->input_count; side++)
        width += input_heading(step, side)->count;
    *heading = heading_new(preparation->store, width);
    for (uint32_t side = 0; side < step->input_count; side++) {
        uint32_t first = heading->count;
        heading_add_all(heading, input_heading(step, side));
        for (uint32_t i = first; i < heading->count; i++)
            if (SAME_ID(heading->columns[i].name, unnamed))
                heading->columns[i].name = term_child(preparation->ir, names, side);
    }
    preparation->relation->run = run_zip;
    return true;
}

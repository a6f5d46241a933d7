/* The operators that treat each row on its own, and VALUES. */
#include "replay/sql/relation.h"

#include "frontend/sql/names.h"

static bool run_filter(Run *run) {
    const Rows *input = run->inputs[0];
    for (uint32_t i = 0; i < input->count; i++) {
        Datum passes = evaluate_tests(&run->evaluation, run->relation->tests,
                                      tuple_of(run->store, input->items[i].key));
        TRY(evaluation_accepts(&run->evaluation, passes));
        if (datum_is_true(passes)) VECTOR_PUSH(run->out, input->items[i]);
    }
    return true;
}

bool prepare_filter(const Preparation *preparation) {
    preparation->relation->run = run_filter;
    return resolve_terms(&preparation->resolver, preparation->operation->predicate,
                         &preparation->relation->tests);
}

bool prepare_scan(const Preparation *preparation) {
    Store *store = preparation->store;
    Ir *ir = preparation->ir;
    SqlTable *table = store_table(store, preparation->operation->source);
    Heading *heading = &preparation->relation->heading;
    *heading = heading_new(store, table->fields.count);
    if (!table->has_schema) heading->open_table = table;
    for (uint32_t i = 0; table->has_schema && i < table->fields.count; i++) {
        Field *field = table->fields.items[i];
        Symbol name = symbol_intern(&ir->symbols, field->name, strlen(field->name));
        heading->columns[heading->count++] = (HeadingColumn){ir_column(ir, name), field, false};
    }
    Preparation over_table = *preparation;
    over_table.resolver.heading = heading;
    TRY(prepare_filter(&over_table));
    if (SAME_ID(preparation->operation->value, EMPTY_LIST)) return true;
    const Expression *time = resolve_term(&over_table.resolver, preparation->operation->value);
    TRY(time);
    /* Only the queries say which column that is, so that a plan cannot name another. */
    if (!time->field->is_time && (table->has_schema || preparation->step->id))
        return fail(preparation->resolver.error, "rows do not arrive by %s", time->field->name);
    time->field->is_time = true;
    time->field->kind = DATUM_TIME;
    return true;
}

static bool run_select(Run *run) {
    Expressions terms = run->relation->terms;
    for (uint32_t i = 0; i < run->inputs[0]->count; i++) {
        const Tuple *row = tuple_of(run->store, run->inputs[0]->items[i].key);
        Tuple *draft = store_draft(run->store, terms.count, row->identity);
        TRY(evaluate_all(&run->evaluation, terms, row, draft->cells) && run_add(run, draft));
    }
    return true;
}

bool prepare_select(const Preparation *preparation) {
    Relation *select = preparation->relation;
    const Operation *operation = preparation->operation;
    TRY(prepare_keys(preparation, operation->arguments, 0, &select->terms, &select->heading));
    for (uint32_t i = 0; i < select->terms.count; i++)
        select->heading.columns[i].name = term_child(preparation->ir, operation->extra_keys, i);
    select->heading.order = preparation->resolver.heading->order;
    select->run = run_select;
    return true;
}

static bool run_literal_rows(Run *run) {
    uint32_t width = run->relation->heading.count;
    uint32_t count = term_count(&run->store->replay->ir, run->step->operation.arguments);
    Datum *cells = ARENA_NEW(&run->scratch, Datum, run->relation->terms.count);
    bool *is_fractional = ARENA_NEW(&run->scratch, bool, width);
    TRY(evaluate_all(&run->evaluation, run->relation->terms, NULL, cells));
    for (uint32_t i = 0; i < count * width; i++)
        is_fractional[i % width] |= datum_is_fractional(cells[i]);
    for (uint32_t i = 0; i < count; i++) {
        Tuple *draft = store_draft(run->store, width, i);
        for (uint32_t j = 0; j < width; j++, cells++)
            draft->cells[j] = is_fractional[j] ? datum_widened(*cells) : *cells;
        TRY(run_add(run, draft));
    }
    return true;
}

static bool add_value(Run *run, Datum value) {
    Tuple *draft = store_draft(run->store, 1, run->out->count);
    draft->cells[0] = value;
    return evaluation_accepts(&run->evaluation, value) && run_add(run, draft);
}

static bool run_unnest(Run *run) {
    Datum array;
    TRY(evaluate_all(&run->evaluation, run->relation->terms, NULL, &array));
    if (array.kind != DATUM_ARRAY) return !array.kind || add_value(run, WRONG_TYPE);
    for (uint32_t i = 0; i < array.count; i++) TRY(add_value(run, array.items[i]));
    return true;
}

static bool run_series(Run *run) {
    Datum parts[3] = {[2] = datum_integer(1)};
    TRY(evaluate_all(&run->evaluation, run->relation->terms, NULL, parts));
    Datum value = parts[0], last = parts[1], step = parts[2];
    if (!value.kind || !last.kind || !step.kind) return true;
    if (datum_is_time(value)) {
        value.kind = DATUM_TIME;
        step = datum_cast(&run->store->values, step, DATUM_INTERVAL);
    }
    if (step.kind == DATUM_NUMBER || last.kind == DATUM_NUMBER) value = datum_widened(value);
    ScalarCall call = evaluation_call(&run->evaluation);
    Datum second = scalar_arithmetic(&call, FUNCTION_ADD, value, step);
    if (second.kind == DATUM_ERROR || !datums_are_comparable(value, last))
        return add_value(run, WRONG_TYPE);
    int direction = datum_compare(second, value);
    if (!direction) return add_value(run, OUT_OF_RANGE);
    for (; datum_compare(value, last) * direction <= 0;
         value = scalar_arithmetic(&call, FUNCTION_ADD, value, step))
        TRY(add_value(run, value));
    return true;
}

static bool run_previous_rows(Run *run) {
    Enclosing *scope = run->store->scope;
    while (scope && !scope->previous_rows) scope = scope->outer;
    TermId name = term_child(&run->store->replay->ir, run->step->operation.arguments, 0);
    if (!scope || !(SAME_ID(scope->recursion, EMPTY_LIST) || SAME_ID(scope->recursion, name)))
        return machine_give_up(run->evaluation.machine,
                               "reading the rows of another recursion " NOT_SUPPORTED);
    scope->recursion = name;
    for (uint32_t i = 0; i < scope->previous_rows->count; i++)
        TRY(run_add_key(run, scope->previous_rows->items[i].key));
    return true;
}

static bool prepare_literal_rows(const Preparation *preparation, TermId rows) {
    Relation *values = preparation->relation;
    uint32_t width = values->heading.count, count = term_count(preparation->ir, rows);
    values->terms.items =
        ARENA_NEW(&preparation->store->replay->arena, Expression *, (size_t)width * count);
    for (uint32_t i = 0; i < count; i++) {
        Expressions row;
        TRY(resolve_terms(&preparation->resolver, term_child(preparation->ir, rows, i), &row));
        if (row.count != width)
            return fail(preparation->resolver.error, "a row has the wrong width");
        for (uint32_t j = 0; j < width; j++)
            values->terms.items[values->terms.count++] = row.items[j];
    }
    values->run = run_literal_rows;
    return true;
}

bool prepare_values(const Preparation *preparation) {
    const Ir *ir = preparation->ir;
    Relation *values = preparation->relation;
    TermId names = preparation->operation->extra_keys, rows = preparation->operation->arguments;
    values->heading = heading_new(preparation->store, term_count(ir, names));
    for (uint32_t i = 0; i < term_count(ir, names); i++)
        values->heading.columns[values->heading.count++].name = term_child(ir, names, i);
    if (term_of(ir, rows)->kind == TERM_LIST) return prepare_literal_rows(preparation, rows);

    uint32_t count = term_count(ir, rows);
    if (count && term_is_named(ir, rows, "previous_rows")) {
        values->reads_previous_rows = true;
        values->run = run_previous_rows;
        return true;
    }
    if (count == 1 && (term_is_named(ir, rows, "unnest") || term_is_named(ir, rows, "arrayjoin")))
        values->run = run_unnest;
    if ((count == 2 || count == 3) && term_is_named(ir, rows, "generate_series"))
        values->run = run_series;
    if (!values->run || values->heading.count != 1)
        return fail(preparation->resolver.error, "there is no implementation of the rows of %s",
                    call_name(ir, rows));
    return resolve_terms(&preparation->resolver, rows, &values->terms);
}

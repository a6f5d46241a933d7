/* Between tuples and the machine's states, which hold numbers. */
#include "replay/sql/relation.h"

#include "summary/family.h"

#include <math.h>

bool prepare_states(const Preparation *preparation) {
    const Operation *operation = preparation->operation;
    Relation *states = preparation->relation;
    const Relation *input = relation_of(preparation->step->inputs[0]);
    TRY(prepare_keys(preparation, operation->keys, 0, &states->keys, &states->heading));
    if (input->state_values) return true;
    states->state_values = ARENA_NEW(&preparation->store->replay->arena, StateValues, 1);
    if (operation->item_grouping)
        TRY(prepare_keys(preparation, operation->extra_keys, 0, &states->items,
                         &states->item_heading));
    if (SAME_ID(operation->value, EMPTY_LIST)) return true;
    TRY(resolve_terms(&preparation->resolver, ir_list(preparation->ir, &operation->value, 1),
                      &states->terms));
    states->state_values->field = states->terms.items[0]->field;
    return true;
}

bool prepare_estimate(const Preparation *preparation) {
    Relation *estimate = preparation->relation;
    Function function = preparation->operation->function;
    const Relation *states = relation_of(preparation->step->inputs[0]);
    const Heading *keys = function == FUNCTION_TOPK ? &states->item_heading : &states->heading;
    bool picks = function == FUNCTION_MIN || function == FUNCTION_MAX;
    estimate->state_values = NULL;
    estimate->heading = heading_new(preparation->store, keys->count + 1);
    heading_add_all(&estimate->heading, keys);
    estimate->heading.columns[estimate->heading.count++] = (HeadingColumn){
        ir_input(preparation->ir, 0), picks ? states->state_values->field : NULL, true};
    return true;
}

/* The first coded text that is not before this one; or, without a text, this code. */
static uint32_t place_of(const Store *store, CodedText wanted) {
    uint32_t low = 0;
    for (uint32_t high = store->coded_texts.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        CodedText other = store->coded_texts.items[middle];
        if (wanted.text ? strcmp(other.text, wanted.text) < 0 : other.code < wanted.code)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A minimum or maximum takes a text as a number between those of its neighbours. */
static bool encode_text(Store *store, const char *text, double *code) {
    uint32_t place = place_of(store, (CodedText){.text = text}), count = store->coded_texts.count;
    const CodedText *known = store->coded_texts.items;
    if (place < count && strcmp(known[place].text, text) == 0) {
        *code = known[place].code;
        return true;
    }
    double below = place ? known[place - 1].code : count ? known[0].code - 2 : 0;
    double above = place < count ? known[place].code : below + 2;
    *code = (below + above) / 2;
    TRY(below < *code && *code < above);
    VECTOR_PUSH(&store->coded_texts, (CodedText){0});
    CodedText *slot = store->coded_texts.items + place;
    memmove(slot + 1, slot, (count - place) * sizeof *slot);
    *slot = (CodedText){text, *code};
    return true;
}

static bool contribute_value(const Evaluation *evaluation, const Step *step, Datum value,
                             Contribution *contribution) {
    const Family *family = family_of(step->operation.family);
    TRY(evaluation_accepts(evaluation, value));
    contribution->is_null = !value.kind;
    StateValues *values = relation_of(step)->state_values;
    if (values->kind != DATUM_NUMBER && (value.kind || value.is_fractional))
        values->kind = value.kind ? value.kind : DATUM_NUMBER;
    if (!value.kind) return true;
    contribution->identity = datum_hash(value);
    if (step->operation.function == FUNCTION_COUNT || family_answer(family, FUNCTION_DISTINCT) ||
        family_answer(family, FUNCTION_COUNT))
        return true;
    contribution->value = datum_as_number(value);
    if (datum_is_numeric(value)) return true;
    bool compares = family_answer(family, FUNCTION_MIN) || family_answer(family, FUNCTION_MAX);
    if (compares && value.kind == DATUM_TEXT)
        return encode_text(evaluation->store, value.text, &contribution->value) ||
               machine_give_up(evaluation->machine, "too many texts lie close together");
    bool is_one_number =
        value.kind == DATUM_INTERVAL ? !value.months : compares && datum_is_time(value);
    return is_one_number || evaluation_accepts(evaluation, WRONG_TYPE);
}

bool sql_contribute(Machine *machine, const Step *step, Moment moment, const Rows *rows,
                    Contribution *contributions) {
    Evaluation evaluation = {machine->replay->store, machine, moment.time_ms};
    const Relation *states = relation_of(step);
    for (uint32_t i = 0; i < rows->count; i++) {
        const Tuple *row = tuple_of(evaluation.store, rows->items[i].key);
        Contribution *contribution = &contributions[i];
        *contribution = (Contribution){.value = 1};
        TRY(evaluate_group(&evaluation, states->keys, row, &contribution->group));
        if (states->items.items)
            TRY(evaluate_group(&evaluation, states->items, row, &contribution->item));
        if (states->terms.count)
            TRY(contribute_value(&evaluation, step,
                                 evaluate(&evaluation, states->terms.items[0], row), contribution));
    }
    return true;
}

/* Some of a merge's inputs may have had no values. */
static DatumKind kind_taken_in(const Step *states) {
    DatumKind kind = relation_of(states)->state_values->kind;
    for (uint32_t i = 0; i < states->input_count && relation_of(states->inputs[i])->state_values;
         i++) {
        DatumKind other = kind_taken_in(states->inputs[i]);
        kind = MAX(kind, other);
    }
    return kind;
}

static Datum value_of_readout(const Store *store, const Step *step, const Row *readout) {
    Function function = step->operation.function;
    const Step *states = step->inputs[0];
    DatumKind kind = kind_taken_in(states);
    bool counts = function == FUNCTION_COUNT || function == FUNCTION_DISTINCT;
    if (counts || states->operation.function == FUNCTION_COUNT) kind = DATUM_INTEGER;
    bool picks = function == FUNCTION_MIN || function == FUNCTION_MAX;
    if (!picks && !counts && kind != DATUM_INTERVAL) {
        bool adds = function == FUNCTION_SUM || function == FUNCTION_TOPK;
        kind = adds && kind != DATUM_NUMBER ? DATUM_INTEGER : DATUM_NUMBER;
    }
    if (readout->is_null) return counts ? datum_integer(0) : datum_null(kind == DATUM_NUMBER);
    if (kind == DATUM_TEXT) {
        uint32_t place = place_of(store, (CodedText){.code = readout->value});
        return (Datum){DATUM_TEXT, .text = store->coded_texts.items[place].text};
    }
    /* An estimate is not rounded, since no bound allows for that. */
    if (kind <= DATUM_NUMBER && step->reads_sketch && readout->value != floor(readout->value))
        kind = DATUM_NUMBER;
    return kind == DATUM_NUMBER || !kind ? datum_number(readout->value)
                                         : datum_rounded(kind, readout->value);
}

static bool add_readout(Run *run, const Row *readout) {
    const Tuple *keys = tuple_of(run->store, readout->key);
    Tuple *draft = store_draft(run->store, (uint32_t)keys->width + 1, keys->identity);
    memcpy(draft->cells, keys->cells, keys->width * sizeof(Datum));
    draft->cells[keys->width] = value_of_readout(run->store, run->step, readout);
    return evaluation_accepts(&run->evaluation, draft->cells[keys->width]) && run_add(run, draft);
}

bool sql_finish_estimate(Machine *machine, const Step *step, const Rows *readouts, Rows *out) {
    Store *store = machine->replay->store;
    Run run = {.evaluation = {store, machine, 0}, .store = store, .step = step, .out = out};
    for (uint32_t i = 0; i < readouts->count; i++) TRY(add_readout(&run, &readouts->items[i]));
    if (readouts->count || relation_of(step)->heading.count > 1) return true;
    return add_readout(
        &run, &(Row){.key = store_keep_group(store, store_draft(store, 0, 0)), .is_null = true});
}

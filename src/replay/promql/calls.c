/* Functions of a whole input, of labels, or of the evaluation time. */
#include "ir/properties.h"
#include "replay/promql/patterns.h"
#include "replay/promql/promql.h"

static Symbol string_argument(const Ir *ir, const Operation *call, uint32_t position) {
    return term_of(ir, term_child(ir, call->arguments, position))->symbol;
}

static uint32_t relabelled(Store *store, const Operation *call, uint32_t key) {
    const Ir *ir = store->ir;
    Text value = {0};
    bool changes = true;
    if (call->function == FUNCTION_LABEL_REPLACE)
        changes = pattern_replace(store, pattern_of(store, string_argument(ir, call, 4)),
                                  label_value(store, key, string_argument(ir, call, 3)),
                                  string_argument(ir, call, 2), &value);
    else
        for (uint32_t i = 3; i < term_count(ir, call->arguments); i++) {
            if (i > 3) text_add(&value, symbol_text(&ir->symbols, string_argument(ir, call, 2)));
            text_add(&value, symbol_text(&ir->symbols,
                                         label_value(store, key, string_argument(ir, call, i))));
        }
    if (changes)
        key = key_with(store, key, string_argument(ir, call, 1),
                       store_symbol(store, text_string(&value)));
    text_free(&value);
    return key;
}

static void add_if_absent(Store *store, const Operation *call, const Rows *input, Rows *out) {
    for (uint32_t i = 0; i < input->count; i++)
        if (!input->items[i].is_stale) return;
    const Ir *ir = store->ir;
    labels_begin(store, 0);
    for (uint32_t i = 0; i < term_count(ir, call->predicate); i++) {
        TermId test = term_child(ir, call->predicate, i);
        labels_set(store, term_of(ir, test_label(ir, test))->symbol, test_value(ir, test));
    }
    VECTOR_PUSH(out, (Row){.value = 1, .key = labels_finish(store)});
}

/* Only what a selector gives has a time of its own. */
static bool gives_samples(const Step *step) {
    while (step->operation.kind == OPERATOR_FILTER && step->run == run_label_tests)
        step = step->inputs[0];
    return step->operation.flags & FLAG_LATEST;
}

static void change_rows(Store *store, const Step *step, Moment moment, const Rows *input,
                        Rows *out) {
    Function function = step->operation.function;
    for (uint32_t i = 0; i < input->count; i++) {
        Row row = input->items[i];
        if (function == FUNCTION_TIMESTAMP) {
            row.value =
                (double)(gives_samples(step->inputs[0]) ? row.time_ms : moment.time_ms) / 1000;
            row.key = key_without_name(store, row.key);
        } else if (function == FUNCTION_LABEL_REPLACE || function == FUNCTION_LABEL_JOIN) {
            Remembered *key = remembered(store, prepared_of(step)->owners[0], row.key);
            if (key->result == NO_INDEX) key->result = relabelled(store, &step->operation, row.key);
            row.key = key->result;
        }
        VECTOR_PUSH(out, row);
    }
    if (function == FUNCTION_SORT) VECTOR_SORT(out, compare_lesser_rows);
    if (function == FUNCTION_SORT_DESC) VECTOR_SORT(out, compare_greater_rows);
}

bool run_call(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
              Rows *out) {
    Store *store = store_of(machine);
    const Operation *call = &step->operation;
    switch (call->function) {
    case FUNCTION_TIME: VECTOR_PUSH(out, (Row){.value = (double)moment.time_ms / 1000}); break;
    case FUNCTION_VECTOR:
    case FUNCTION_SCALAR:
        VECTOR_PUSH(out, (Row){.value = scalar_of(
                                   store->ir, term_child(store->ir, call->arguments, 0), inputs)});
        break;
    case FUNCTION_ABSENT:
    case FUNCTION_ABSENT_OVER_TIME: add_if_absent(store, call, inputs[0], out); break;
    default: change_rows(store, step, moment, inputs[0], out);
    }
    return require_distinct_labels(machine, out);
}

#include "replay/memory.h"
#include "replay/promql/patterns.h"
#include "replay/promql/promql.h"

/* For a subquery that names no step, on a server whose evaluation interval is not known. */
#define USUAL_STEP_MS 15000

bool run_label_tests(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                     Rows *out) {
    (void)moment;
    Store *store = store_of(machine);
    VECTOR_RESERVE(out, inputs[0]->count);
    for (uint32_t i = 0; i < inputs[0]->count; i++) {
        const Row *row = &inputs[0]->items[i];
        Remembered *passes = remembered(store, prepared_of(step)->owners[0], row->key);
        if (passes->result == NO_INDEX)
            passes->result = key_passes_tests(store, row->key, step->operation.predicate);
        if (passes->result) out->items[out->count++] = *row;
    }
    return true;
}

bool run_latest(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                Rows *out) {
    (void)inputs;
    moment.span = (Span){moment.time_ms - step->operation.range_ms, moment.time_ms};
    const Rows *samples = machine_read(machine, step->inputs[0], moment);
    if (!samples) return false;
    meter_add_rows_read(machine->memory->meter, step, samples->count);
    rows_inherit(out, samples);
    KeyNumbers *seen = &store_of(machine)->numbers[0];
    key_numbers_clear(seen);
    for (uint32_t i = samples->count; i-- > 0;) {
        const Row *sample = &samples->items[i];
        if (key_find(seen, sample->key) != NO_INDEX) continue;
        key_number_anew(seen, sample->key);
        if (!sample->is_stale) VECTOR_PUSH(out, *sample);
    }
    rows_release(samples);
    return true;
}

bool run_subquery(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                  Rows *out) {
    (void)inputs;
    Moment inner = machine_shift(machine, &step->operation, moment);
    int64_t width = step->operation.step_ms ? step->operation.step_ms : USUAL_STEP_MS;
    out->span = step->operation.kind == OPERATOR_STEPS
                    ? moment.span
                    : (Span){inner.time_ms - step->operation.range_ms, inner.time_ms};
    if (out->span.after_ms < ALL_TIME.after_ms / 2)
        return machine_fail(machine, "%s is read without a range", step->id);
    inner.span = ALL_TIME;
    for (inner.time_ms = floor_to(out->span.after_ms, width) + width;
         inner.time_ms <= out->span.until_ms; inner.time_ms += width) {
        const Rows *vector = machine_read(machine, step->inputs[0], inner);
        if (!vector) return false;
        rows_inherit(out, vector);
        for (uint32_t i = 0; i < vector->count; i++)
            VECTOR_PUSH(out,
                        (Row){inner.time_ms, vector->items[i].value, .key = vector->items[i].key});
        rows_release(vector);
    }
    return true;
}

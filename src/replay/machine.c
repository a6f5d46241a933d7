#include "replay/memory.h"

#include "replay/operators.h"
#include "replay/summaries.h"
#include "replay/times.h"

/* Results of one request are dropped early beyond the first; a request is given up beyond the
 * second, which takes some seconds to reach. */
#define MOST_CACHED_ROWS 2000000
#define MOST_EFFORT 4e8
#define EFFORT_OF_A_RUN 100

Machine machine_open(Replay *replay, const Program *program, const Dataset *data, uint64_t seed) {
    Memory *memory = ALLOCATE(Memory, 1);
    for (uint32_t i = 0; i < data->sources.count; i++) {
        const DataSource *source = &data->sources.items[i];
        for (uint32_t j = 0; j < source->rows.count; j++)
            memory->lateness_ms = MAX(memory->lateness_ms, (int64_t)source->rows.items[j].late_ms);
    }
    return (Machine){replay, program, data, .seed = seed, .memory = memory};
}

static void drop_results(Memory *memory) {
    while (memory->results.count) rows_release(VECTOR_POP(&memory->results));
    map_clear(&memory->result_by_key);
    memory->result_rows = 0;
}

void machine_close(Machine *machine) {
    Memory *memory = machine->memory;
    drop_results(memory);
    for (uint32_t i = 0; i < memory->kept.count; i++) rows_release(memory->kept.items[i].rows);
    VECTOR_FREE(&memory->results);
    VECTOR_FREE(&memory->kept);
    map_free(&memory->result_by_key);
    map_free(&memory->kept_by_key);
    key_numbers_free(&memory->groups);
    free(memory);
}

bool machine_has_dropped(const Machine *machine, const Step *step, int64_t start_ms) {
    return step->is_kept && !machine->memory->is_ingesting &&
           machine->clock.now_ms - start_ms > step->retention_ms;
}

void machine_set_clock(Machine *machine, Clock clock) {
    Memory *memory = machine->memory;
    machine->clock = clock;
    memory->request_ms = clock.now_ms;
    machine->gave_up = false;
    memory->effort = 0;
    drop_results(memory);
    for (uint32_t i = 0; i < memory->kept.count; i++) {
        Kept *kept = &memory->kept.items[i];
        if (!kept->rows || !machine_has_dropped(machine, kept->step, kept->start_ms)) continue;
        rows_release(kept->rows);
        kept->rows = NULL;
    }
}

double machine_rounded(Machine *machine, double value) {
    Memory *memory = machine->memory;
    if (!memory->is_jiggling) return value;
    return value + value * 1e-14 * ((double)random_below(&memory->jiggle, 9) - 4);
}

Moment machine_shift(const Machine *machine, const Operation *operation, Moment moment) {
    int64_t time = operation->anchor == ANCHOR_TIME    ? operation->anchor_ms
                   : operation->anchor == ANCHOR_START ? machine->clock.start_ms
                   : operation->anchor == ANCHOR_END   ? machine->clock.end_ms
                                                       : moment.time_ms;
    int64_t shift = time - operation->offset_ms - moment.time_ms;
    moment.time_ms += shift;
    moment.span = (Span){moment.span.after_ms + shift, moment.span.until_ms + shift};
    if (operation->anchor == ANCHOR_TIME) {
        moment.is_pinned = true;
        moment.pinned_ms = time;
    }
    return moment;
}

const char *machine_describe_loss(Machine *machine, const Step *step, const char *what,
                                  int64_t time_ms) {
    return arena_format(&machine->replay->arena, "%s %s %s", step->id, what,
                        time_name(time_ms).text);
}

/* ---- Running ---- */

static bool read_inputs(Machine *machine, const Step *step, Moment moment, const Rows **inputs) {
    if (step->operation.kind == OPERATOR_SCAN) inputs[0] = read_source(machine, step, moment);
    for (uint32_t i = 0; i < step->input_count && !step->reads_own_inputs; i++) {
        inputs[i] = machine_read(machine, step->inputs[i], moment);
        if (!inputs[i]) return false;
    }
    return true;
}

const Rows *machine_run(Machine *machine, const Step *step, Operator *run, Moment moment) {
    Memory *memory = machine->memory;
    if (memory->effort > MOST_EFFORT) {
        machine_give_up(machine, "one request takes too much work to run here");
        return NULL;
    }
    MeterMark mark = meter_enter(memory->meter);
    const Rows *inputs[MAX_INPUTS] = {0};
    Rows *out = rows_new();
    bool ran = read_inputs(machine, step, moment, inputs);
    uint32_t rows_read = 0;
    for (uint32_t i = 0; i < MAX_INPUTS && inputs[i]; i++) {
        if (!i) out->span = inputs[0]->span;
        rows_inherit(out, inputs[i]);
        rows_read += inputs[i]->count;
    }
    ran = ran && run(machine, step, moment, inputs, out);
    if (ran && memory->rejecters && step->operation.kind == OPERATOR_FILTER && inputs[0] &&
        out->count < inputs[0]->count)
        map_intern(memory->rejecters, map_key(step->number, 0, 0, 0), 0);
    rows_hold_states(out);
    for (uint32_t i = 0; i < MAX_INPUTS; i++) rows_release(inputs[i]);
    memory->effort += EFFORT_OF_A_RUN + out->count;
    meter_leave(memory->meter, mark, step, rows_read, out);
    if (ran) return out;
    rows_release(out);
    return NULL;
}

/* Estimates depend on how sketches are read, and the states below them do not. */
static Hash readout_key(const Memory *memory, const Step *step) {
    return step->reads_sketch
               ? (Hash){memory->readout.kind, number_bits(memory->readout.rank_error)}
               : (Hash){0};
}

static const Rows *refresh(Machine *machine, const Step *step, Operator *make, Moment moment,
                           int64_t as_of_ms) {
    Memory *memory = machine->memory;
    Clock clock = machine->clock;
    bool was_ingesting = memory->is_ingesting;
    machine->clock = (Clock){as_of_ms, as_of_ms, as_of_ms};
    memory->is_ingesting = step->at_ingestion;
    const Step *payer = meter_begin_refresh(memory->meter, step);
    const Rows *rows = machine_run(machine, step, make, moment);
    meter_end_refresh(memory->meter, payer, rows);
    memory->is_ingesting = was_ingesting;
    machine->clock = clock;
    return rows;
}

const Rows *machine_read_kept(Machine *machine, const Step *step, Operator *make, Moment moment,
                              int64_t start_ms, int64_t as_of_ms) {
    Memory *memory = machine->memory;
    /* A window that was only passed on to another chain is long gone. */
    if (memory->is_ingesting && memory->request_ms - start_ms > step->retention_ms)
        return refresh(machine, step, make, moment, as_of_ms);
    Hash readout = readout_key(memory, step);
    Hash key = HASH_WORDS(step->number, start_ms, HASH_PARTS(readout));
    uint32_t index = map_intern(&memory->kept_by_key, key, memory->kept.count);
    if (index == memory->kept.count) VECTOR_PUSH(&memory->kept, (Kept){step, NULL, start_ms, 0});
    if (memory->kept.items[index].rows && memory->kept.items[index].as_of_ms == as_of_ms)
        return rows_retain(memory->kept.items[index].rows);

    const Rows *rows = refresh(machine, step, make, moment, as_of_ms);
    rows_release(memory->kept.items[index].rows);
    memory->kept.items[index] = (Kept){step, rows, start_ms, as_of_ms};
    return rows ? rows_retain(rows) : NULL;
}

/* A reader gets the latest refresh, whether or not that was at its own time. */
static const Rows *read_refreshed(Machine *machine, const Step *step, Moment moment) {
    int64_t renewed = floor_to(MIN(moment.time_ms, machine->clock.now_ms), step->refresh_ms);
    int64_t start = renewed - step->refresh_ms;
    const Rows *rows =
        machine_read_kept(machine, step, step->run, moment_at(renewed), start, renewed);
    if (!rows || !machine_has_dropped(machine, step, start)) return rows;
    Rows *none = rows_new();
    if (rows->count || machine->memory->is_rehearsing)
        none->loss = machine_describe_loss(machine, step, "no longer keeps its result of", renewed);
    rows_release(rows);
    return none;
}

static const Rows *read_shared(Machine *machine, const Step *step, Moment moment) {
    Memory *memory = machine->memory;
    Hash readout = readout_key(memory, step);
    Hash key = HASH_WORDS(step->number, moment.time_ms, moment.span.after_ms, moment.span.until_ms,
                          moment.whole_windows, moment.pinned_ms, machine->clock.now_ms,
                          HASH_PARTS(readout));
    uint32_t index = map_find(&memory->result_by_key, key);
    if (index != NO_INDEX) return rows_retain(memory->results.items[index]);
    const Rows *rows = machine_run(machine, step, step->run, moment);
    if (!rows) return NULL;
    if (memory->result_rows > MOST_CACHED_ROWS) drop_results(memory);
    map_intern(&memory->result_by_key, key, memory->results.count);
    VECTOR_PUSH(&memory->results, rows_retain(rows));
    memory->result_rows += rows->count + 4;
    return rows;
}

const Rows *machine_read(Machine *machine, const Step *step, Moment moment) {
    if (step->at_ingestion && !step->is_kept && !machine->memory->is_ingesting) {
        machine_fail(machine, "%s runs at ingestion and keeps nothing for a query", step->id);
        return NULL;
    }
    if (step->is_kept && step->operation.kind != OPERATOR_WINDOW_CHAIN)
        return read_refreshed(machine, step, moment);
    if ((step->reader_count > 1 || step->is_read_again) &&
        !(step->operation.flags & FLAG_CORRELATED))
        return read_shared(machine, step, moment);
    return machine_run(machine, step, step->run, moment);
}

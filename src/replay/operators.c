#include "replay/operators.h"

#include "replay/memory.h"
#include "replay/summaries.h"

/* ---- Raw data ---- */

static bool scan_reads(const Step *scan, const DataSource *source) {
    return !scan->operation.source.index || SAME_ID(scan->operation.source, source->name);
}

static void note_span(DataRequest *survey, Symbol source, Span span) {
    uint32_t i = 0;
    while (i < survey->sources.count && !SAME_ID(survey->sources.items[i].name, source)) i++;
    if (i == survey->sources.count) VECTOR_PUSH(&survey->sources, (SourceNeed){.name = source});
    VECTOR_PUSH(&survey->sources.items[i].spans, span);
}

/* A scan of all rows has no range, so the plan gives it no retention. */
static int64_t oldest_retained(const Machine *machine, const Step *scan, Moment moment) {
    if (!scan->id || scan->at_ingestion || moment.span.after_ms < ALL_TIME.after_ms / 2)
        return INT64_MIN;
    int64_t now = moment.is_pinned ? moment.pinned_ms : machine->clock.now_ms;
    return now - scan->raw_retention_ms;
}

static void note_expired_row(Machine *machine, const Step *scan, int64_t time_ms, Rows *rows) {
    if (!rows->loss)
        rows->loss = machine_describe_loss(machine, scan, "no longer has the raw row of", time_ms);
}

const Rows *read_source(Machine *machine, const Step *scan, Moment moment) {
    if (machine->memory->survey)
        note_span(machine->memory->survey, scan->operation.source, moment.span);
    bool all_arrived = machine->replay->workload->facts.arrival == ARRIVAL_AT_REST;
    int64_t oldest = oldest_retained(machine, scan, moment);
    Rows *rows = rows_new();
    rows->span = moment.span;
    int64_t first_ms = moment.span.after_ms + 1;
    if (machine->memory->is_rehearsing && first_ms < oldest && first_ms <= moment.span.until_ms)
        note_expired_row(machine, scan, first_ms, rows);
    uint32_t sources_read = 0;
    for (uint32_t i = 0; i < machine->data->sources.count; i++) {
        const DataSource *source = &machine->data->sources.items[i];
        if (!scan_reads(scan, source)) continue;
        const Row *all = source->rows.items;
        uint32_t first = rows_first_after(all, source->rows.count, moment.span.after_ms);
        uint32_t end = rows_first_after(all, source->rows.count, moment.span.until_ms);
        if (first >= end) continue;
        sources_read++;
        VECTOR_RESERVE(rows, (size_t)rows->count + end - first);
        for (const Row *row = all + first; row < all + end; row++) {
            if (!all_arrived && row->time_ms + row->late_ms > machine->clock.now_ms) continue;
            if (row->time_ms >= oldest)
                rows->items[rows->count++] = *row;
            else
                note_expired_row(machine, scan, row->time_ms, rows);
        }
    }
    if (sources_read > 1) VECTOR_SORT(rows, compare_row_times);
    return rows;
}

/* The time of the first raw row after `after_ms` that the stream could come from. */
static int64_t next_row_time(const Machine *machine, const Step *stream, int64_t after_ms) {
    if (machine->memory->is_rehearsing) return after_ms + 1;
    while (stream->operation.kind != OPERATOR_SCAN) {
        if (!stream->input_count || operator_has_steps(stream->operation.kind)) return after_ms + 1;
        stream = stream->inputs[0];
    }
    int64_t next = ALL_TIME.until_ms;
    for (uint32_t i = 0; i < machine->data->sources.count; i++) {
        const DataSource *source = &machine->data->sources.items[i];
        if (!scan_reads(stream, source)) continue;
        uint32_t first = rows_first_after(source->rows.items, source->rows.count, after_ms);
        if (first < source->rows.count) next = MIN(next, source->rows.items[first].time_ms);
    }
    return next;
}

/* ---- Shifts and ranges ---- */

static bool pass_input(Machine *machine, const Step *step, Moment moment, Rows *out) {
    const Rows *input = machine_read(machine, step->inputs[0], moment);
    if (!input) return false;
    out->span = input->span;
    rows_absorb(out, input);
    return true;
}

static bool run_shift(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                      Rows *out) {
    (void)inputs;
    return pass_input(machine, step, machine_shift(machine, &step->operation, moment), out);
}

static int64_t closing_shift(const Operation *operation) {
    return operation->flags & FLAG_CLOSED_START ? 1 : 0;
}

/* What the operator takes of a stream, at a time from which any offset has been taken off. */
static Span interval_at(const Operation *range, int64_t time_ms) {
    Span span = {time_ms - range->range_ms, time_ms};
    if (range->kind != OPERATOR_TIME_RANGE) {
        Span whole = {-floor_to(-span.after_ms, range->step_ms), floor_to(time_ms, range->step_ms)};
        span = range->kind == OPERATOR_WHOLE_WINDOWS ? whole
               : range->flags & FLAG_OLDEST_END      ? (Span){span.after_ms, whole.after_ms}
                                                     : (Span){whole.until_ms, time_ms};
    }
    if (range->flags & FLAG_CLOSED_BOTH) span.after_ms--;
    return (Span){span.after_ms - closing_shift(range), span.until_ms - closing_shift(range)};
}

static bool run_range(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                      Rows *out) {
    (void)inputs;
    Moment shifted = moment;
    for (const Step *below = step->inputs[0];
         below->operation.kind == OPERATOR_TIME_SHIFT || below->operation.kind == OPERATOR_FILTER;
         below = below->inputs[0])
        shifted = machine_shift(machine, &below->operation, shifted);
    Span span = interval_at(&step->operation, shifted.time_ms);
    int64_t back = moment.time_ms - shifted.time_ms;
    moment.span = (Span){span.after_ms + back, span.until_ms + back};
    moment.whole_windows = step->operation.kind != OPERATOR_TIME_RANGE;
    return pass_input(machine, step, moment, out);
}

/* ---- Chains ---- */

static const Rows *read_window(Machine *machine, const Step *step, Moment reader, int64_t last_ms);

/* The stretch that a window's states hold: in a running chain, more than the window. */
static Span held_by_window(const Operation *chain, int64_t last_ms) {
    Span span = {last_ms - chain->step_ms, last_ms};
    if (!chain_is_running(chain)) return span;
    int64_t shift = closing_shift(chain),
            start = floor_to(span.after_ms + shift, chain->range_ms) - shift;
    return chain->flags & FLAG_OLDEST_END ? (Span){span.after_ms, start + chain->range_ms}
                                          : (Span){start, last_ms};
}

/* A running total is its own window, and the total of the window before or after it. */
static bool build_window(Machine *machine, const Step *step, Moment moment,
                         const Rows *const *inputs, Rows *out) {
    (void)inputs;
    Span own = moment.span, held = held_by_window(&step->operation, own.until_ms);
    const Rows *parts[2];
    uint32_t count = 0;
    if (held.after_ms < own.after_ms)
        parts[count++] = read_window(machine, step, moment, own.after_ms);
    parts[count++] = machine_read(machine, step->inputs[0], moment);
    if (held.until_ms > own.until_ms && count == 1)
        parts[count++] = read_window(machine, step, moment, own.until_ms + step->operation.step_ms);
    bool built = parts[0] && parts[count - 1];
    for (uint32_t i = 0; built && i < count; i++) {
        rows_inherit(out, parts[i]);
        meter_add_rows_read(machine->memory->meter, step, parts[i]->count);
    }
    built = built && summaries_build(machine, step, moment, parts, count, out);
    for (uint32_t i = 0; i < out->count; i++) out->items[i].time_ms = own.until_ms;
    while (count) rows_release(parts[--count]);
    return built;
}

/* A window that is built at ingestion takes in late rows. One that a query builds and keeps has
 * what was there when it closed. */
static const Rows *read_window(Machine *machine, const Step *step, Moment reader, int64_t last_ms) {
    int64_t width = step->operation.step_ms, end = last_ms + closing_shift(&step->operation);
    reader.time_ms = end;
    reader.span = (Span){last_ms - width, last_ms};
    reader.whole_windows = false;
    if (!step->is_kept) return machine_run(machine, step, build_window, reader);
    reader.is_pinned = false;
    int64_t settled = end + held_by_window(&step->operation, last_ms).until_ms - last_ms +
                      (step->at_ingestion ? machine->memory->lateness_ms : 0);
    return machine_read_kept(machine, step, build_window, reader, end - width,
                             MIN(settled, machine->clock.now_ms));
}

/* Notes a loss if there are rows between the two times. */
static void note_rows_between(Machine *machine, const Step *step, int64_t one, int64_t other,
                              const char *what, Rows *out) {
    if (one == other || out->loss) return;
    int64_t time = next_row_time(machine, step, MIN(one, other));
    if (time <= MAX(one, other) && time <= machine->clock.now_ms)
        out->loss = machine_describe_loss(machine, step, what, time);
}

/* The one total that comes nearest to these windows. The reader gets what that holds. */
static bool read_total(Machine *machine, const Step *step, Moment moment, Span windows, Rows *out) {
    if (windows.after_ms >= windows.until_ms) return true;
    const Operation *chain = &step->operation;
    int64_t last =
        chain->flags & FLAG_OLDEST_END ? windows.after_ms + chain->step_ms : windows.until_ms;
    Span held = held_by_window(chain, last);
    const char *what = "has no total that ends where the range does, at the row of";
    note_rows_between(machine, step, held.after_ms, windows.after_ms, what, out);
    note_rows_between(machine, step, held.until_ms, windows.until_ms, what, out);
    if (machine_has_dropped(machine, step, last - chain->step_ms + closing_shift(chain))) {
        note_rows_between(machine, step, held.after_ms, held.until_ms,
                          "no longer keeps the total with the row of", out);
        return true;
    }
    if (machine->memory->is_rehearsing) return true;
    const Rows *total = read_window(machine, step, moment, last);
    if (total) rows_absorb(out, total);
    return total;
}

/* The closed windows that end in the span. Where its ends cut through windows, the reader gets too
 * much or too little, just as it would in the real system. */
static bool run_chain(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                      Rows *out) {
    (void)inputs;
    Span span = out->span = moment.span;
    if (span.after_ms < ALL_TIME.after_ms / 2)
        return machine_fail(machine, "%s is read without a range", step->id);
    int64_t width = step->operation.step_ms, shift = closing_shift(&step->operation);
    bool closes_any = !step->is_kept && machine->replay->workload->facts.arrival == ARRIVAL_AT_REST;
    int64_t until =
        closes_any ? span.until_ms + shift : MIN(span.until_ms + shift, machine->clock.now_ms);
    Span held = {floor_to(span.after_ms + shift + (moment.whole_windows ? width - 1 : 0), width),
                 floor_to(until, width)};
    held = (Span){held.after_ms - shift, held.until_ms - shift};
    if (moment.whole_windows) {
        out->span = held;
    } else {
        const char *what = "has no window edge between an end of the range and the row of";
        note_rows_between(machine, step, held.after_ms, span.after_ms, what, out);
        note_rows_between(machine, step, held.until_ms, span.until_ms, what, out);
    }
    if (chain_is_running(&step->operation)) return read_total(machine, step, moment, held, out);
    for (int64_t after = held.after_ms; after < held.until_ms; after += width) {
        /* Most windows of sparse data are empty, but their upkeep is part of a plan's work. */
        if (!machine->memory->meter)
            after = floor_to(next_row_time(machine, step, after) - 1 + shift, width) - shift;
        if (after >= held.until_ms) break;
        /* If the oldest window and the newest can be had, so can those between. */
        if (machine->memory->is_rehearsing && after > held.after_ms) after = held.until_ms - width;
        if (machine_has_dropped(machine, step, after + shift)) {
            note_rows_between(machine, step, after, after + width,
                              "no longer keeps the window with the row of", out);
            continue;
        }
        const Rows *window = read_window(machine, step, moment, after + width);
        if (!window) return false;
        rows_absorb(out, window);
    }
    return true;
}

/* Several inputs are the parts of one range, oldest first. */
static bool run_merge(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                      Rows *out) {
    for (uint32_t i = 1; i < step->input_count; i++) {
        note_rows_between(machine, step, out->span.until_ms, inputs[i]->span.after_ms,
                          "has inputs that do not meet, and between their ends is the row of", out);
        out->span.until_ms = inputs[i]->span.until_ms;
    }
    return run_summary(machine, step, moment, inputs, out);
}

/* ---- The table ---- */

typedef enum { TAKES_ROWS, TAKES_STATES, TAKES_EITHER } Takes;

static const struct {
    Operator *run;
    bool reads_own_inputs;
    Takes takes;
    uint32_t most_inputs;
} shared_operators[OPERATOR_KIND_COUNT] = {
    [OPERATOR_FILTER] = {.takes = TAKES_EITHER},
    [OPERATOR_TIME_SHIFT] = {run_shift, true, TAKES_EITHER, 1},
    [OPERATOR_TIME_RANGE] = {run_range, true, TAKES_EITHER, 1},
    [OPERATOR_WHOLE_WINDOWS] = {run_range, true, TAKES_EITHER, 1},
    [OPERATOR_RANGE_END] = {run_range, true, TAKES_EITHER, 1},
    [OPERATOR_WINDOW_CHAIN] = {run_chain, true, TAKES_EITHER, 1},
    [OPERATOR_SUMMARY_BUILD] = {run_summary, false, TAKES_ROWS, 1},
    [OPERATOR_SUMMARY_MERGE] = {run_merge, false, TAKES_STATES, MAX_INPUTS},
    [OPERATOR_SUMMARY_ESTIMATE] = {run_estimate, false, TAKES_STATES, 2},
};

bool step_gives_states(const Step *step) {
    return step->operation.family && step->operation.kind != OPERATOR_SUMMARY_ESTIMATE;
}

bool operators_prepare(Replay *replay, Step *step, Error *error) {
    OperatorKind kind = step->operation.kind;
    step->run = shared_operators[kind].run;
    step->reads_own_inputs = shared_operators[kind].reads_own_inputs;
    if (step->run && (!step->input_count || step->input_count > shared_operators[kind].most_inputs))
        return fail(error, "%s cannot have %u inputs", operator_name(kind), step->input_count);
    const Operation *chain = &step->operation;
    if (chain_is_running(chain) &&
        (chain->range_ms % chain->step_ms || !step_gives_states(step->inputs[0]) ||
         chain->range_ms / chain->step_ms > MOST_WINDOWS_IN_TOTAL))
        return fail(error, "a running total must be of at most %d whole windows of a chain",
                    MOST_WINDOWS_IN_TOTAL);
    Takes takes = shared_operators[kind].takes;
    for (uint32_t i = 0; i < step->input_count; i++) {
        bool states = step_gives_states(step->inputs[i]);
        if (takes != TAKES_EITHER && states != (takes == TAKES_STATES))
            return fail(error, "%s cannot read %s", operator_name(kind),
                        states ? "states" : "rows");
    }
    return summaries_prepare(replay, step, error);
}

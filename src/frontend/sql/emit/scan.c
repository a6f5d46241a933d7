/* Scans, and the tests on now() that become their time range. */
#include "base/duration.h"
#include "frontend/sql/emit/emitter.h"
#include "frontend/sql/text/interval.h"

#include <math.h>

#define DAY_MS 86400e3

/* A test of a column against a moment before now. */
typedef struct {
    TermId test, column; /* EMPTY_LIST if there is no such test */
    int64_t age_ms;      /* at most, unless it is `exact` */
    bool lower, closed, exact;
} Bound;

static bool read_factor(const Ir *ir, TermId term, double *factor) {
    double other;
    *factor = term_of(ir, term)->number;
    if (term_of(ir, term)->function != FUNCTION_MULTIPLY)
        return term_of(ir, term)->kind == TERM_NUMBER;
    if (!read_factor(ir, term_child(ir, term, 0), factor) ||
        !read_factor(ir, term_child(ir, term, 1), &other))
        return false;
    *factor *= other;
    return true;
}

static bool read_interval(const Emitter *emitter, TermId term, Interval *interval) {
    const Ir *ir = emitter->ir;
    double factor;
    if (term_is_total(ir, term, SQL_INTERVAL))
        return interval_parse(term_text(ir, term_child(ir, term, 0)), interval);
    if (read_factor(ir, term, &factor)) {
        *interval = (Interval){.milliseconds = 1000 * factor};
        return emitter->draft->clickhouse && factor == floor(factor);
    }
    if (term_of(ir, term)->function != FUNCTION_MULTIPLY) return false;
    uint32_t side = !read_factor(ir, term_child(ir, term, 0), &factor);
    if (!read_factor(ir, term_child(ir, term, side), &factor) ||
        !read_interval(emitter, term_child(ir, term, !side), interval))
        return false;
    *interval = (Interval){factor * interval->months, factor * interval->milliseconds};
    return interval->months == floor(interval->months);
}

/* How long before now the term is: now(), with intervals added or taken off. */
static bool read_age(const Emitter *emitter, TermId term, double *age_ms, bool *exact) {
    const Ir *ir = emitter->ir;
    Function function = term_of(ir, term)->function;
    if (function != FUNCTION_ADD && function != FUNCTION_SUBTRACT) return function == FUNCTION_TIME;
    uint32_t side =
        function == FUNCTION_ADD && !(term_of(ir, term_child(ir, term, 0))->traits & TERM_VARIES);
    Interval interval;
    if (!read_interval(emitter, term_child(ir, term, !side), &interval)) return false;
    double sign = function == FUNCTION_ADD ? -1 : 1, months = sign * interval.months;
    *age_ms += sign * interval.milliseconds + months * (months > 0 ? 31 : 28) * DAY_MS;
    *exact &= months == 0;
    return read_age(emitter, term_child(ir, term, side), age_ms, exact);
}

static bool read_bound(const Emitter *emitter, TermId test, Bound *bound) {
    const Ir *ir = emitter->ir;
    Function function = term_of(ir, test)->function;
    if (function < FUNCTION_LESS || function > FUNCTION_GREATER_OR_EQUAL) return false;
    *bound = (Bound){.test = test,
                     .column = term_child(ir, test, 0),
                     .lower = function >= FUNCTION_GREATER,
                     .closed = function == FUNCTION_LESS_OR_EQUAL ||
                               function == FUNCTION_GREATER_OR_EQUAL,
                     .exact = true};
    double age = 0;
    if (term_of(ir, bound->column)->kind != TERM_COLUMN ||
        !read_age(emitter, term_child(ir, test, 1), &age, &bound->exact) ||
        !(age >= 0 && age < (double)LONGEST_DURATION_MS) || age != floor(age))
        return false;
    bound->age_ms = (int64_t)age;
    return bound->lower ? age > 0 : bound->exact;
}

static bool exists(const Bound *bound) { return !SAME_ID(bound->test, EMPTY_LIST); }

/* The tightest on one side of `column`, or of the first column so tested if that is EMPTY_LIST. */
static Bound tightest_bound(const Emitter *emitter, Terms tests, TermId column, bool lower) {
    Bound best = {0}, bound;
    for (uint32_t i = 0; i < tests.count; i++) {
        if (!read_bound(emitter, tests.items[i], &bound) || bound.lower != lower) continue;
        if (SAME_ID(column, EMPTY_LIST)) column = bound.column;
        bool tighter = lower ? bound.age_ms < best.age_ms : bound.age_ms > best.age_ms;
        if (SAME_ID(bound.column, column) && (!exists(&best) || tighter)) best = bound;
    }
    return best;
}

/* The range that holds all the rows that pass, and the tests that it makes needless. */
typedef struct {
    TermId column, implied[2];
    int64_t range_ms, offset_ms;
    bool closed_start;
    TermId start_test; /* of a range that holds both its ends, and is read from 1 ms earlier */
} Window;

static Window choose_window(Emitter *emitter, const Relation *scan, Terms tests) {
    TermId column = EMPTY_LIST;
    const Table *table = scan->table;
    /* FINAL replaces old rows, so what a window held once, it may not hold later. */
    if (scan->final || (table && table->time_column == NO_INDEX)) return (Window){0};
    if (table)
        column =
            ir_column(emitter->ir, emit_symbol(emitter, table->columns[table->time_column].name));
    Bound lower = tightest_bound(emitter, tests, column, true);
    if (!exists(&lower)) return (Window){0};
    Bound upper = tightest_bound(emitter, tests, lower.column, false);
    if (upper.age_ms >= lower.age_ms) return (Window){0};

    Window window = {.column = lower.column,
                     .implied = {lower.exact ? lower.test : EMPTY_LIST, upper.test},
                     .range_ms = lower.age_ms - upper.age_ms,
                     .offset_ms = upper.age_ms,
                     .closed_start = lower.closed};
    if (!exists(&upper) || lower.closed != upper.closed) return window;
    if (lower.closed) {
        window.closed_start = false;
        window.range_ms++;
        if (lower.exact) window.start_test = lower.test;
    }
    window.implied[!lower.closed] = EMPTY_LIST;
    return window;
}

Flow emit_scan(Emitter *emitter, const Relation *scan) {
    Draft *draft = emitter->draft;
    Ir *ir = emitter->ir;
    Flow flow = {.scan = scan};
    for (uint32_t i = 0; i < scan->columns.count; i++) {
        Column *column = scan->columns.items[i];
        if (!column->last_read) continue;
        TermId name = ir_column(ir, emit_symbol(emitter, column->name));
        flow_bind(emitter, &flow, column, column_value(name, !column->not_null));
    }
    TermId tests = translate_set(emitter, scan->above).term;
    Terms steady = {0}, varying = {0}, remaining = {0};
    for (uint32_t i = 0; i < term_count(ir, tests); i++) {
        TermId test = term_child(ir, tests, i);
        Terms *place = term_of(ir, test)->traits & TERM_VARIES ? &varying : &steady;
        PUSH(draft, place, test);
    }
    Window window = choose_window(emitter, scan, varying);

    Operation operation = {.kind = OPERATOR_SCAN, .value = window.column};
    operation.source = emit_symbol(emitter, scan->source);
    operation.predicate = ir_list(ir, steady.items, steady.count);
    operation.flags = FLAG_TABLE | (window.range_ms ? 0 : FLAG_ALL_ROWS) |
                      (draft->clickhouse ? FLAG_CLICKHOUSE : 0);
    if (scan->final) operation.arguments = ir_list(ir, TERM_ARRAY(emit_keyword(emitter, "FINAL")));
    flow_add(emitter, &flow, operation, 0, NULL);
    if (window.offset_ms)
        flow_add(emitter, &flow,
                 (Operation){.kind = OPERATOR_TIME_SHIFT, .offset_ms = window.offset_ms}, 0, NULL);
    operation = (Operation){.kind = OPERATOR_TIME_RANGE,
                            .range_ms = window.range_ms,
                            .flags = window.closed_start ? FLAG_CLOSED_START : 0};
    if (window.range_ms) flow_add(emitter, &flow, operation, 0, NULL);

    for (uint32_t i = 0; i < varying.count; i++)
        if (!SAME_ID(varying.items[i], window.implied[0]) &&
            !SAME_ID(varying.items[i], window.implied[1]))
            PUSH(draft, &remaining, varying.items[i]);
    operation = (Operation){.kind = OPERATOR_FILTER,
                            .predicate = ir_list(ir, remaining.items, remaining.count)};
    if (remaining.count == 1 && SAME_ID(remaining.items[0], window.start_test))
        operation.range_ms = window.range_ms - 1;
    if (remaining.count) flow_add(emitter, &flow, operation, 0, NULL);
    return flow;
}

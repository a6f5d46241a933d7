#include "replay/operators.h"
#include "replay/promql/patterns.h"
#include "replay/promql/promql.h"
#include "replay/states/state.h"
#include "replay/times.h"

static void open_store(Replay *replay) {
    Store *store = replay->store = store_open(&replay->ir);
    for (uint32_t i = 0; i < replay->workload->queries.count; i++)
        store->has_variables |= replay->workload->queries.items[i].has_variables;
}
static void close_store(Replay *replay) { store_close(replay->store); }

static bool has_label_tests(const Ir *ir, const Operation *operation) {
    return !term_count(ir, operation->predicate) ||
           function_is_label_test(term_of(ir, term_child(ir, operation->predicate, 0))->function);
}

static ResultKind result_kind(const Step *step) {
    const Operation *operation = &step->operation;
    switch (operation->kind) {
    case OPERATOR_FILTER:
    case OPERATOR_PROJECT:
        return step->input_count ? prepared_of(step->inputs[0])->kind : RESULT_SCALAR;
    case OPERATOR_CALL:
        return operation->function == FUNCTION_TIME || operation->function == FUNCTION_SCALAR
                   ? RESULT_SCALAR
                   : RESULT_VECTOR;
    case OPERATOR_SCAN:
    case OPERATOR_TIME_SHIFT:
    case OPERATOR_STEPS:
    case OPERATOR_SUBQUERY: return RESULT_SAMPLES;
    default:
        return operator_takes_interval(operation->kind) && !(operation->flags & FLAG_LATEST)
                   ? RESULT_SAMPLES
                   : RESULT_VECTOR;
    }
}

static bool prepare_call(Store *store, Step *step, Error *error) {
    Function function = step->operation.function;
    bool reads_buckets =
        function == FUNCTION_HISTOGRAM_QUANTILE || function == FUNCTION_HISTOGRAM_FRACTION;
    step->run = reads_buckets ? run_histogram : run_call;
    if (function != FUNCTION_LABEL_REPLACE) return true;
    Symbol pattern =
        term_of(store->ir, term_child(store->ir, step->operation.arguments, 4))->symbol;
    return pattern_of(store, pattern) ||
           fail(error, "PCRE2 cannot compile label_replace's pattern");
}

static bool prepare(Replay *replay, Step *step, Error *error) {
    Store *store = replay->store;
    Prepared *prepared = step->prepared = ARENA_NEW(&replay->arena, Prepared, 1);
    prepared->kind = result_kind(step);
    for (size_t i = 0; i < COUNT_OF(prepared->owners); i++)
        prepared->owners[i] = store_new_owner(store);
    const Operation *operation = &step->operation;
    bool reads_states = step->input_count && step_gives_states(step->inputs[0]);
    switch (operation->kind) {
    case OPERATOR_SCAN:
    case OPERATOR_FILTER:
        step->run = has_label_tests(store->ir, operation) ? run_label_tests : run_comparison;
        if (step->run == run_label_tests) return tests_prepare(store, operation->predicate, error);
        return !reads_states || fail(error, "states have no values to compare");
    case OPERATOR_TIME_RANGE:
        if (!(operation->flags & FLAG_LATEST)) return true;
        step->run = run_latest;
        return !reads_states || fail(error, "states have no latest sample");
    case OPERATOR_STEPS:
    case OPERATOR_SUBQUERY:
        if (step->input_count != 1) return fail(error, "a subquery has one input");
        step->run = run_subquery;
        step->reads_own_inputs = true;
        ((Step *)step->inputs[0])->is_read_again = true;
        return true;
    case OPERATOR_PROJECT: step->run = run_project; return true;
    case OPERATOR_AGGREGATE:
    case OPERATOR_FUSED_AGGREGATE:
    case OPERATOR_FUSED_FILTER:
        step->run = operation_aggregates_twice(operation) ? run_fused_aggregate : run_aggregate;
        return true;
    case OPERATOR_JOIN: step->run = run_join; return true;
    case OPERATOR_CALL: return prepare_call(store, step, error);
    default: return step->run || fail(error, "PromQL has no %s", operator_name(operation->kind));
    }
}

/* ---- States ---- */

static uint32_t item_of(Store *store, const Step *step, uint32_t key) {
    const Operation *build = &step->operation;
    if (!build->item_grouping) return key;
    if (build->item_grouping == GROUPING_SERIES) return key_without_name(store, key);
    Remembered *item = remembered(store, prepared_of(step)->owners[1], key);
    if (item->result == NO_INDEX)
        item->result = key_grouped(store, key, build->item_grouping, build->extra_keys);
    return item->result;
}

static bool contribute(Machine *machine, const Step *step, Moment moment, const Rows *rows,
                       Contribution *contributions) {
    (void)moment;
    Store *store = store_of(machine);
    for (uint32_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->items[i];
        contributions[i] = (Contribution){.group = group_of(store, step, row->key),
                                          .item = item_of(store, step, row->key),
                                          .value = row->value,
                                          .identity = state_item_of_number(row->value)};
    }
    return true;
}

static bool finish_estimate(Machine *machine, const Step *step, const Rows *readouts, Rows *out) {
    for (uint32_t i = 0; i < readouts->count; i++) {
        Row row = readouts->items[i];
        if (step->operation.grouping == GROUPING_SERIES)
            row.key =
                key_after_series_function(store_of(machine), step->operation.function, row.key);
        if (!row.is_null) VECTOR_PUSH(out, row);
    }
    return require_distinct_labels(machine, out);
}

/* ---- Answers ---- */

static void list_cells(Replay *replay, const Step *step, const Rows *answer, AnswerCells *cells) {
    (void)replay;
    bool has_times = prepared_of(step)->kind == RESULT_SAMPLES;
    for (uint32_t i = 0; i < answer->count; i++) {
        const Row *row = &answer->items[i];
        Hash identity = {row->key, has_times ? (uint64_t)row->time_ms : 0};
        if (!row->is_stale) VECTOR_PUSH(cells, (AnswerCell){identity, row->value, i});
    }
}

static void describe_row(Replay *replay, const Step *step, const Row *row, Text *text) {
    text_add_labels(text, replay->store, row->key);
    if (prepared_of(step)->kind == RESULT_SAMPLES)
        text_format(text, " at %s", time_name(row->time_ms).text);
}

const Engine promql_engine = {
    .open = open_store,
    .close = close_store,
    .read_operation = promql_read_operation,
    .prepare = prepare,
    .contribute = contribute,
    .finish_estimate = finish_estimate,
    .generate = promql_generate,
    .read_samples = promql_read_samples,
    .list_cells = list_cells,
    .describe_row = describe_row,
};

#include "cost/timings.h"

#include <math.h>

Calibration calibration_open(const Deployment *deployment) {
    Calibration calibration = {.deployment = deployment};
    for (uint32_t i = 0; i < deployment->operator_timing_count; i++)
        map_intern(&calibration.timing_by_name, hash_string(deployment->operator_timings[i].name),
                   i);
    return calibration;
}

void calibration_close(Calibration *calibration) { map_free(&calibration->timing_by_name); }

void activity_add_stream(Activity *activity, const Operation *stream) {
    if (stream->kind != OPERATOR_WINDOW_CHAIN) return;
    const Operation *taken = activity->operation;
    int64_t length_ms = taken->kind == OPERATOR_RANGE_END ? taken->step_ms / 2 : taken->range_ms;
    if (chain_is_running(stream)) length_ms = stream->step_ms;
    activity->reads_windows = true;
    activity->rows_read = activity->runs * (double)length_ms / (double)stream->step_ms;
}

void activity_add_states(Activity *activity, const Family *family, bool reads_states,
                         StateLayout layout) {
    activity->family = family;
    activity->reads_states = reads_states;
    activity->probes = reads_states ? 0 : layout.probes;
    activity->state_bytes =
        layout.bytes * (reads_states ? activity->rows_read : activity->rows_made);
}

/* Terms can share parts, so without a limit this could take exponential time. */
static void count_terms(const Ir *ir, TermId id, uint32_t *count) {
    enum { MOST_TERMS = 1000 };
    *count += term_of(ir, id)->kind != TERM_LIST;
    for (uint32_t i = 0; i < term_count(ir, id) && *count < MOST_TERMS; i++)
        count_terms(ir, term_child(ir, id, i), count);
}

/* How many rows it puts in order at a time. */
static double rows_sorted(const Activity *activity) {
    const Operation *operation = activity->operation;
    if (activity->family) return 1;
    switch (operation->function) {
    case FUNCTION_QUANTILE:
    case FUNCTION_DISTINCT:
    case FUNCTION_ENTROPY:
    case FUNCTION_L2: return activity->rows_read / fmax(activity->rows_made, 1);
    case FUNCTION_TOPK:
    case FUNCTION_BOTTOMK:
    case FUNCTION_SORT:
    case FUNCTION_SORT_DESC: break;
    default:
        if (operation->kind != OPERATOR_SORT && operation->kind != OPERATOR_WINDOW) return 1;
    }
    return activity->rows_read / activity->runs;
}

OperatorTiming activity_amounts(const Activity *activity) {
    const Operation *operation = activity->operation;
    /* A fused comparison is made for each group, not for each row. */
    TermId tests = operation->kind == OPERATOR_FUSED_FILTER ? EMPTY_LIST : operation->predicate;
    const TermId lists[] = {tests, operation->keys, operation->arguments, operation->value};
    uint32_t terms = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) count_terms(activity->ir, lists[i], &terms);
    double read = activity->rows_read;
    return (OperatorTiming){.per_run = activity->runs,
                            .per_row_read = read,
                            .per_row_made = activity->rows_made,
                            .per_term = read * terms,
                            .per_comparison = read * log2(fmax(rows_sorted(activity), 1)),
                            .per_probe = read * activity->probes,
                            .per_state_byte = activity->state_bytes};
}

/* A window is built as any other state is, and ranges differ only in what they pass on. */
static OperatorKind kind_timed(const Activity *activity) {
    OperatorKind kind = activity->operation->kind;
    if (kind == OPERATOR_WINDOW_CHAIN)
        return activity->reads_states ? OPERATOR_SUMMARY_MERGE : OPERATOR_SUMMARY_BUILD;
    if (kind == OPERATOR_FUSED_FILTER)
        return operation_aggregates_twice(activity->operation) ? OPERATOR_FUSED_AGGREGATE
                                                               : OPERATOR_AGGREGATE;
    if (activity->reads_windows) return OPERATOR_WHOLE_WINDOWS;
    return operator_takes_interval(kind) ? OPERATOR_TIME_RANGE : kind;
}

TimingName activity_name(const Activity *activity, bool in_detail) {
    const Operation *operation = activity->operation;
    Function function = operation->flags & FLAG_LATEST ? FUNCTION_LAST : operation->function;
    const char *detail = !in_detail         ? ""
                         : activity->family ? activity->family->name
                                            : function_name(function);
    TimingName name;
    char *end = stpcpy(name.text, activity->is_sql ? "sql " : "promql ");
    end = stpcpy(end, operator_name(kind_timed(activity)));
    CHECK(end + 1 + strlen(detail) < name.text + sizeof name.text);
    if (*detail) stpcpy(stpcpy(end, " "), detail);
    return name;
}

double calibrated_nanoseconds(const Calibration *calibration, const Activity *activity) {
    const Map *by_name = &calibration->timing_by_name;
    uint32_t found = map_find(by_name, hash_string(activity_name(activity, true).text));
    if (found == NO_INDEX)
        found = map_find(by_name, hash_string(activity_name(activity, false).text));
    if (found == NO_INDEX) return NAN;
    const OperatorTiming *timing = &calibration->deployment->operator_timings[found];
    OperatorTiming amounts = activity_amounts(activity);
    double nanoseconds = 0;
    for (size_t i = 0; i < TIMING_FIGURE_COUNT; i++)
        nanoseconds += timing->figures[i] * amounts.figures[i];
    return nanoseconds;
}

double layout_places(const Family *family, StateLayout layout, StateContents contents) {
    return layout.probes *
           (family_answer(family, FUNCTION_QUANTILE) ? contents.rows : contents.distinct_items);
}

StateLayout calibrated_layout(const Calibration *calibration, const CostModel *model,
                              const Family *family, const Parameters *parameters,
                              StateContents contents) {
    const Deployment *deployment = calibration->deployment;
    for (uint32_t i = 0; i < deployment->state_size_count; i++) {
        const StateSize *size = &deployment->state_sizes[i];
        if (strcmp(size->family, family->name) != 0) continue;
        StateLayout layout = family->layout(parameters, contents, COSTS_MEASURED);
        layout.bytes = size->least_bytes + size->bytes_per_group * contents.distinct_items +
                       fmin(size->bytes_per_place * layout_places(family, layout, contents),
                            size->scale * layout.bytes);
        return layout;
    }
    StateLayout layout = family->layout(parameters, contents, model->preset);
    layout.bytes += model->state_row_bytes;
    return layout;
}

/* How many series and rows each group has. Where a fact is missing, a default stands in. */
#include "cost/estimates.h"

#include "memo/value_bound.h"
#include "physical/physical.h"

#include <math.h>
#include <stdarg.h>

#define ASSUMED_LABEL_VALUES 10.0
#define ASSUMED_PATTERN_SHARE 0.25
#define ASSUMED_COMPARISON_SHARE 0.5
#define ASSUMED_ROWS_HELD 1e6
#define ASSUMED_TABLE_ROW_BYTES 64.0

void assume(Costs *costs, const char *format, ...) {
    char sentence[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    Assumptions *list = &costs->assumptions;
    uint32_t index = map_intern(&list->said, hash_string(sentence), list->sentences.count);
    if (index == list->sentences.count)
        VECTOR_PUSH(&list->sentences, arena_string(&list->arena, sentence));
    VECTOR_PUSH(&list->uses, (AssumptionUse){index, list->current});
}

/* For what answers depend on, and no measurement would change: no cost is said to rest on it. */
static void rely_on(Costs *costs, const char *sentence) {
    assume(costs, "%s", sentence);
    costs->assumptions.uses.count--;
}

static double row_bytes_of(const Source *source) {
    if (!source->schema) return source->is_table ? ASSUMED_TABLE_ROW_BYTES : SAMPLE_BYTES;
    double bytes = 0;
    for (uint32_t i = 0; i < source->schema->column_count; i++)
        bytes += source->schema->columns[i].type == TYPE_STRING ? LABEL_BYTES : VALUE_BYTES;
    return bytes;
}

/* Its rules are older groups than its scans, so they have been estimated. */
static double series_recorded(Costs *costs, const Source *source) {
    rely_on(costs, "a recorded series is written only by the rules that were read");
    double series = source->written_series;
    for (uint32_t i = 0; i < source->writer_count && !costs->memo->surroundings; i++)
        series += costs->series[costs->memo->writers.items[source->first_writer + i].index];
    return fmin(series, MOST_ROWS);
}

/* Done again for each scan, so that every scan is known to rest on the same assumptions. */
static void estimate_source(Costs *costs, GroupId scan) {
    const DataFacts *facts = &costs->memo->workload->facts;
    SourceId id = costs->memo->groups.source[scan.index];
    const Source *source = group_source(costs->memo, scan);
    const SourceFacts *stated = &source->facts.stated;
    const char *name = source_name(costs->memo, id);
    SourceEstimate *estimate = &costs->sources[id.index];
    estimate->row_bytes = row_bytes_of(source);
    estimate->series = source->writer_count       ? series_recorded(costs, source)
                       : stated->series_count > 0 ? stated->series_count
                                                  : ASSUMED_SERIES;
    if (source->is_table && !source->schema)
        assume(costs, "%s: no schema, so %g bytes a row", name, estimate->row_bytes);
    if (group_is_pinned(costs->memo, scan) && stated->type != SOURCE_NATIVE_HISTOGRAM)
        assume(costs, "%s: may hold native histograms, so no state is built of it", name);
    if (costs->memo->groups.shape[scan.index] != SHAPE_STREAM) return;

    bool from_arrival =
        !stated->sample_interval_ms && facts_are_ingesting(facts) && !facts->rate_is_unknown;
    bool uncounted =
        stated->series_count == 0 && !source->writer_count && !(source->is_table && from_arrival);
    if (uncounted && !stated->sample_interval_ms && !from_arrival)
        assume(costs, "%s: no series_count or sample_interval, so %g series every %d s", name,
               estimate->series, ASSUMED_SAMPLE_INTERVAL_MS / 1000);
    else if (uncounted)
        assume(costs, "%s: no series_count, so %g series", name, estimate->series);
    else if (!stated->sample_interval_ms && !from_arrival)
        assume(costs, "%s: no sample_interval, so %d s", name, ASSUMED_SAMPLE_INTERVAL_MS / 1000);
    if (stated->series_count_is_partial)
        assume(costs, "%s: the %g series that were scraped are all that it has", name,
               estimate->series);
    if (from_arrival) {
        bool shared = source->facts.has_own_entry && costs->all_series > 0;
        if (!shared) assume(costs, "%s: no sample_interval, so all of rows_per_second", name);
        estimate->rows_per_second =
            facts->rows_per_second * (shared ? estimate->series / costs->all_series : 1);
    } else {
        int64_t interval =
            stated->sample_interval_ms ? stated->sample_interval_ms : ASSUMED_SAMPLE_INTERVAL_MS;
        estimate->rows_per_second = estimate->series * 1000 / (double)interval;
    }
}

static double share_of_values(Costs *costs, GroupId group, TermId label, double matching) {
    const Memo *memo = costs->memo;
    double values = label_value_bound(memo, group, label);
    if (isinf(values)) {
        values = ASSUMED_LABEL_VALUES;
        SourceId source = memo->groups.source[group.index];
        assume(costs, "%s: no count for %s, so a test on it picks from %g values",
               HAS_ID(source) ? source_name(memo, source) : "a join", term_text(&memo->ir, label),
               values);
    }
    return fmin(matching / values, 1);
}

static double share_of_pattern(Costs *costs, GroupId group, TermId label, const char *pattern) {
    if (strcmp(pattern, ".*") == 0 || strcmp(pattern, ".+") == 0) return 1;
    if (strpbrk(pattern, ".*+?[{(\\")) {
        assume(costs, "a regular expression that is no plain list matches %g%% of the series",
               100 * ASSUMED_PATTERN_SHARE);
        return ASSUMED_PATTERN_SHARE;
    }
    double alternatives = 1;
    for (; *pattern; pattern++) alternatives += *pattern == '|';
    return share_of_values(costs, group, label, alternatives);
}

static double share_of_test(Costs *costs, GroupId group, TermId test) {
    const Ir *ir = &costs->memo->ir;
    Function function = term_of(ir, test)->function;
    bool listed = function == FUNCTION_IN || function == FUNCTION_NOT_IN;
    if ((listed || function == FUNCTION_EQUAL || function == FUNCTION_NOT_EQUAL) &&
        term_of(ir, term_child(ir, test, 0))->kind == TERM_COLUMN) {
        double share = share_of_values(costs, group, term_child(ir, test, 0),
                                       listed ? term_count(ir, term_child(ir, test, 1)) : 1);
        return function == FUNCTION_IN || function == FUNCTION_EQUAL ? share : 1 - share;
    }
    if (!function_is_label_test(function)) {
        assume(costs, "a comparison keeps %g%% of its rows", 100 * ASSUMED_COMPARISON_SHARE);
        return ASSUMED_COMPARISON_SHARE;
    }
    TermId label = term_child(ir, test, 0);
    if (strcmp(term_text(ir, label), METRIC_NAME_LABEL) == 0) return 1;
    double share =
        function == FUNCTION_LABEL_EQUAL || function == FUNCTION_LABEL_NOT_EQUAL
            ? share_of_values(costs, group, label, 1)
            : share_of_pattern(costs, group, label, term_text(ir, term_child(ir, test, 1)));
    return function == FUNCTION_LABEL_EQUAL || function == FUNCTION_LABEL_MATCHES ? share
                                                                                  : 1 - share;
}

/* Tests are taken to be independent, and to leave at least one series. */
static void select_rows(Costs *costs, GroupId group, TermId predicate) {
    if (!costs->model.has_selectivity) return;
    double share = 1;
    for (uint32_t i = 0; i < term_count(&costs->memo->ir, predicate); i++)
        share *= share_of_test(costs, group, term_child(&costs->memo->ir, predicate, i));
    if (costs->series[group.index] > 0)
        share = fmax(share, fmin(1, 1 / costs->series[group.index]));
    costs->series[group.index] *= share;
    costs->rows[group.index] *= share;
}

double interval_seconds(const Memo *memo, GroupId group) {
    const Operation *taken = group_operation(memo, group);
    if (taken->kind != OPERATOR_RANGE_END) return (double)(taken->range_ms - taken->step_ms) / 1000;
    if (chain_is_running(stream_operation(memo, group)))
        return (double)interval_window_ms(memo, group) / 1000;
    /* An end is half a window on average, of which a finer chain leaves half of one of its own. */
    return (double)(taken->step_ms - interval_window_ms(memo, group)) / 2000;
}

static double rows_in_range(Costs *costs, GroupId group, GroupId input, const Operation *range) {
    if (group_is_relational(costs->memo, input))
        rely_on(costs, range->flags & FLAG_CLOSED_START
                           ? "rows stamped now() or later have not arrived when a query runs"
                           : "rows stamped later than now() have not arrived when a query runs");
    if (range->flags & FLAG_LATEST) return costs->series[input.index];
    const Memo *memo = costs->memo;
    double rows = costs->rows[input.index] * interval_seconds(memo, group);
    if (stream_operation(memo, group)->kind != OPERATOR_SCAN) return rows;
    double held = group_source(memo, input)->facts.stated.rows_held;
    return held > 0 ? fmin(rows, held) : rows;
}

static double subquery_steps(Costs *costs, const Operation *subquery) {
    if (!subquery->step_ms)
        assume(costs, "a subquery without a step is priced at one step a minute");
    if (!costs->model.counts_subquery_steps) return 1;
    return ceil((double)subquery->range_ms / priced_step_ms(subquery));
}

/* 0 if the facts do not say. */
static double stated_magnitude_ratio(const Memo *memo, GroupId group) {
    if (!(memo->groups.traits[group.index] & TRAIT_RAW_VALUES)) return 0;
    const char *column = VALUE_COLUMN;
    if (group_is_relational(memo, group)) {
        while (!group_operation(memo, group)->family) group = group_input(memo, group, 0);
        column = term_text(&memo->ir, group_operation(memo, group)->value);
    }
    ColumnFacts facts = facts_of_column(&group_source(memo, group)->facts.stated, column);
    return facts.least_magnitude > 0 ? fmin(facts.greatest_magnitude / facts.least_magnitude, 1e300)
                                     : 0;
}

static void estimate_groups(Costs *costs, GroupId group, GroupId input,
                            const Operation *operation) {
    const Memo *memo = costs->memo;
    uint32_t row = group.index;
    bool chain = operation->kind == OPERATOR_WINDOW_CHAIN;
    double seconds = chain ? (double)operation->step_ms / 1000 : 1;
    if (chain) input = rows_of_chain(memo, group);
    /* A running total holds anything from one window to all. */
    double span =
        chain_is_running(operation) ? (seconds + (double)operation->range_ms / 1000) / 2 : seconds;
    double rows = costs->rows[input.index] * span;
    bool relational = group_is_relational(memo, group);
    double k;
    if (relational) {
        bool ranks =
            operation->function == FUNCTION_TOPK && operation_literal(&memo->ir, operation, 0, &k);
        costs->series[row] =
            relation_groups(costs, input, operation->keys) * (ranks ? fmax(k, 1) : 1);
    } else if (operation->grouping == GROUPING_BY &&
               isinf(key_combination_bound(memo, input, operation->keys)))
        assume(costs, "grouping by labels without stated counts gives a group for each series");
    costs->all_keys[row] = costs->series[row];
    if (operation->grouping != GROUPING_SERIES)
        costs->series[row] = fmin(costs->series[row], fmax(rows, 1));
    costs->rows[row] = costs->series[row] / seconds;

    double groups = fmax(costs->series[row], 1), items = rows / groups;
    SourceId source = memo->groups.source[row];
    const Family *family = group_family(memo, group);
    if (family && family->heap_size) {
        double ranked = costs->series[input.index];
        if (relational && operation->item_grouping)
            ranked = relation_groups(costs, input, operation->extra_keys);
        else if (operation->item_grouping == GROUPING_BY)
            ranked = fmin(ranked, key_combination_bound(memo, input, operation->extra_keys));
        items = fmin(items, ranked / groups);
    } else if (family && family->shared_by_groups) {
        items = groups;
    } else if (HAS_ID(source)) {
        double stated = memo->sources.items[source.index].facts.stated.max_distinct_per_evaluation;
        if (stated > 0) items = fmin(items, stated);
    }
    if (family && family->grows_with_magnitudes && group_is_alive(memo, group) &&
        !stated_magnitude_ratio(memo, group))
        assume(costs, "%s sizes take values without column_magnitudes to span nine decades",
               family->name);
    costs->rows_per_state[row] = rows / groups;
    costs->items_per_state[row] = items;
}

static double rows_held(Costs *costs, GroupId scan) {
    double stated = group_source(costs->memo, scan)->facts.stated.rows_held;
    if (stated > 0) return stated;
    assume(costs, "%s: no rows_held, so %.0f rows",
           source_name(costs->memo, costs->memo->groups.source[scan.index]), ASSUMED_ROWS_HELD);
    return ASSUMED_ROWS_HELD;
}

static bool forms_groups(OperatorKind kind) {
    return kind == OPERATOR_AGGREGATE || kind == OPERATOR_MEASURES ||
           kind == OPERATOR_SUMMARY_BUILD || kind == OPERATOR_WINDOW_CHAIN;
}

static void estimate_group(Costs *costs, GroupId group) {
    const Memo *memo = costs->memo;
    Expression expression = candidate_expression(memo, memo->groups.first_candidate[group.index]);
    const Operation *operation = operation_of(&memo->ir, expression.operation);
    uint32_t row = group.index;
    GroupId input = expression.inputs[0];
    costs->assumptions.current = group;
    double ratio = group_family(memo, group) ? stated_magnitude_ratio(memo, group) : 0;
    costs->magnitude_ratio[row] = ratio > 0 ? ratio : ASSUMED_MAGNITUDE_RATIO;
    if (estimate_relation(costs, group, expression)) return;
    bool has_own_count = group_is_relational(memo, group) && forms_groups(operation->kind);
    if (!has_own_count)
        costs->series[row] = costs->rows[row] = series_through(memo, expression, costs->series);
    if (expression.input_count) {
        costs->all_keys[row] = costs->all_keys[input.index];
        costs->rows_per_state[row] = costs->rows_per_state[input.index];
        costs->items_per_state[row] = costs->items_per_state[input.index];
    }
    switch (operation->kind) {
    case OPERATOR_SCAN:
        estimate_source(costs, group);
        costs->series[row] = costs->sources[memo->groups.source[row].index].series;
        costs->rows[row] = costs->sources[memo->groups.source[row].index].rows_per_second;
        if (operation->flags & FLAG_ALL_ROWS)
            costs->series[row] = costs->rows[row] = rows_held(costs, group);
        select_rows(costs, group, operation->predicate);
        break;
    case OPERATOR_TIME_SHIFT: costs->rows[row] = costs->rows[input.index]; break;
    case OPERATOR_TIME_RANGE:
    case OPERATOR_WHOLE_WINDOWS:
    case OPERATOR_RANGE_END:
        costs->rows[row] = rows_in_range(costs, group, input, operation);
        /* A table's rows belong to no series. */
        if (group_is_relational(memo, group) && !group_family(memo, group))
            costs->series[row] = costs->rows[row];
        break;
    case OPERATOR_SUBQUERY:
        costs->rows[row] =
            fmin(costs->rows[input.index] * subquery_steps(costs, operation), MOST_ROWS);
        break;
    case OPERATOR_STEPS:
        costs->rows[row] =
            fmin(costs->rows[input.index] * 1000 / priced_step_ms(operation), MOST_ROWS);
        break;
    case OPERATOR_FILTER: select_rows(costs, group, operation->predicate); break;
    case OPERATOR_JOIN:
        if (!costs->model.counts_both_join_inputs)
            costs->series[row] = costs->rows[row] = costs->series[input.index];
        break;
    default:
        if (forms_groups(operation->kind)) estimate_groups(costs, group, input, operation);
    }
    if (operation->anchor == ANCHOR_TIME)
        assume(costs, "raw data at a fixed @ time is at hand, and only its range is charged");
}

Costs costs_estimate(const Memo *memo, CostModel model) {
    uint32_t count = memo->groups.count;
    Costs costs = {.memo = memo,
                   .model = model,
                   .calibration = calibration_open(&memo->workload->deployment),
                   .sources = ALLOCATE(SourceEstimate, memo->sources.count),
                   .series = ALLOCATE(double, count),
                   .rows = ALLOCATE(double, count),
                   .rows_per_state = ALLOCATE(double, count),
                   .items_per_state = ALLOCATE(double, count),
                   .all_keys = ALLOCATE(double, count),
                   .magnitude_ratio = ALLOCATE(double, count),
                   .reordered = find_reordered_joins(memo)};
    costs.all_series = memo->surroundings ? memo->surroundings->all_series
                                          : facts_all_series(&memo->workload->facts);
    for (uint32_t i = 0; i < memo->workload->queries.count; i++) {
        const Schedule *schedule = &memo->workload->queries.items[i].schedule;
        if (schedule->has_known_at && !schedule->time_count)
            rely_on(&costs, "a query without fixed times reads kept results only once they have "
                            "had time to fill, from its known_at on");
    }
    /* A group's defining inputs are older than it is. */
    FOR_EACH_ID (GroupId, group, count) estimate_group(&costs, group);
    return costs;
}

void costs_free(Costs *costs) {
    calibration_close(&costs->calibration);
    free(costs->sources);
    free(costs->series);
    free(costs->rows);
    free(costs->rows_per_state);
    free(costs->items_per_state);
    free(costs->all_keys);
    free(costs->magnitude_ratio);
    free(costs->reordered);
    arena_free(&costs->assumptions.arena);
    VECTOR_FREE(&costs->assumptions.sentences);
    map_free(&costs->assumptions.said);
    VECTOR_FREE(&costs->assumptions.uses);
}

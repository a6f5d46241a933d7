/* How many series and rows each group has. Where a fact is missing, a default stands in. */
#include "cost/costs.h"

#include "memo/value_bound.h"

#include <math.h>
#include <stdarg.h>

#define ASSUMED_SERIES 1000.0
#define ASSUMED_SAMPLE_INTERVAL_MS 15000
#define ASSUMED_LABEL_VALUES 10.0
#define ASSUMED_PATTERN_SHARE 0.25
#define ASSUMED_COMPARISON_SHARE 0.5
/* Nested subqueries multiply rows without end, and costs must stay finite. */
#define MOST_ROWS 1e40

PRINTF_LIKE(2, 3)
static void assume(Costs *costs, const char *format, ...) {
    char sentence[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    Assumptions *list = &costs->assumptions;
    if (map_intern(&list->said, hash_string(sentence), list->sentences.count) ==
        list->sentences.count)
        VECTOR_PUSH(&list->sentences, arena_string(&list->arena, sentence));
}

/* 0 if some source has no count, and the arrivals cannot be shared out. */
static double series_of_all_sources(const DataFacts *facts) {
    double total = 0;
    for (uint32_t i = 0; i < facts->sources.count; i++) {
        if (facts->sources.items[i].series_count == 0) return 0;
        total += facts->sources.items[i].series_count;
    }
    return total;
}

static SourceEstimate estimate_source(Costs *costs, SourceId source, double all_series) {
    const DataFacts *facts = &costs->memo->workload->facts;
    const ResolvedSource *resolved = &costs->memo->sources.items[source.index].facts;
    const char *name = source_name(costs->memo, source);
    double series = resolved->stated.series_count;
    if (series == 0) {
        series = ASSUMED_SERIES;
        assume(costs, "%s: no series_count, so %g series", name, series);
    }
    if (resolved->stated.sample_interval_ms)
        return (SourceEstimate){series,
                                series * 1000 / (double)resolved->stated.sample_interval_ms};
    if (facts_are_ingesting(facts)) {
        bool shared = resolved->has_own_entry && all_series > 0;
        if (!shared) assume(costs, "%s: no sample_interval, so all of rows_per_second", name);
        return (SourceEstimate){series,
                                facts->rows_per_second * (shared ? series / all_series : 1)};
    }
    assume(costs, "%s: no sample_interval, so %d s", name, ASSUMED_SAMPLE_INTERVAL_MS / 1000);
    return (SourceEstimate){series, series * 1000 / ASSUMED_SAMPLE_INTERVAL_MS};
}

static double share_of_values(Costs *costs, GroupId group, TermId label, double matching) {
    const Memo *memo = costs->memo;
    double values = label_value_bound(memo, group, label);
    if (isinf(values)) {
        values = ASSUMED_LABEL_VALUES;
        assume(costs, "%s: no count for label %s, so a matcher picks from %g values",
               source_name(memo, memo->groups.source[group.index]), term_text(&memo->ir, label),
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
    if (!function_is_label_test(function)) {
        assume(costs, "a comparison keeps %g%% of its rows", 100 * ASSUMED_COMPARISON_SHARE);
        return ASSUMED_COMPARISON_SHARE;
    }
    TermId label = term_child(ir, test, 0);
    if (strcmp(term_text(ir, label), "__name__") == 0) return 1;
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

static double rows_in_range(const Costs *costs, GroupId input, const Operation *range) {
    if (range->flags & FLAG_LATEST) return costs->series[input.index];
    double rows = costs->rows[input.index] * (double)range->range_ms / 1000;
    const Memo *memo = costs->memo;
    SourceId source = memo->groups.source[input.index];
    double held = memo->sources.items[source.index].facts.stated.rows_held;
    return held > 0 && !group_family(memo, input) ? fmin(rows, held) : rows;
}

static double subquery_steps(Costs *costs, const Operation *subquery) {
    if (!subquery->step_ms)
        assume(costs, "a subquery without a step is priced at one step a minute");
    if (!costs->model.counts_subquery_steps) return 1;
    return ceil((double)subquery->range_ms /
                (double)(subquery->step_ms ? subquery->step_ms : ASSUMED_STEP_MS));
}

double stated_magnitude_ratio(const Memo *memo, GroupId group) {
    if (!(memo->groups.traits[group.index] & TRAIT_RAW_VALUES)) return 0;
    const ResolvedSource *facts =
        &memo->sources.items[memo->groups.source[group.index].index].facts;
    return facts->least_magnitude > 0
               ? fmin(facts->greatest_magnitude / facts->least_magnitude, 1e300)
               : 0;
}

static void estimate_groups(Costs *costs, GroupId group, GroupId input,
                            const Operation *operation) {
    const Memo *memo = costs->memo;
    uint32_t row = group.index;
    bool chain = operation->kind == OPERATOR_WINDOW_CHAIN;
    double seconds = chain ? (double)operation->step_ms / 1000 : 1;
    double rows = costs->rows[input.index] * seconds;
    if (operation->grouping == GROUPING_BY &&
        isinf(key_combination_bound(memo, input, operation->keys)))
        assume(costs, "grouping by labels without stated counts gives a group for each series");
    if (operation->grouping != GROUPING_SERIES)
        costs->series[row] = fmin(costs->series[row], fmax(rows, 1));
    costs->rows[row] = costs->series[row] / seconds;

    double groups = fmax(costs->series[row], 1), items = rows / groups;
    SourceId source = memo->groups.source[row];
    const Family *family = group_family(memo, group);
    if (family && family->heap_size) {
        double ranked = costs->series[input.index];
        if (operation->item_grouping == GROUPING_BY)
            ranked = fmin(ranked, key_combination_bound(memo, input, operation->extra_keys));
        items = fmin(items, ranked / groups);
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

static void estimate_group(Costs *costs, GroupId group) {
    const Memo *memo = costs->memo;
    Expression expression = candidate_expression(memo, memo->groups.first_candidate[group.index]);
    const Operation *operation = operation_of(&memo->ir, expression.operation);
    uint32_t row = group.index;
    GroupId input = expression.inputs[0];
    costs->series[row] = costs->rows[row] = series_through(memo, expression, costs->series);
    if (expression.input_count) {
        costs->rows_per_state[row] = costs->rows_per_state[input.index];
        costs->items_per_state[row] = costs->items_per_state[input.index];
    }
    switch (operation->kind) {
    case OPERATOR_SCAN:
        costs->series[row] = costs->sources[memo->groups.source[row].index].series;
        costs->rows[row] = costs->sources[memo->groups.source[row].index].rows_per_second;
        select_rows(costs, group, operation->predicate);
        break;
    case OPERATOR_TIME_SHIFT: costs->rows[row] = costs->rows[input.index]; break;
    case OPERATOR_TIME_RANGE: costs->rows[row] = rows_in_range(costs, input, operation); break;
    case OPERATOR_SUBQUERY:
        costs->rows[row] =
            fmin(costs->rows[input.index] * subquery_steps(costs, operation), MOST_ROWS);
        break;
    case OPERATOR_FILTER: select_rows(costs, group, operation->predicate); break;
    case OPERATOR_JOIN:
        if (!costs->model.counts_both_join_inputs)
            costs->series[row] = costs->rows[row] = costs->series[input.index];
        break;
    case OPERATOR_AGGREGATE:
    case OPERATOR_SUMMARY_BUILD:
    case OPERATOR_WINDOW_CHAIN: estimate_groups(costs, group, input, operation); break;
    default: break;
    }
    if (operation->anchor == ANCHOR_TIME)
        assume(costs, "raw data at a fixed @ time is at hand, and only its range is charged");
}

Costs costs_estimate(const Memo *memo, CostModel model) {
    uint32_t count = memo->groups.count;
    Costs costs = {memo,
                   model,
                   ALLOCATE(SourceEstimate, memo->sources.count),
                   ALLOCATE(double, count),
                   ALLOCATE(double, count),
                   ALLOCATE(double, count),
                   ALLOCATE(double, count),
                   {{0}, {0}, {0}}};
    double all_series = series_of_all_sources(&memo->workload->facts);
    FOR_EACH_ID (SourceId, source, memo->sources.count)
        costs.sources[source.index] = estimate_source(&costs, source, all_series);
    /* A group's defining inputs are older than it is. */
    FOR_EACH_ID (GroupId, group, count) estimate_group(&costs, group);
    return costs;
}

void costs_free(Costs *costs) {
    free(costs->sources);
    free(costs->series);
    free(costs->rows);
    free(costs->rows_per_state);
    free(costs->items_per_state);
    arena_free(&costs->assumptions.arena);
    VECTOR_FREE(&costs->assumptions.sentences);
    map_free(&costs->assumptions.said);
}

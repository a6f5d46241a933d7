/* What one run of a candidate uses, and what that costs. */
#include "cost/estimates.h"

#include "physical/physical.h"

#include <math.h>

#define SECONDS_PER_OPERATION 1e-9
#define SECONDS_PER_SCANNED_BYTE 1e-10
#define BATCH_SECONDS 10 /* raw data is grouped in batches of this length */

typedef struct {
    double operations, scanned_bytes;
    double working_bytes; /* held while it runs */
} Usage;

static StateLayout layout_of(const Costs *costs, GroupId group, SummaryId summary) {
    const Memo *memo = costs->memo;
    StateContents contents = {
        costs->rows_per_state[group.index], costs->items_per_state[group.index],
        costs->magnitude_ratio[group.index], memo->groups.sign[group.index] == SIGN_UNKNOWN,
        costs->all_keys[group.index]};
    return calibrated_layout(&costs->calibration, &costs->model, group_family(memo, group),
                             summary_parameters(memo, summary), contents);
}

/* How many states hold this many of a group's rows. */
static double states_for(const Costs *costs, GroupId group, double rows) {
    const Family *family = group_family(costs->memo, group);
    return family && family->shared_by_groups ? rows / fmax(costs->series[group.index], 1) : rows;
}

static double key_count(const Memo *memo, const Operation *operation) {
    return operation->grouping == GROUPING_BY ? term_count(&memo->ir, operation->keys) : 1;
}

/* A state shared by groups cannot list them, so whoever builds it keeps their keys. */
static double directory_bytes(const Costs *costs, CandidateId candidate) {
    const Operation *operation = candidate_operation(costs->memo, candidate);
    if (!operation->family || !family_of(operation->family)->shared_by_groups) return 0;
    return costs->all_keys[costs->memo->candidates.group[candidate.index].index] *
           (LABEL_BYTES * key_count(costs->memo, operation) + VALUE_BYTES);
}

/* Of one evaluation's result, or of one window of a chain. */
static double result_bytes(const Costs *costs, GroupId group, SummaryId summary) {
    const Memo *memo = costs->memo;
    bool stream = memo->groups.shape[group.index] == SHAPE_STREAM;
    double rows = stream ? costs->series[group.index] : costs->rows[group.index];
    if (!group_family(memo, group)) return rows * SAMPLE_BYTES;
    return states_for(costs, group, rows) * layout_of(costs, group, summary).bytes;
}

static Usage scan_usage(const Costs *costs, GroupId group, const Operation *scan, Run run) {
    const Memo *memo = costs->memo;
    SourceId source = memo->groups.source[group.index];
    double rows =
        run.latest_only ? costs->series[group.index] : costs->rows[group.index] * run.seconds;
    if (scan->flags & FLAG_ALL_ROWS) rows = costs->rows[group.index];
    double held = memo->sources.items[source.index].facts.stated.rows_held;
    if (held > 0 && !run.at_ingestion) rows = fmin(rows, held);
    /* An index finds stored series, but every arriving row has to be tested. */
    double tested = run.at_ingestion ? costs->sources[source.index].rows_per_second : rows;
    double labels = scan->flags & FLAG_TABLE ? 0 : term_count(&memo->ir, scan->predicate);
    return (Usage){tested, rows * (costs->sources[source.index].row_bytes + LABEL_BYTES * labels),
                   0};
}

static double sorting_operations(double rows, double partitions) {
    return rows * ceil(log2(fmax(rows / fmax(partitions, 1), 1)));
}

/* Grouping raw rows looks each group up again in every batch. */
static double batch_operations(const Costs *costs, double groups, double rows, double seconds) {
    return costs->model.per_group_batch * fmin(rows, groups * seconds / BATCH_SECONDS);
}

static double range_seconds(const Memo *memo, GroupId input) {
    const Operation *operation = group_operation(memo, input);
    bool raw_range = operator_takes_interval(operation->kind) && !(operation->flags & FLAG_LATEST);
    return raw_range ? interval_seconds(memo, input) : BATCH_SECONDS;
}

/* A hash set, which slows down as it outgrows the caches. */
static double distinct_operations(const CostModel *model, double rows, double values) {
    double size = fmin(fmax(values, 1e3), 1e7);
    double per_row = model->per_distinct_row + model->per_distinct_doubling * log2(size / 1e3) +
                     model->per_distinct_miss * fmax(1 - 2e5 / size, 0);
    return rows * per_row + values * model->per_distinct_value;
}

/* To put one value in order among this many. */
static double comparing_operations(const CostModel *model, double values) {
    return model->per_quantile_doubling * log2(fmax(values, 1));
}

/* What one measure adds to the work of grouping. */
static Usage measure_usage(const Costs *costs, GroupId group, GroupId input, Function function) {
    const CostModel *model = &costs->model;
    const Operation *aggregate = group_operation(costs->memo, group);
    double rows = costs->rows[input.index], groups = costs->rows[group.index], k;
    Usage usage = {rows * model->per_measure, 0, groups * VALUE_BYTES};
    switch (function) {
    case FUNCTION_QUANTILE:
        usage.operations += rows * comparing_operations(model, rows / fmax(groups, 1));
        break;
    case FUNCTION_TOPK:
    case FUNCTION_BOTTOMK:
        if (!operation_literal(&costs->memo->ir, aggregate, 0, &k)) k = 1;
        usage.operations += sorting_operations(rows, groups / fmax(k, 1));
        break;
    case FUNCTION_DISTINCT:
    case FUNCTION_ENTROPY:
    case FUNCTION_L2:
    case FUNCTION_COUNT_VALUES:
        usage.operations +=
            distinct_operations(model, rows, groups * costs->items_per_state[group.index]);
        break;
    default: return usage;
    }
    /* These keep every value: of one series at a time, where that is all they need. */
    bool one_series = model->streams_series && aggregate->grouping == GROUPING_SERIES;
    usage.working_bytes += VALUE_BYTES * (one_series ? rows / fmax(groups, 1) : rows);
    return usage;
}

static Usage aggregate_usage(const Costs *costs, GroupId group, GroupId input,
                             const Operation *aggregate) {
    const CostModel *model = &costs->model;
    const Ir *ir = &costs->memo->ir;
    double rows = costs->rows[input.index], groups = costs->rows[group.index],
           keys = key_count(costs->memo, aggregate);
    double per_row =
        fmin(keys, 1) * model->per_first_key + fmax(keys - 1, 0) * model->per_further_key;
    Usage usage = {rows * per_row + groups * model->per_output_group +
                       batch_operations(costs, groups, rows, range_seconds(costs->memo, input)),
                   0, groups * LABEL_BYTES * (keys + 1)};
    bool several = aggregate->kind == OPERATOR_MEASURES;
    for (uint32_t i = 0; i < (several ? term_count(ir, aggregate->arguments) : 1); i++) {
        Function function = several ? term_of(ir, term_child(ir, aggregate->arguments, i))->function
                                    : aggregate->function;
        Usage measure = measure_usage(costs, group, input, function);
        usage.operations += measure.operations;
        usage.working_bytes += measure.working_bytes;
    }
    return usage;
}

/* Both aggregates as they are priced apart, less the rows that the inner one would return. */
static Usage fused_usage(const Costs *costs, GroupId group, GroupId samples,
                         const Operation *fused) {
    GroupId per_series = group_input(costs->memo, group, 0);
    Usage inner =
        aggregate_usage(costs, per_series, samples, group_operation(costs->memo, per_series));
    Usage usage = aggregate_usage(costs, group, per_series, fused);
    usage.operations +=
        inner.operations - costs->rows[per_series.index] * costs->model.per_output_group;
    usage.working_bytes += inner.working_bytes;
    return usage;
}

/* The aggregate and the comparison as they are priced apart, less the rows that do not pass. */
static Usage filtered_usage(const Costs *costs, GroupId group, GroupId input,
                            const Operation *fused) {
    GroupId all = group_input(costs->memo, group, 0);
    Usage usage = operation_aggregates_twice(fused) ? fused_usage(costs, all, input, fused)
                                                    : aggregate_usage(costs, all, input, fused);
    double compared = costs->rows[all.index], rejected = compared - costs->rows[group.index];
    usage.operations += compared - rejected * costs->model.per_output_group;
    return usage;
}

static double closing_operations(const CostModel *model, const Family *family) {
    return family_is_sketch(family) ? model->per_closed_sketch : model->per_closed_exact_state;
}

static Usage build_usage(const Costs *costs, GroupId group, Expression build, SummaryId summary,
                         Run run) {
    const Memo *memo = costs->memo;
    const CostModel *model = &costs->model;
    GroupId input = build.inputs[0];
    const Family *family = group_family(memo, group);
    const StateRates *rates = &family->rates[model->preset];
    StateLayout layout = layout_of(costs, group, summary);
    double per_row =
        rates->update + rates->update_per_probe * layout.probes +
        (rates->update_per_entry + rates->update_per_entry_probe * layout.probes) * layout.entries;
    if (family->is_sorted) per_row += comparing_operations(model, layout.cells);
    double per_state = rates->create_per_cell * layout.cells;
    double rows = costs->rows[input.index],
           states = states_for(costs, group, costs->rows[group.index]);
    double seconds = range_seconds(memo, input);
    if (operation_of(&memo->ir, build.operation)->kind == OPERATOR_WINDOW_CHAIN) {
        seconds = run.seconds;
        rows *= seconds;
        states *= seconds;
        per_row += run.at_ingestion ? model->per_ingested_chain_row : model->per_queried_chain_row;
        per_state += closing_operations(model, family);
    }
    return (Usage){rows * per_row + states * per_state +
                       batch_operations(costs, costs->series[group.index], rows, seconds),
                   0,
                   states * layout.bytes +
                       directory_bytes(costs, memo->groups.first_candidate[group.index])};
}

/* To merge in one of the group's states. */
static double merge_operations(const Costs *costs, GroupId group, SummaryId summary) {
    const StateRates *rates = &group_family(costs->memo, group)->rates[costs->model.preset];
    StateLayout layout = layout_of(costs, group, summary);
    return rates->merge + rates->merge_per_cell * layout.cells +
           rates->merge_per_entry_probe * layout.entries * layout.probes;
}

static Usage merge_usage(const Costs *costs, GroupId group, Expression merge, SummaryId summary) {
    const StateRates *rates = &group_family(costs->memo, group)->rates[costs->model.preset];
    StateLayout out = layout_of(costs, group, summary);
    double per_output = rates->merged + rates->merged_per_cell * out.cells;
    double states = states_for(costs, group, costs->rows[group.index]);
    double operations = 0, merged_in = 0;
    for (uint32_t i = 0; i < merge.input_count; i++) {
        GroupId input = merge.inputs[i];
        double count = states_for(costs, input, costs->rows[input.index]);
        operations += count * merge_operations(costs, input, summary);
        merged_in += count;
    }
    /* Merging sorted runs does the rest of the comparisons that sorting them all would. */
    if (group_family(costs->memo, group)->is_sorted)
        operations +=
            states * out.cells * comparing_operations(&costs->model, merged_in / fmax(states, 1));
    return (Usage){operations + states * per_output, 0, states * out.bytes};
}

/* Each window that closes is merged into an open state, which a running chain then copies. */
static Usage onward_usage(const Costs *costs, GroupId chain, GroupId windows, SummaryId summary,
                          Run run) {
    const Family *family = group_family(costs->memo, chain);
    double closed = states_for(costs, chain, costs->rows[chain.index]);
    double per_closed =
        closing_operations(&costs->model, family) +
        family->rates[costs->model.preset].create_per_cell * layout_of(costs, chain, summary).cells;
    if (chain_is_running(group_operation(costs->memo, chain)))
        per_closed += merge_operations(costs, chain, summary);
    Usage merging =
        merge_usage(costs, chain, (Expression){.input_count = 1, .inputs = {windows}}, summary);
    return (Usage){(merging.operations + closed * per_closed) * run.seconds, 0, 0};
}

static double readout_operations(const Costs *costs, GroupId group, GroupId state,
                                 SummaryId summary) {
    const StateRates *rates = &group_family(costs->memo, state)->rates[costs->model.preset];
    StateLayout layout = layout_of(costs, state, summary);
    double per_state = rates->readout + rates->readout_per_cell * layout.cells +
                       rates->readout_per_entry_probe * layout.entries * layout.probes;
    return states_for(costs, state, costs->rows[state.index]) * per_state +
           costs->rows[group.index] * costs->model.per_output_group;
}

static Usage preset_usage(const Costs *costs, CandidateId candidate, SummaryId summary, Run run) {
    const Memo *memo = costs->memo;
    Expression expression = candidate_expression(memo, candidate);
    const Operation *operation = operation_of(&memo->ir, expression.operation);
    GroupId group = memo->candidates.group[candidate.index], input = expression.inputs[0];
    double rows = costs->rows[group.index];
    Usage usage = {expression.input_count ? costs->rows[input.index] : 1, 0, rows * SAMPLE_BYTES};
    switch (operation->kind) {
    case OPERATOR_SCAN: return scan_usage(costs, group, operation, run);
    case OPERATOR_TIME_SHIFT: return (Usage){0};
    case OPERATOR_TIME_RANGE:
    case OPERATOR_WHOLE_WINDOWS:
    case OPERATOR_RANGE_END:
        return (Usage){states_for(costs, group, rows) * costs->model.per_range_row, 0, 0};
    case OPERATOR_SUBQUERY: usage.operations = rows; break;
    case OPERATOR_STEPS: return (Usage){rows * run.seconds, 0, 0};
    case OPERATOR_AGGREGATE:
    case OPERATOR_MEASURES: return aggregate_usage(costs, group, input, operation);
    case OPERATOR_FUSED_AGGREGATE: return fused_usage(costs, group, input, operation);
    case OPERATOR_FUSED_FILTER: return filtered_usage(costs, group, input, operation);
    case OPERATOR_SUMMARY_BUILD:
    case OPERATOR_WINDOW_CHAIN:
        return group_family(memo, input) ? onward_usage(costs, group, input, summary, run)
                                         : build_usage(costs, group, expression, summary, run);
    case OPERATOR_SUMMARY_MERGE: return merge_usage(costs, group, expression, summary);
    case OPERATOR_SUMMARY_ESTIMATE:
        usage.operations =
            readout_operations(costs, group, input, summary) * expression.input_count;
        break;
    case OPERATOR_JOIN:
    case OPERATOR_TABLE_JOIN:
    case OPERATOR_SET:
    case OPERATOR_ZIP:
        for (uint32_t i = 1; i < expression.input_count && costs->model.counts_both_join_inputs;
             i++)
            usage.operations += costs->rows[expression.inputs[i].index];
        usage.operations = fmax(usage.operations, rows);
        break;
    case OPERATOR_SORT:
    case OPERATOR_WINDOW:
        usage.operations +=
            sorting_operations(rows, 1) * term_count(&memo->ir, operation->arguments);
        break;
    case OPERATOR_SELECT:
    case OPERATOR_FILTER:
        /* Rows pass straight through. */
        if (group_is_relational(memo, group)) usage.working_bytes = 0;
        break;
    default:
        if (operation->function == FUNCTION_SORT || operation->function == FUNCTION_SORT_DESC)
            usage.operations += sorting_operations(rows, 1);
    }
    return usage;
}

static double rows_or_states(const Costs *costs, GroupId group) {
    return states_for(costs, group, costs->rows[group.index]);
}

/* `tested` is what a scan reads. */
static Activity activity_of(const Costs *costs, CandidateId candidate, SummaryId summary, Run run,
                            double tested) {
    const Memo *memo = costs->memo;
    Expression expression = candidate_expression(memo, candidate);
    const Operation *operation = operation_of(&memo->ir, expression.operation);
    GroupId group = memo->candidates.group[candidate.index], input = expression.inputs[0];
    Activity activity = {&memo->ir, operation, group_is_relational(memo, group), .runs = 1,
                         .rows_made = rows_or_states(costs, group)};
    for (uint32_t i = 0; i < expression.input_count; i++)
        activity.rows_read += rows_or_states(costs, expression.inputs[i]);
    if (operation->kind == OPERATOR_SCAN) {
        activity.rows_read = tested;
        activity.rows_made = run.at_ingestion ? activity.rows_made * run.seconds : tested;
    } else if (operation->kind == OPERATOR_WINDOW_CHAIN) {
        activity.runs = run.seconds * 1000 / (double)operation->step_ms;
        if (chain_is_running(operation)) activity.rows_read += activity.rows_made;
        activity.rows_read *= run.seconds;
        activity.rows_made *= run.seconds;
    } else if (operation->kind == OPERATOR_STEPS) {
        activity.rows_read = activity.rows_made *= run.seconds;
    } else if (operator_takes_interval(operation->kind) || operation->kind == OPERATOR_SUBQUERY) {
        activity.rows_read = activity.rows_made;
    }
    if (operator_takes_interval(operation->kind) && group_family(memo, group))
        activity_add_stream(&activity, stream_operation(memo, group));
    if (operator_works_on_states(operation->kind)) {
        bool reads_states = group_family(memo, input);
        activity_add_states(&activity, candidate_family(memo, candidate), reads_states,
                            layout_of(costs, reads_states ? input : group, summary));
    }
    return activity;
}

static Usage usage_of(const Costs *costs, CandidateId candidate, SummaryId summary, Run run) {
    Usage usage = preset_usage(costs, candidate, summary, run);
    /* What the preset takes to be free, a shift, changes no row. */
    if (!costs->calibration.timing_by_name.count || usage.operations == 0) return usage;
    Activity activity = activity_of(costs, candidate, summary, run, usage.operations);
    double nanoseconds = calibrated_nanoseconds(&costs->calibration, &activity);
    if (!isnan(nanoseconds)) usage.operations = nanoseconds;
    return usage;
}

/* Results that a kept one holds beyond its retention. */
static double extra_copies(const Costs *costs, CandidateId candidate, Run run) {
    const Operation *operation = candidate_operation(costs->memo, candidate);
    if (operation->kind != OPERATOR_WINDOW_CHAIN)
        return 2; /* the one read, and the one being made */
    if (!run.at_ingestion) return 0;
    /* A window stays open for as long as rows may be late. */
    return 1 + ceil((double)costs->memo->workload->facts.max_out_of_order_ms /
                    (double)operation->step_ms);
}

/* A range that is read at ingestion has no store behind it. It takes in every row, and holds it for
 * as long as a step can read it: of an instant selector, that is each series' latest. */
static double cost_of_buffer(const Costs *costs, CandidateId candidate) {
    const Operation *range = candidate_operation(costs->memo, candidate);
    GroupId stream = candidate_input(costs->memo, candidate, 0);
    bool latest = range->flags & FLAG_LATEST;
    int64_t held_ms =
        group_operation(costs->memo, stream)->offset_ms + (latest ? 0 : range->range_ms);
    double arriving = costs->rows[stream.index],
           held = arriving * (double)held_ms / 1000 + (latest ? costs->series[stream.index] : 0);
    return arriving * costs->model.per_range_row * costs->model.operation_price +
           held * SAMPLE_BYTES * costs->model.memory_byte_second_price;
}

double cost_of_run(const Costs *costs, CandidateId candidate, SummaryId summary, Run run) {
    const CostModel *model = &costs->model;
    Usage usage = usage_of(costs, candidate, summary, run);
    double memory = run.at_ingestion ? 0
                                     : usage.working_bytes * usage.operations *
                                           SECONDS_PER_OPERATION * run.runs_per_second;
    if (run.kept)
        memory += extra_copies(costs, candidate, run) *
                      result_bytes(costs, costs->memo->candidates.group[candidate.index], summary) +
                  directory_bytes(costs, candidate);
    bool buffers = run.at_ingestion &&
                   operator_takes_interval(candidate_operation(costs->memo, candidate)->kind);
    return run.runs_per_second * (usage.operations * model->operation_price +
                                  usage.scanned_bytes * model->scanned_byte_price) +
           memory * model->memory_byte_second_price +
           (buffers ? cost_of_buffer(costs, candidate) : 0);
}

double seconds_of_run(const Costs *costs, CandidateId candidate, SummaryId summary, Run run) {
    Usage usage = usage_of(costs, candidate, summary, run);
    return usage.operations * SECONDS_PER_OPERATION +
           usage.scanned_bytes * SECONDS_PER_SCANNED_BYTE;
}

double seconds_of_compaction(const Costs *costs, CandidateId chain, SummaryId summary) {
    GroupId group = costs->memo->candidates.group[chain.index];
    Run one_second = {.runs_per_second = 1, .seconds = 1, .at_ingestion = true};
    /* A chain that merges windows waits for those that are built from rows. */
    CandidateId from_rows = costs->memo->groups.first_candidate[group.index];
    if (chain_reads_windows(costs->memo, from_rows))
        from_rows = costs->memo->groups.first_candidate[group_input(costs->memo, group, 0).index];
    double workers = fmax(ceil(seconds_of_run(costs, from_rows, summary, one_second)), 1);
    return (workers - 1) * states_for(costs, group, costs->series[group.index]) *
           merge_operations(costs, group, summary) * SECONDS_PER_OPERATION;
}

RetentionPrice price_of_keeping(const Costs *costs, GroupId group, SummaryId summary,
                                int64_t period_ms, bool at_ingestion) {
    return (RetentionPrice){result_bytes(costs, group, summary) / (double)period_ms *
                                costs->model.memory_byte_second_price,
                            at_ingestion ? 0 : period_ms};
}

RetentionPrice price_of_raw_data(const Costs *costs, SourceId source) {
    SourceEstimate estimate = costs->sources[source.index];
    bool table = costs->memo->sources.items[source.index].is_table;
    double bytes_per_ms = estimate.rows_per_second / 1000 *
                          (table ? estimate.row_bytes : costs->model.stored_sample_bytes);
    return (RetentionPrice){bytes_per_ms * costs->model.disk_byte_second_price, 0};
}

#include "tests/input/describe.h"

#include "frontend/sql/sql.h"

#include <inttypes.h>

static const char *keep(Text *text) {
    const char *kept = test_format("%s", text_string(text));
    text_free(text);
    return kept;
}

bool can_read_sql(void) { return !test_skips(sql_unavailable()); }

const char *json(const char *quoted) {
    Text text = {0};
    for (const char *at = quoted; *at; at++) text_add_char(&text, *at == '\'' ? '"' : *at);
    return keep(&text);
}

const char *write_json(const char *relative, const char *quoted) {
    return test_write_file(relative, json(quoted));
}

const char *plain(const char *original) {
    const char *scratch = test_scratch_path("");
    Text text = {0};
    for (const char *at = original; *at; at++) {
        if (strncmp(at, scratch, strlen(scratch)) == 0)
            at += strlen(scratch) - 1;
        else
            text_add_char(&text, *at == '"' ? '\'' : *at);
    }
    return keep(&text);
}

static void add_schedule(Text *text, const Schedule *schedule) {
    if (schedule->kind == SCHEDULE_INTERVAL)
        text_format(text, " every %" PRId64, schedule->interval_ms);
    if (schedule->kind == SCHEDULE_RATE) text_format(text, " %g a second", schedule->requests);
    if (schedule->kind == SCHEDULE_ONCE) text_format(text, " %g times", schedule->requests);
    if (schedule->has_phase) text_format(text, " phase %" PRId64, schedule->phase_ms);
    for (uint32_t i = 0; i < schedule->time_count; i++)
        text_format(text, " at %" PRId64, schedule->times[i]);
    if (schedule->step_ms)
        text_format(text, " step %" PRId64 " span %" PRId64, schedule->step_ms, schedule->span_ms);
    if (schedule->has_known_at) text_format(text, " known %" PRId64, schedule->known_at_ms);
    if (schedule->unpredictable) text_add(text, " unpredictable");
}

static void add_target(Text *text, const Target *target) {
    if (target->error) text_format(text, " error %g", target->error);
    if (target->metric) text_format(text, " %s", metric_name(target->metric));
    if (target->failure_probability) text_format(text, " failure %g", target->failure_probability);
    if (target->any_failure_probability) text_add(text, " any failure");
    if (target->scope == SCOPE_PER_VALUE) text_add(text, " per value");
    if (target->scope == SCOPE_LARGE_GROUPS) text_format(text, " share %g", target->group_share);
}

static void add_query(Text *text, const Query *query) {
    text_format(text, "%s %s", query->id, query->text);
    if (query->status == QUERY_PLANNED) {
        if (query->language != LANGUAGE_PROMQL)
            text_add(text, query->language == LANGUAGE_POSTGRES ? " (postgres)" : " (clickhouse)");
        for (const View *view = query->views; view; view = view->older)
            text_format(text, " %c%s", view->statement ? '+' : '-', view->name);
        if (query->subquery_step_ms)
            text_format(text, " subqueries %" PRId64, query->subquery_step_ms);
        add_schedule(text, &query->schedule);
        add_target(text, &query->target);
        if (query->max_latency_ms.stated)
            text_format(text, " within %g", query->max_latency_ms.value);
    } else {
        text_format(text, " %s: %s", query_status_name(query->status), query->reason);
    }
    text_add_char(text, '\n');
}

static void add_table(Text *text, const Table *table) {
    static const char *const types[] = {"other", "timestamp", "string", "integer", "number"};
    text_format(text, "table %s", table->name);
    for (uint32_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        text_format(text, " %s%s:%s%s", i == table->time_column ? "@" : "", column->name,
                    types[column->type], column->nullable ? "" : "!");
    }
    text_add_char(text, '\n');
}

static void add_source(Text *text, const char *name, const SourceFacts *source) {
    static const char *const types[] = {"",           " counter", " gauge",
                                        " histogram", " summary", " native"};
    static const char *const signs[] = {"", ">=0", "<=0", "?"};
    text_format(text, "source %s%s", name, types[source->type]);
    if (source->series_count) text_format(text, " series %g", source->series_count);
    if (source->sample_interval_ms)
        text_format(text, " every %" PRId64, source->sample_interval_ms);
    if (source->rows_held) text_format(text, " rows %g", source->rows_held);
    if (source->max_distinct_per_evaluation)
        text_format(text, " distinct %g", source->max_distinct_per_evaluation);
    if (source->has_l1_norm) text_format(text, " l1 %g", source->l1_norm);
    if (source->has_l2_norm) text_format(text, " l2 %g", source->l2_norm);
    for (uint32_t i = 0; i < source->column_count; i++) {
        const ColumnFacts *column = &source->columns[i];
        text_format(text, " %s%s", column->name, column->has_sign ? signs[column->sign] : "");
        if (column->least_magnitude)
            text_format(text, "[%g,%g]", column->least_magnitude, column->greatest_magnitude);
    }
    for (uint32_t i = 0; i < source->label_set_count; i++) {
        const LabelFacts *set = &source->label_sets[i];
        for (uint32_t j = 0; j < set->label_count; j++)
            text_format(text, "%c%s", j ? ',' : ' ', set->labels[j]);
        text_format(text, "=%g", set->distinct_values);
    }
    text_add_char(text, '\n');
}

static void add_facts(Text *text, const DataFacts *facts) {
    if (facts->arrival == ARRIVAL_AT_REST) text_add(text, "at rest\n");
    if (facts_are_ingesting(facts) && !facts->rate_is_unknown)
        text_format(text, "%s %g\n", facts->arrival == ARRIVAL_MIXED ? "mixed" : "ingesting",
                    facts->rows_per_second);
    if (facts->has_out_of_order_bound)
        text_format(text, "late by %" PRId64 "\n", facts->max_out_of_order_ms);
    for (uint32_t i = 0; i < facts->sources.count; i++)
        add_source(text, facts->sources.items[i].name, &facts->sources.items[i]);
    if (facts->has_default_source) add_source(text, "*", &facts->default_source);
}

static void add_flag(Text *text, const char *name, Stated flag, char end) {
    if (flag) text_format(text, "%s%s%c", flag == STATED_TRUE ? "" : "not ", name, end);
}

static void add_number(Text *text, const char *name, StatedNumber number) {
    if (number.stated) text_format(text, "%s %g\n", name, number.value);
}

static void add_names(Text *text, const char *const *names, size_t count) {
    for (size_t i = 0; names && i < count; i++)
        if (names[i]) text_format(text, " %s", names[i]);
    text_add_char(text, '\n');
}

static void add_measured(Text *text, const MeasuredGuarantee *measured) {
    text_format(text, "measured %s", measured->family);
    for (uint32_t i = 0; i < measured->parameter_count; i++)
        text_format(text, " %s=%g", measured->parameters[i].name, measured->parameters[i].value);
    text_format(text, " %s error %g failure %g\n", measured->readout, measured->error,
                measured->failure_probability);
}

const char *describe_deployment(const Deployment *deployment) {
    Text text = {0};
    add_flag(&text, "raw", deployment->raw_data_retained, '\n');
    add_flag(&text, "results", deployment->query_time_results_retained, '\n');
    add_flag(&text, "resets", deployment->counter_reset_handling, '\n');
    add_flag(&text, "extrapolation", deployment->counter_extrapolation, '\n');
    if (deployment->supported_summaries && !deployment->supported_summary_count)
        text_add(&text, "supports nothing\n");
    for (uint32_t i = 0; deployment->supported_summaries && i < deployment->supported_summary_count;
         i++) {
        const SupportedSummary *summary = &deployment->supported_summaries[i];
        text_format(&text, "supports %s%s", summary->family, summary->readouts ? " for" : "");
        add_names(&text, summary->readouts, summary->readout_count);
    }
    if (deployment->families_without_windows) {
        text_add(&text, "no windows for");
        add_names(&text, deployment->families_without_windows,
                  deployment->family_without_windows_count);
    }
    for (uint32_t i = 0; i < deployment->excluded_candidate_count; i++) {
        const CandidatePattern *pattern = &deployment->excluded_candidates[i];
        add_flag(&text, "at ingestion", pattern->at_ingestion, ' ');
        add_flag(&text, "kept", pattern->kept_across_evaluations, ' ');
        text_add(&text, "excludes");
        const char *names[] = {pattern->operator_name, pattern->family, pattern->readout,
                               pattern->measure};
        add_names(&text, names, COUNT_OF(names));
    }
    for (uint32_t i = 0; i < deployment->measured_guarantee_count; i++)
        add_measured(&text, &deployment->measured_guarantees[i]);
    add_number(&text, "cpu", deployment->cpu_operation_price);
    add_number(&text, "scan", deployment->scanned_byte_price);
    add_number(&text, "memory", deployment->memory_byte_second_price);
    add_number(&text, "disk", deployment->disk_byte_second_price);
    add_number(&text, "horizon", deployment->horizon_seconds);
    return keep(&text);
}

const char *describe_workload(const Workload *workload) {
    Text text = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++)
        add_query(&text, &workload->queries.items[i]);
    for (uint32_t i = 0; i < workload->catalog.tables.count; i++)
        add_table(&text, &workload->catalog.tables.items[i]);
    add_facts(&text, &workload->facts);
    text_add(&text, describe_deployment(&workload->deployment));
    for (uint32_t i = 0; i < workload->warnings.count; i++)
        text_format(&text, "warning: %s\n", workload->warnings.items[i]);
    for (uint32_t i = 0; i < workload->unread.count; i++)
        text_format(&text, "unread: %s\n", workload->unread.items[i]);
    return plain(keep(&text));
}

static const char *outcome(bool read, Workload *workload, const Error *error) {
    const char *text = read ? describe_workload(workload) : plain(error->message);
    workload_free(workload);
    return text;
}

const char *read_json(const char *quoted) { return read_text("w.json", json(quoted)); }

const char *read_text(const char *name, const char *text) {
    Workload workload = {0};
    Error error;
    return outcome(input_parse_workload(name, text, strlen(text), &workload, &error), &workload,
                   &error);
}

const char *read_with(const InputOptions *options, const char *first, const char *second) {
    const char *paths[] = {test_scratch_path(first), second ? test_scratch_path(second) : NULL};
    Workload workload = {0};
    Error error;
    return outcome(input_read_workload(paths, second ? 2 : 1, options, &workload, &error),
                   &workload, &error);
}

const char *read_paths(const char *first, const char *second) {
    return read_with(&(InputOptions){0}, first, second);
}

const char *read_path(const char *relative) { return read_paths(relative, NULL); }

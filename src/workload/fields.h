/* Every field of a Workload, described once for storing and for loading. A struct that gains a
 * field does not compile (see fields.c) until it is listed here, in the struct's order.
 *
 * Older runs lack a new field, which then loads as 0 or NULL: that must mean what they did without
 * it. Its name is that of its column, and so must stay. */
#pragma once

#include "base/columns.h"
#include "workload/workload.h"

#define POSITION_FIELDS(FIELD, in)                                                                 \
    FIELD(in.file, OPTIONAL_STRING) FIELD(in.line, COUNT) FIELD(in.column, COUNT)

#define STATED_NUMBER_FIELDS(FIELD, in) FIELD(in.stated, FLAG) FIELD(in.value, NUMBER)

#define SCHEDULE_FIELDS(FIELD, in)                                                                 \
    FIELD(in.kind, ENUM(SCHEDULE_ONCE))                                                            \
    FIELD(in.has_phase, FLAG)                                                                      \
    FIELD(in.unpredictable, FLAG)                                                                  \
    FIELD(in.has_known_at, FLAG)                                                                   \
    FIELD(in.interval_ms, TIME)                                                                    \
    FIELD(in.phase_ms, TIME)                                                                       \
    FIELD(in.step_ms, TIME)                                                                        \
    FIELD(in.span_ms, TIME)                                                                        \
    FIELD(in.known_at_ms, TIME)                                                                    \
    FIELD(in.requests, NUMBER)                                                                     \
    FIELD(in.times, LIST(times, in.time_count))                                                    \
    FIELD(in.time_count, COUNT)                                                                    \
    FIELD(in.cohort, OPTIONAL_STRING)                                                              \
    FIELD(in.idle_share, NUMBER)                                                                   \
    FIELD(in.aligns_steps, FLAG)                                                                   \
    FIELD(in.delay_ms, TIME)

#define TARGET_FIELDS(FIELD, in)                                                                   \
    FIELD(in.error, NUMBER)                                                                        \
    FIELD(in.failure_probability, NUMBER)                                                          \
    FIELD(in.group_share, NUMBER)                                                                  \
    FIELD(in.metric, ENUM(METRIC_COUNT - 1))                                                       \
    FIELD(in.scope, ENUM(SCOPE_LARGE_GROUPS))                                                      \
    FIELD(in.any_failure_probability, FLAG)

#define QUERY_FIELDS(FIELD, in)                                                                    \
    FIELD(in.id, STRING)                                                                           \
    FIELD(in.name, OPTIONAL_STRING)                                                                \
    FIELD(in.group_name, OPTIONAL_STRING)                                                          \
    FIELD(in.text, STRING)                                                                         \
    FIELD(in.has_variables, FLAG)                                                                  \
    FIELD(in.recorded_as, OPTIONAL_STRING)                                                         \
    FIELD(in.is_recorded_as_is, FLAG)                                                              \
    FIELD(in.runs_before_writer, FLAG)                                                             \
    FIELD(in.language, ENUM(LANGUAGE_CLICKHOUSE))                                                  \
    FIELD(in.views, ROW(views))                                                                    \
    POSITION_FIELDS(FIELD, in.origin)                                                              \
    FIELD(in.spelling, OPTIONAL_STRING)                                                            \
    SCHEDULE_FIELDS(FIELD, in.schedule)                                                            \
    TARGET_FIELDS(FIELD, in.target)                                                                \
    STATED_NUMBER_FIELDS(FIELD, in.max_latency_ms)                                                 \
    FIELD(in.subquery_step_ms, TIME)                                                               \
    FIELD(in.status, ENUM(QUERY_SKIPPED))                                                          \
    FIELD(in.reason, OPTIONAL_STRING)                                                              \
    FIELD(in.tree, OPTIONAL_STRING)

#define VIEW_FIELDS(FIELD, in)                                                                     \
    FIELD(in.name, STRING)                                                                         \
    FIELD(in.statement, OPTIONAL_STRING)                                                           \
    FIELD(in.older, ROW(views))                                                                    \
    FIELD(in.is_in_order, FLAG)

#define COLUMN_FACTS_FIELDS(FIELD, in)                                                             \
    FIELD(in.name, STRING)                                                                         \
    FIELD(in.has_sign, FLAG)                                                                       \
    FIELD(in.sign, ENUM(SIGN_UNKNOWN))                                                             \
    FIELD(in.least_magnitude, NUMBER)                                                              \
    FIELD(in.greatest_magnitude, NUMBER)

#define LABEL_FACTS_FIELDS(FIELD, in)                                                              \
    FIELD(in.labels, LIST(names, in.label_count))                                                  \
    FIELD(in.label_count, COUNT)                                                                   \
    FIELD(in.distinct_values, NUMBER)

#define SOURCE_FACTS_FIELDS(FIELD, in)                                                             \
    FIELD(in.name, OPTIONAL_STRING)                                                                \
    FIELD(in.type, ENUM(SOURCE_NATIVE_HISTOGRAM))                                                  \
    FIELD(in.series_count, NUMBER)                                                                 \
    FIELD(in.series_count_is_partial, FLAG)                                                        \
    FIELD(in.sample_interval_ms, TIME)                                                             \
    FIELD(in.interval_is_of_scrapes, FLAG)                                                         \
    FIELD(in.rows_held, NUMBER)                                                                    \
    FIELD(in.max_distinct_per_evaluation, NUMBER)                                                  \
    FIELD(in.has_l1_norm, FLAG)                                                                    \
    FIELD(in.has_l2_norm, FLAG)                                                                    \
    FIELD(in.l1_norm, NUMBER)                                                                      \
    FIELD(in.l2_norm, NUMBER)                                                                      \
    FIELD(in.columns, LIST(column_facts, in.column_count))                                         \
    FIELD(in.label_sets, LIST(label_facts, in.label_set_count))                                    \
    FIELD(in.column_count, COUNT)                                                                  \
    FIELD(in.label_set_count, COUNT)

#define DATA_FACTS_FIELDS(FIELD, in)                                                               \
    FIELD(in.arrival, ENUM(ARRIVAL_MIXED))                                                         \
    FIELD(in.rows_per_second, NUMBER)                                                              \
    FIELD(in.rate_is_unknown, FLAG)                                                                \
    FIELD(in.has_out_of_order_bound, FLAG)                                                         \
    FIELD(in.max_out_of_order_ms, TIME)                                                            \
    VECTOR_FIELDS(FIELD, in.sources, source_facts)                                                 \
    FIELD(in.source_by_name, NOT_STORED)                                                           \
    FIELD(in.has_default_source, FLAG)                                                             \
    SOURCE_FACTS_FIELDS(FIELD, in.default_source)                                                  \
    FIELD(in.late_metrics, NOT_STORED)

#define TABLE_COLUMN_FIELDS(FIELD, in)                                                             \
    FIELD(in.name, STRING) FIELD(in.type, ENUM(TYPE_NUMBER)) FIELD(in.nullable, FLAG)

#define SCHEMA_FIELDS(FIELD, in)                                                                   \
    FIELD(in.name, STRING)                                                                         \
    FIELD(in.columns, LIST(schema_columns, in.column_count))                                       \
    FIELD(in.column_count, COUNT)                                                                  \
    FIELD(in.time_column, COUNT)

#define SUPPORTED_SUMMARY_FIELDS(FIELD, in)                                                        \
    FIELD(in.family, STRING)                                                                       \
    FIELD(in.readouts, LIST(names, in.readout_count))                                              \
    FIELD(in.readout_count, COUNT)

#define CANDIDATE_PATTERN_FIELDS(FIELD, in)                                                        \
    FIELD(in.at_ingestion, ENUM(STATED_TRUE))                                                      \
    FIELD(in.kept_across_evaluations, ENUM(STATED_TRUE))                                           \
    FIELD(in.operator_name, OPTIONAL_STRING)                                                       \
    FIELD(in.family, OPTIONAL_STRING)                                                              \
    FIELD(in.readout, OPTIONAL_STRING)                                                             \
    FIELD(in.measure, OPTIONAL_STRING)

#define NAMED_PARAMETER_FIELDS(FIELD, in) FIELD(in.name, STRING) FIELD(in.value, NUMBER)

#define MEASURED_GUARANTEE_FIELDS(FIELD, in)                                                       \
    FIELD(in.family, STRING)                                                                       \
    FIELD(in.readout, STRING)                                                                      \
    FIELD(in.parameters, LIST(measured_parameters, in.parameter_count))                            \
    FIELD(in.parameter_count, COUNT)                                                               \
    FIELD(in.error, NUMBER)                                                                        \
    FIELD(in.failure_probability, NUMBER)

#define OPERATOR_TIMING_FIELDS(FIELD, in)                                                          \
    FIELD(in.name, STRING)                                                                         \
    FIELD(in.per_run, NUMBER)                                                                      \
    FIELD(in.per_row_read, NUMBER)                                                                 \
    FIELD(in.per_row_made, NUMBER)                                                                 \
    FIELD(in.per_term, NUMBER)                                                                     \
    FIELD(in.per_comparison, NUMBER)                                                               \
    FIELD(in.per_probe, NUMBER)                                                                    \
    FIELD(in.per_state_byte, NUMBER)

#define STATE_SIZE_FIELDS(FIELD, in)                                                               \
    FIELD(in.family, STRING)                                                                       \
    FIELD(in.least_bytes, NUMBER)                                                                  \
    FIELD(in.bytes_per_place, NUMBER)                                                              \
    FIELD(in.scale, NUMBER)                                                                        \
    FIELD(in.bytes_per_group, NUMBER)

#define DEPLOYMENT_FIELDS(FIELD, in)                                                               \
    FIELD(in.raw_data_retained, ENUM(STATED_TRUE))                                                 \
    FIELD(in.query_time_results_retained, ENUM(STATED_TRUE))                                       \
    FIELD(in.counter_reset_handling, ENUM(STATED_TRUE))                                            \
    FIELD(in.counter_extrapolation, ENUM(STATED_TRUE))                                             \
    FIELD(in.supported_summaries, LIST(supported_summaries, in.supported_summary_count))           \
    FIELD(in.families_without_windows, LIST(names, in.family_without_windows_count))               \
    FIELD(in.excluded_candidates, LIST(excluded_candidates, in.excluded_candidate_count))          \
    FIELD(in.supported_summary_count, COUNT)                                                       \
    FIELD(in.family_without_windows_count, COUNT)                                                  \
    FIELD(in.excluded_candidate_count, COUNT)                                                      \
    FIELD(in.measured_guarantees, LIST(measured_guarantees, in.measured_guarantee_count))          \
    FIELD(in.measured_guarantee_count, COUNT)                                                      \
    STATED_NUMBER_FIELDS(FIELD, in.cpu_operation_price)                                            \
    STATED_NUMBER_FIELDS(FIELD, in.scanned_byte_price)                                             \
    STATED_NUMBER_FIELDS(FIELD, in.memory_byte_second_price)                                       \
    STATED_NUMBER_FIELDS(FIELD, in.disk_byte_second_price)                                         \
    STATED_NUMBER_FIELDS(FIELD, in.horizon_seconds)                                                \
    FIELD(in.operator_timings, LIST(operator_timings, in.operator_timing_count))                   \
    FIELD(in.state_sizes, LIST(state_sizes, in.state_size_count))                                  \
    FIELD(in.operator_timing_count, COUNT)                                                         \
    FIELD(in.state_size_count, COUNT)

#define RUN_OPTIONS_FIELDS(FIELD, in)                                                              \
    FIELD(in.read_failure, OPTIONAL_STRING)                                                        \
    FIELD(in.input_ignores_guarantees, FLAG)                                                       \
    DEPLOYMENT_FIELDS(FIELD, in.deployment)                                                        \
    FIELD(in.last_stage, COUNT)                                                                    \
    FIELD(in.unit_costs, FLAG)                                                                     \
    FIELD(in.original_rules, FLAG)                                                                 \
    FIELD(in.ignore_guarantees, FLAG)                                                              \
    FIELD(in.disabled_rules, COUNT)                                                                \
    FIELD(in.disabled_reductions, COUNT)                                                           \
    FIELD(in.gap, NUMBER)                                                                          \
    FIELD(in.time_limit_seconds, NUMBER)

#define WORKLOAD_FIELDS(FIELD, in)                                                                 \
    FIELD(in.arena, NOT_STORED)                                                                    \
    FIELD(in.id, OPTIONAL_STRING)                                                                  \
    VECTOR_FIELDS(FIELD, in.queries, queries)                                                      \
    DATA_FACTS_FIELDS(FIELD, in.facts)                                                             \
    VECTOR_FIELDS(FIELD, in.catalog.tables, schemas)                                               \
    FIELD(in.catalog.table_by_name, NOT_STORED)                                                    \
    DEPLOYMENT_FIELDS(FIELD, in.deployment)                                                        \
    VECTOR_FIELDS(FIELD, in.warnings, warnings)                                                    \
    VECTOR_FIELDS(FIELD, in.matched_targets, matched_targets)                                      \
    FIELD(in.file_count, COUNT)                                                                    \
    FIELD(in.files_without_queries, COUNT)                                                         \
    VECTOR_FIELDS(FIELD, in.unread, unread)                                                        \
    FIELD(in.stored_with, ROW(options))

/* A vector is the whole of its table. */
#define VECTOR_FIELDS(FIELD, in, table) FIELD(in, WHOLE_TABLE(table, in))

#define STRING_FIELDS(FIELD, in) FIELD(in, STRING)
#define TIME_FIELDS(FIELD, in) FIELD(in, TIME)
#define INDEX_FIELDS(FIELD, in) FIELD(in, COUNT)

/* A table comes after those that it refers to. */
#define WORKLOAD_TABLES(TABLE)                                                                     \
    TABLE(names, const char *, STRING_FIELDS)                                                      \
    TABLE(times, int64_t, TIME_FIELDS)                                                             \
    TABLE(views, View, VIEW_FIELDS)                                                                \
    TABLE(queries, Query, QUERY_FIELDS)                                                            \
    TABLE(column_facts, ColumnFacts, COLUMN_FACTS_FIELDS)                                          \
    TABLE(label_facts, LabelFacts, LABEL_FACTS_FIELDS)                                             \
    TABLE(source_facts, SourceFacts, SOURCE_FACTS_FIELDS)                                          \
    TABLE(schema_columns, TableColumn, TABLE_COLUMN_FIELDS)                                        \
    TABLE(schemas, Table, SCHEMA_FIELDS)                                                           \
    TABLE(supported_summaries, SupportedSummary, SUPPORTED_SUMMARY_FIELDS)                         \
    TABLE(excluded_candidates, CandidatePattern, CANDIDATE_PATTERN_FIELDS)                         \
    TABLE(measured_parameters, NamedParameter, NAMED_PARAMETER_FIELDS)                             \
    TABLE(measured_guarantees, MeasuredGuarantee, MEASURED_GUARANTEE_FIELDS)                       \
    TABLE(operator_timings, OperatorTiming, OPERATOR_TIMING_FIELDS)                                \
    TABLE(state_sizes, StateSize, STATE_SIZE_FIELDS)                                               \
    TABLE(warnings, const char *, STRING_FIELDS)                                                   \
    TABLE(matched_targets, uint32_t, INDEX_FIELDS)                                                 \
    TABLE(unread, const char *, STRING_FIELDS)                                                     \
    TABLE(options, RunOptions, RUN_OPTIONS_FIELDS)                                                 \
    TABLE(workload, Workload, WORKLOAD_FIELDS)

#define RECORD_NUMBER(name, Type, FIELDS) RECORD_##name,
typedef enum { WORKLOAD_TABLES(RECORD_NUMBER) RECORD_COUNT } RecordId;

typedef enum {
    FIELD_FLAG,
    FIELD_ENUM,
    FIELD_COUNT,
    FIELD_TIME,
    FIELD_NUMBER,
    FIELD_STRING,          /* stored as its offset in the text */
    FIELD_OPTIONAL_STRING, /* or -1 */
    FIELD_LIST,            /* its first row in the table `items`, or NO_INDEX for NULL */
    FIELD_ROW,             /* a row of `items`, or NO_INDEX */
    /* These have no column. */
    FIELD_WHOLE_TABLE,
    FIELD_NOT_STORED,
} FieldKind;

typedef struct {
    const char *path; /* its table, and then the members that lead to it: queries.target.error */
    size_t offset;
    FieldKind kind;
    uint32_t greatest; /* of an enumeration */
    RecordId items;    /* of a list or vector, as are the offsets */
    size_t count_offset, capacity_offset;
} Field;

typedef struct {
    const char *table;
    size_t size;
    const Field *fields;
    uint32_t field_count;
} Record;

extern const Record workload_records[RECORD_COUNT];

/* One more table, of one column, holds every string with a NUL after it. */
#define TEXT_TABLE "text"
#define TEXT_COLUMN "bytes"

/* Rows are turned into columns, and back, so many at a time as stay in the cache. */
enum { BLOCK_ROWS = 64 };

static inline bool field_has_column(const Field *field) { return field->kind < FIELD_WHOLE_TABLE; }

/* The name and type of its column. */
ColumnView field_column(const Record *record, const Field *field);

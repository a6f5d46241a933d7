/* The user's own samples, one a line: `name{label="value"} 1.5 1800000000.25`. The time is in
 * seconds, as OpenMetrics has it, or in milliseconds, as Prometheus's text format and
 * `promtool tsdb dump` do. */
#include "frontend/promql/promql.h"
#include "input/source.h"
#include "ir/properties.h"
#include "replay/promql/promql.h"
#include "replay/times.h"

#include <math.h>

/* As seconds this is in the year 5138, and as milliseconds in 1973. */
#define LEAST_MILLISECONDS 1e11

typedef struct {
    Replay *replay;
    Dataset *data;
    Map key_by_text;
    Arena scratch;
} SampleReader;

static bool read_series(SampleReader *reader, const char *text, Position position, uint32_t *key,
                        Error *error) {
    *key = map_find(&reader->key_by_text, hash_string(text));
    if (*key != NO_INDEX) return true;
    Ir *ir = &reader->replay->ir;
    Store *store = reader->replay->store;
    PromqlError refusal;
    const Node *tree = promql_lower(ir, &reader->scratch, text, (PromqlRequest){0}, &refusal);
    if (!tree)
        return fail_at(error, position_after(position, text, refusal.offset), "%s",
                       refusal.message);
    bool is_plain = operation_of(ir, tree->operation)->flags & FLAG_LATEST;
    const Operation *scan = operation_of(ir, (is_plain ? tree->inputs[0] : tree)->operation);
    if (scan->kind != OPERATOR_SCAN || !scan->source.index)
        return fail_at(error, position, "a sample must start with its metric's name and labels");
    labels_begin(store, 0);
    labels_set(store, store->metric_name, scan->source);
    for (uint32_t i = 0; i < term_count(ir, scan->predicate); i++) {
        TermId test = term_child(ir, scan->predicate, i);
        if (!test_is_equality(ir, test)) return fail_at(error, position, "a label needs \"=\"");
        for (uint32_t j = 0; j < i; j++)
            if (SAME_ID(test_label(ir, term_child(ir, scan->predicate, j)), test_label(ir, test)))
                return fail_at(error, position, "a label has two values");
        labels_set(store, term_of(ir, test_label(ir, test))->symbol, test_value(ir, test));
    }
    *key = map_intern(&reader->key_by_text, hash_string(text), labels_finish(store));
    return true;
}

/* Past the name, and the labels if there are any. NULL if those are not closed. */
static char *end_of_series(char *at) {
    at += strcspn(at, "{ \t");
    if (at[strspn(at, " \t")] != '{') return at;
    for (bool quoted = false; *at && (quoted || *at != '}'); at++) {
        if (*at == '"') quoted = !quoted;
        at += *at == '\\' && at[1];
    }
    return *at ? at + 1 : NULL;
}

static bool read_line(SampleReader *reader, const Source *line, Error *error) {
    char *text = arena_copy(&reader->scratch, line->bytes, line->length);
    char *series = text + strspn(text, " \t"), *series_end = end_of_series(series);
    if (*series == '#') return true;
    if (!series_end) return fail_at(error, line->start, "the labels lack their \"}\"");
    Row row = {0};
    char *value = series_end + strspn(series_end, " \t"), *value_end, *time_end;
    row.value = strtod(value, &value_end);
    if (string_starts_with(value, "stale")) {
        row.is_stale = true;
        value_end = value + strlen("stale");
    }
    double time = strtod(value_end, &time_end);
    if (fabs(time) < LEAST_MILLISECONDS) time *= 1000;
    char after = time_end[strspn(time_end, " \t\n")];
    if (value_end == value || !strspn(value_end, " \t") || time_end == value_end ||
        !(fabs(time) < LARGEST_TIME_MS) || (after && after != '#'))
        return fail_at(error, position_after(line->start, text, (size_t)(value - text)),
                       "a value and a time must follow the series");
    row.time_ms = llround(time);
    *series_end = '\0';
    TRY(read_series(reader, text, line->start, &row.key, error));
    Store *store = reader->replay->store;
    DataSource *source =
        dataset_source(reader->data, label_value(store, row.key, store->metric_name));
    VECTOR_PUSH(&source->rows, row);
    return true;
}

static bool refuse_repeats(const Store *store, const char *path, DataSource *source, Error *error) {
    VECTOR_SORT(&source->rows, compare_row_times);
    for (uint32_t i = 1; i < source->rows.count; i++) {
        const Row *row = &source->rows.items[i];
        if (compare_row_times(row - 1, row) != 0) continue;
        Text series = {0};
        text_add_labels(&series, store, row->key);
        fail_at(error, (Position){.file = path}, "%s has two samples at %s", text_string(&series),
                time_name(row->time_ms).text);
        text_free(&series);
        return false;
    }
    return true;
}

bool promql_read_samples(Replay *replay, const char *path, Dataset *data, Error *error) {
    SampleReader reader = {.replay = replay, .data = data};
    SourceFile file = {0};
    Arena arena = {0};
    bool read = source_open(path, path, &file, error);
    Source all = read ? source_with_plain_line_breaks(&file.source, &arena) : (Source){0};
    for (Source line = {0}; read && source_next_line(&all, &line); arena_reset(&reader.scratch))
        read = read_line(&reader, &line, error);
    for (uint32_t i = 0; read && i < data->sources.count; i++)
        read = refuse_repeats(replay->store, path, &data->sources.items[i], error);
    source_close(&file);
    arena_free(&arena);
    arena_free(&reader.scratch);
    map_free(&reader.key_by_text);
    return read;
}

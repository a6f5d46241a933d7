/* Rows that are hard on purpose.
 *
 * Random rows would pass no filter and meet no partner in a join. So each row is made for one
 * query: it draws on that query's literals, most are redrawn until they pass its scan, and some get
 * join keys from a small range that is that query's own. */
#include "replay/sql/calendar.h"
#include "replay/sql/tables.h"
#include "replay/sql/uses.h"

#include <inttypes.h>
#include <math.h>

enum {
    PLAIN_ROWS = 1200,
    PAIRED_ROWS = 120,
    CORRELATED_ROWS = 20,
    MOST_SKETCHED_ROWS = 40000,
    MOST_SKETCHED_PAIRED_ROWS = 4000,
    ROWS_PER_SPAN = 60,
    MATCHING_ROWS = 24, /* for each query, with keys from its range */
    MOST_MATCHING_ROWS = 1200,
    KEYS_PER_QUERY = 10,
    FEW_LABELS = 14,
    SPARSE_ROWS = 60,
    SPARSE_LABELS = 6,
    DENSE_ROWS = 10000,
    DENSE_LABELS = 2,
    ATTEMPTS_TO_PASS = 30,
};

/* How one field's values are drawn. */
typedef struct {
    const Field *field;
    const FieldUse *use, *shared;
    DatumKind kind;
    ColumnFacts facts;
    bool is_stated;       /* `label_count` is a fact, which literals must not go beyond */
    uint32_t label_count; /* 0 unless it has few values, each for a group of rows */
    double most_series;   /* that it tells apart, by a stated count of combinations */
    VECTOR(Datum) values; /* its literals, once each */
} Column;

typedef struct {
    Store *store;
    DataRequest *request;
    Random *random;
    const SqlTable *table;
    const TableUse *use;
    Column *columns;
    uint32_t width, query_count, row_count;
    IntegerVector times;
    double series_count;
    uint64_t salt;
    /* Some of this label's groups have only NULLs in the other columns, and some only zeros. */
    const Column *odd_groups;
} Maker;

/* What the cells of one row have in common. */
typedef struct {
    Reading reading;
    uint32_t number, key;
    bool matches; /* its join keys are from the query's range */
    int64_t time_ms;
    uint64_t series;
    bool has_nulls, has_zeros;
} Draw;

static bool chance(const Maker *maker, double probability) {
    return random_fraction(maker->random) < probability;
}

/* Below `count`, and as likely to be below 10 as from 10 to 100. */
static uint32_t skewed(double fraction, uint32_t count) {
    return MIN((uint32_t)pow(count + 1.0, fraction) - 1, count - 1);
}

/* ---- Values ---- */

static Datum numbered_value(const Maker *maker, const Column *column, int64_t number) {
    char text[24];
    switch (column->kind) {
    case DATUM_BOOLEAN: return datum_boolean(number % 2);
    case DATUM_INTEGER: return datum_integer(number);
    case DATUM_NUMBER: return datum_number((double)number);
    case DATUM_TEXT:
        return datum_text(
            &maker->store->values, text,
            (size_t)snprintf(text, sizeof text, "%c%" PRId64, "vVw"[number % 3], number));
    default:
        return datum_of(column->kind,
                        floor_to(maker->request->latest_ms, DAY_MS) - number * DAY_MS);
    }
}

static Datum moved(const Maker *maker, Datum value, double steps) {
    Text text = {0};
    switch (value.kind) {
    case DATUM_BOOLEAN: return datum_boolean(steps > 0);
    case DATUM_INTEGER: return datum_rounded(value.kind, (double)value.integer + steps);
    case DATUM_NUMBER:
        return datum_number(value.number +
                            ldexp(steps, value.number ? ilogb(value.number) - 3 : 0));
    case DATUM_TEXT:
        text_format(&text, steps < 0 ? "%.1s%.0f" : "%s%.0f", value.text, fabs(steps));
        return datum_from_text(&maker->store->values, &text);
    default:
        return datum_rounded(value.kind, (double)value.integer +
                                             steps * (value.kind == DATUM_DATE ? DAY_MS : 1));
    }
}

/* Multiples of 1/1024, whose sums do not depend on their order. */
static Datum heavy_tailed(const Maker *maker, const Column *column) {
    double tail = random_fraction(maker->random), sign = chance(maker, 0.2) ? -1 : 1;
    double size = fmin(20 * pow(tail / (1 - tail), 0.9), 30000);
    if (chance(maker, 0.15)) size = random_below(maker->random, 4);
    return column->kind == DATUM_INTEGER ? datum_integer((int64_t)(sign * round(size)))
                                         : datum_number(sign * round(1024 * size) / 1024 + 0.0);
}

static Datum free_value(const Maker *maker, const Column *column, const Draw *draw) {
    enum { MANY = 30000, SPREAD_MS = 4000000 };
    if (column->use->is_counted && chance(maker, 0.8))
        return numbered_value(maker, column, random_below(maker->random, MANY));
    if (column->kind == DATUM_INTEGER || column->kind == DATUM_NUMBER)
        return draw->has_zeros ? numbered_value(maker, column, 0) : heavy_tailed(maker, column);
    uint32_t number =
        skewed(random_fraction(maker->random), column->kind == DATUM_TIME ? SPREAD_MS : 400);
    return column->kind == DATUM_TIME ? datum_of(DATUM_TIME, draw->time_ms - INT64_C(100) * number)
                                      : numbered_value(maker, column, number);
}

/* One of the query's literals for the column, or NULL. */
static const Literal *choose_literal(const Maker *maker, const Column *column, uint32_t query) {
    const Literal *chosen = NULL;
    for (uint32_t i = 0, seen = 0; i < column->shared->literals.count; i++)
        if (column->shared->literals.items[i].query == query &&
            !random_below(maker->random, ++seen))
            chosen = &column->shared->literals.items[i];
    return chosen;
}

/* On a literal, or else beside it or between it and another. */
static Datum near_literal(const Maker *maker, const Column *column, const Literal *literal) {
    Pool *pool = &maker->store->values;
    Datum value = datum_cast(pool, literal->value, column->kind);
    if (value.kind == DATUM_ERROR || chance(maker, literal->is_bound ? 0.25 : 0.85)) return value;
    Datum other =
        datum_cast(pool, choose_literal(maker, column, literal->query)->value, column->kind);
    if (datum_is_time(value) && datum_is_time(other) && value.integer != other.integer) {
        value.integer += (other.integer - value.integer) / 64 * random_below(maker->random, 64);
        return datum_cast(pool, datum_of(DATUM_TIME, value.integer), column->kind);
    }
    uint32_t reach = value.kind == DATUM_TIME ? 1000000000 : value.kind == DATUM_DATE ? 200 : 12;
    double steps = 1.0 + skewed(random_fraction(maker->random), reach);
    return moved(maker, value, chance(maker, 0.5) ? -steps : steps);
}

/* ---- Labels ---- */

static uint32_t label_of(const Maker *maker, const Column *column, uint64_t series) {
    Random of_series = {HASH_WORDS(maker->salt, column->field->number,
                                   (uint64_t)fmod((double)series, column->most_series))
                            .low};
    return skewed(random_fraction(&of_series), column->label_count);
}

/* The literals come first, and then NULL and the empty text among others. */
static Datum label_value(const Maker *maker, const Column *column, uint32_t label) {
    uint32_t literals = column->values.count;
    if (label < literals) return column->values.items[label];
    if (label == literals + 2 && column->field->is_nullable)
        return datum_null(column->kind == DATUM_NUMBER);
    if (label == literals + 4 && column->kind == DATUM_TEXT)
        return datum_text(&maker->store->values, "", 0);
    if (!literals || column->kind == DATUM_TEXT) return numbered_value(maker, column, label);
    double steps = label - literals + 1;
    return moved(maker, column->values.items[label % literals], label % 2 ? -steps : steps);
}

/* ---- Rows ---- */

static Datum join_key(const Maker *maker, const Column *column, const Draw *draw) {
    uint32_t number =
        maker->query_count * KEYS_PER_QUERY +
        random_below(maker->random, maker->use->pairing ? 2 * maker->row_count : FEW_LABELS);
    /* A join on several columns needs them to agree at once. */
    if (draw->matches)
        number = draw->reading.query * KEYS_PER_QUERY +
                 (chance(maker, 0.7) ? draw->key : random_below(maker->random, KEYS_PER_QUERY));
    return numbered_value(maker, column, number);
}

static Datum draw_value(const Maker *maker, const Column *column, const Draw *draw) {
    if (column->field->is_time) return datum_of(DATUM_TIME, draw->time_ms);
    if (!column->use->is_read) return NULL_DATUM;
    if (column->is_stated) return label_value(maker, column, label_of(maker, column, draw->series));
    bool names_group = column->label_count || column->use->is_joined;
    if (column->field->is_nullable && !maker->request->is_even &&
        ((draw->has_nulls && !names_group) || chance(maker, 0.04)))
        return datum_null(column->kind == DATUM_NUMBER);
    const Literal *literal = choose_literal(maker, column, draw->reading.query);
    if (literal && chance(maker, column->use->is_joined ? 0.2 : 0.6))
        return near_literal(maker, column, literal);
    if (column->use->is_joined) return join_key(maker, column, draw);
    return column->label_count ? label_value(maker, column, label_of(maker, column, draw->series))
                               : free_value(maker, column, draw);
}

/* A divisor is zero only if some query asks whether it is. */
static Datum within_facts(const Column *column, Datum value) {
    if (value.kind != DATUM_INTEGER && value.kind != DATUM_NUMBER) return value;
    const ColumnFacts *facts = &column->facts;
    double number = datum_as_number(value), size = fabs(number);
    bool avoids_zero = column->use->is_divisor;
    for (uint32_t i = 0; avoids_zero && i < column->values.count; i++)
        avoids_zero = datum_is_true(column->values.items[i]);
    if (!size && avoids_zero) size = 1;
    if (size) size = fmax(size, facts->least_magnitude);
    if (facts->greatest_magnitude) size = fmin(size, facts->greatest_magnitude);
    Sign sign = facts->has_sign ? facts->sign : SIGN_UNKNOWN;
    bool negative = sign == SIGN_UNKNOWN ? number < 0 : sign == SIGN_NON_POSITIVE;
    double bounded = sign == SIGN_ZERO || !size ? 0 : negative ? -size : size;
    if (bounded == number) return value;
    return value.kind == DATUM_NUMBER ? datum_number(bounded)
                                      : datum_rounded(DATUM_INTEGER, trunc(bounded));
}

static void draw_row(const Maker *maker, Draw *draw, Tuple *row) {
    draw->series = (uint64_t)(random_fraction(maker->random) * maker->series_count);
    uint32_t group = maker->odd_groups ? label_of(maker, maker->odd_groups, draw->series) : 0;
    draw->has_nulls = group % 8 == 3;
    draw->has_zeros = group % 8 == 5;
    for (uint32_t i = 0; i < maker->width; i++) {
        const Column *column = &maker->columns[i];
        Datum value = draw_value(maker, column, draw);
        row->cells[i] = within_facts(
            column, value.kind == DATUM_ERROR ? numbered_value(maker, column, 1) : value);
    }
}

/* A time that the query names, if the table has rows from then. */
static int64_t draw_time(const Maker *maker, uint32_t query) {
    int64_t time_ms = maker->times.items[random_below(maker->random, maker->times.count)];
    for (const Column *column = maker->columns; column < maker->columns + maker->width; column++) {
        const Literal *literal =
            column->field->is_time ? choose_literal(maker, column, query) : NULL;
        Datum named =
            literal && chance(maker, 0.4) ? near_literal(maker, column, literal) : NULL_DATUM;
        if (named.kind == DATUM_TIME) return named.integer;
    }
    return time_ms;
}

static Row make_row(const Maker *maker, Draw draw) {
    Tuple *row = store_draft(maker->store, maker->width, HASH_WORDS(maker->salt, draw.number).low);
    Evaluation evaluation = {maker->store, NULL, draw.time_ms};
    int attempts = chance(maker, 0.6) && !maker->request->is_even ? ATTEMPTS_TO_PASS : 1;
    do draw_row(maker, &draw, row);
    while (--attempts &&
           !datum_is_true(evaluate_tests(&evaluation, relation_of(draw.reading.scan)->tests, row)));

    Row made = {.time_ms = draw.time_ms, .key = store_keep(maker->store, row)};
    uint32_t lateness = (uint32_t)MIN(maker->request->lateness_ms, LONGEST_LATENESS_MS);
    if (lateness && chance(maker, 0.1))
        made.late_ms = chance(maker, 0.3) ? lateness : random_below(maker->random, lateness);
    return made;
}

static int compare_draws(const void *left, const void *right) {
    const Draw *a = left, *b = right;
    return a->time_ms != b->time_ms ? COMPARE(a->time_ms, b->time_ms)
                                    : COMPARE(a->number, b->number);
}

/* In time order, so that a scan reads their memory in order too. */
static void make_rows(const Maker *maker, uint32_t matching, DataSource *source) {
    uint32_t readings = maker->use->readings.count, first = random_below(maker->random, readings);
    Draw *draws = ALLOCATE(Draw, maker->row_count);
    for (uint32_t i = 0; i < maker->row_count; i++) {
        Reading reading = maker->use->readings.items[(first + i) % readings];
        draws[i] = (Draw){reading, i, random_below(maker->random, KEYS_PER_QUERY),
                          .matches = i < matching};
        draws[i].time_ms = draw_time(maker, reading.query);
    }
    qsort(draws, maker->row_count, sizeof *draws, compare_draws);
    for (uint32_t i = 0; i < maker->row_count; i++)
        VECTOR_PUSH(&source->rows, make_row(maker, draws[i]));
    free(draws);
}

/* ---- Tables ---- */

static void read_label_facts(const SourceFacts *source, uint32_t most_labels, Column *column) {
    for (uint32_t i = 0; i < source->label_set_count; i++) {
        const LabelFacts *set = &source->label_sets[i];
        for (uint32_t j = 0; j < set->label_count; j++) {
            if (strcmp(set->labels[j], column->field->name) != 0) continue;
            if (set->label_count > 1)
                column->most_series = fmin(column->most_series, set->distinct_values);
            if (column->use->is_counted) most_labels = MOST_SKETCHED_ROWS;
            column->label_count = (uint32_t)fmin(
                set->distinct_values,
                column->is_stated ? column->label_count : most_labels + column->values.count);
            column->is_stated = true;
        }
    }
}

static void list_values(Pool *pool, Column *column) {
    Map seen = {0};
    for (uint32_t i = 0; i < column->shared->literals.count; i++) {
        Datum value = datum_cast(pool, column->shared->literals.items[i].value, column->kind);
        uint32_t count = column->values.count;
        if (value.kind != DATUM_ERROR &&
            map_intern(&seen, (Hash){datum_hash(value), 0}, count) == count)
            VECTOR_PUSH(&column->values, value);
    }
    map_free(&seen);
}

static Column plan_column(Maker *maker, const Uses *uses, const SourceFacts *source,
                          const Field *field, uint32_t most_labels) {
    Column column = {field, &uses->fields[field->number], shared_use(uses, field),
                     .facts = facts_of_column(source, field->name), .most_series = INFINITY};
    bool is_numeric = column.facts.has_sign || (column.use->is_measured && !column.use->is_joined &&
                                                !column.use->is_counted);
    column.kind = used_kind(uses, field);
    if (!column.kind) column.kind = is_numeric ? DATUM_NUMBER : DATUM_TEXT;
    /* A schema would have known a timestamp. */
    if (!field->kind && column.kind == DATUM_TIME && maker->table->has_schema)
        column.kind = DATUM_DATE;
    list_values(&maker->store->values, &column);
    if (column.use->is_key && !column.use->is_counted)
        column.label_count = most_labels + column.values.count;
    read_label_facts(source, most_labels, &column);
    /* A stated count of series bounds the groups, so the keys must follow from the series. */
    column.is_stated |= column.label_count && source->series_count && !column.use->is_joined;

    /* No sum of sizes may pass a stated norm. */
    double norm = fmin(source->has_l1_norm ? source->l1_norm : INFINITY,
                       source->has_l2_norm ? source->l2_norm : INFINITY);
    double *greatest = &column.facts.greatest_magnitude;
    if (isfinite(norm) && column.use->is_measured)
        *greatest = fmin(*greatest ? *greatest : INFINITY, norm / maker->row_count);
    return column;
}

/* Such a round has empty windows, groups of one row, and fewer groups than a ranking asks for. */
static bool is_sparse(const DataRequest *request) {
    return request->round % 4 == 3 && !request->is_even;
}

/* There are later rounds if the query gave nothing, perhaps as it wants large groups. */
static bool is_dense(const DataRequest *request) { return request->round % 8 == 4; }

static uint32_t count_labels(const DataRequest *request, const SourceNeed *need, uint32_t rows) {
    if (is_sparse(request)) return SPARSE_LABELS;
    /* Sketches must compress a few large groups, and keep many small ones apart. */
    if (need->sketch_rows && (need->is_ranked || request->round % 2)) return rows / 4 + 1;
    return is_dense(request) ? DENSE_LABELS : FEW_LABELS;
}

static uint32_t count_rows(Maker *maker, const SourceNeed *need, const SourceFacts *source) {
    static const uint32_t usual[] = {
        [UNPAIRED] = PLAIN_ROWS, [PAIRED] = PAIRED_ROWS, [CORRELATED] = CORRELATED_ROWS};
    bool is_paired = maker->use->pairing;
    uint32_t most = usual[maker->use->pairing];
    if (need->sketch_rows && maker->use->pairing != CORRELATED)
        most = MIN(MAX(3.0 * need->sketch_rows, 4 * most),
                   is_paired ? MOST_SKETCHED_PAIRED_ROWS : MOST_SKETCHED_ROWS);
    if (is_dense(maker->request) && !is_paired) most = MAX(most, DENSE_ROWS);
    if (is_sparse(maker->request)) most = MIN(most, SPARSE_ROWS);
    /* Fewer times than rows, so that some tie. */
    maker->times =
        data_times(maker->request, need, need->sketch_rows ? most / 4 : ROWS_PER_SPAN, most / 2);
    if (!maker->times.count) VECTOR_PUSH(&maker->times, maker->request->latest_ms);
    double count = most;
    if (source->rows_held) count = fmin(count, source->rows_held);
    if (source->has_l1_norm) count = fmin(count, source->l1_norm);
    if (source->has_l2_norm) count = fmin(count, source->l2_norm);
    return (uint32_t)fmax(count, 1);
}

static void fill_table(Maker *maker, const Uses *uses, const SourceNeed *need, Dataset *data) {
    const SqlTable *table = maker->table;
    Replay *replay = maker->store->replay;
    SourceFacts source =
        facts_resolve(&replay->workload->facts, symbol_text(&replay->ir.symbols, table->name))
            .stated;
    uint32_t readings = maker->use->readings.count, plain = count_rows(maker, need, &source);
    uint32_t matching = maker->use->pairing ? MIN(MATCHING_ROWS * MIN(readings, maker->query_count),
                                                  MOST_MATCHING_ROWS)
                                            : 0;
    maker->row_count = plain + matching;
    maker->series_count = source.series_count ? source.series_count : 0x1p40;
    maker->salt = random_next(maker->random);
    maker->width = table->fields.count;
    maker->columns = ALLOCATE(Column, maker->width);

    for (uint32_t i = 0, labels = 0; i < maker->width; i++) {
        Column *column = &maker->columns[i];
        *column = plan_column(maker, uses, &source, table->fields.items[i],
                              count_labels(maker->request, need, plain));
        if (column->label_count && column->use->is_key && !maker->request->is_even &&
            !random_below(maker->random, ++labels))
            maker->odd_groups = column;
    }
    make_rows(maker, matching, dataset_source(data, table->name));
    for (uint32_t i = 0; i < maker->width; i++) VECTOR_FREE(&maker->columns[i].values);
    free(maker->columns);
    VECTOR_FREE(&maker->times);
}

void generate_tables(Replay *replay, const Program *queries, DataRequest *request, Dataset *data) {
    Store *store = replay->store;
    store_drop_rows(store);
    Uses uses = find_uses(store, queries, request);
    for (uint32_t i = 0; i < request->sources.count; i++) {
        const SourceNeed *need = &request->sources.items[i];
        const SqlTable *table = store_table(store, need->name);
        Maker maker = {store,
                       request,
                       &request->random,
                       table,
                       &uses.tables[table->number],
                       .query_count = queries->outputs.count};
        fill_table(&maker, &uses, need, data);
    }
    uses_free(&uses);
}

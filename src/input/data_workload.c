#include "input/data_workload.h"

/* Squares and ratios of magnitudes must stay finite. */
#define LARGEST_MAGNITUDE 1e150

/* The claim that `column_signs` names the default source's column `value`. */
#define NAMED_DEFAULT_SIGN "the default source's named sign"

typedef struct {
    WorkloadReader *whole;
    Workload *workload;
    Claims *claims;
    FactsUse use;
    Error *error;
    VECTOR(SourceFacts) sources; /* held back until the whole object has proved sound */

    /* The source being read, and what this file adds to its lists. */
    const char *name;
    Hash owner;
    VECTOR(ColumnFacts) columns;
    VECTOR(LabelFacts) label_sets;
    StringVector labels;
} FactsReader;

static Hash subject(const FactsReader *reader, const char *fact, const char *name) {
    return hash_combine(reader->owner, hash_combine(hash_string(fact), hash_string(name)));
}

static bool state_fact(FactsReader *reader, const Value *value, double content) {
    return !value || claims_state(reader->claims, subject(reader, value->key, ""), content, value,
                                  reader->error);
}

static bool read_number(FactsReader *reader, const Value *value, Range range, double *number) {
    return value_number(value, range, number, reader->error) && state_fact(reader, value, *number);
}

static bool read_type(FactsReader *reader, const Value *value, SourceFacts *source) {
    static const char *const names[] = {
        [SOURCE_COUNTER] = "counter",
        [SOURCE_GAUGE] = "gauge",
        [SOURCE_HISTOGRAM] = "histogram",
        [SOURCE_SUMMARY] = "summary",
        [SOURCE_NATIVE_HISTOGRAM] = "native_histogram",
    };
    size_t type = source->type;
    TRY(value_choice(value, NAMES_OF(names), &type, reader->error));
    source->type = (SourceType)type;
    return state_fact(reader, value, source->type);
}

static bool read_norms(FactsReader *reader, const Value *norms, SourceFacts *source) {
    TRY(value_check_object(norms, NO_NAMES, NAMES("l1", "l2"), reader->error));
    const Value *l1 = value_get(norms, "l1"), *l2 = value_get(norms, "l2");
    source->has_l1_norm |= l1 != NULL;
    source->has_l2_norm |= l2 != NULL;
    Range range = {.greatest = LARGEST_MAGNITUDE};
    return read_number(reader, l1, range, &source->l1_norm) &&
           read_number(reader, l2, range, &source->l2_norm);
}

/* `column` must last as long as the workload. */
static void mention(FactsReader *reader, MentionKind kind, const char *column, Position position) {
    VECTOR_PUSH(&reader->whole->mentions,
                (Mention){reader->name, column, position, kind, reader->use});
}

/* `column` has either a sign or magnitudes. */
static bool add_column(FactsReader *reader, const Value *value, ColumnFacts column) {
    Hash first = subject(reader, column.has_sign ? "sign" : "min_abs", column.name);
    bool is_new = !claims_find(reader->claims, first);
    TRY(claims_state(reader->claims, first, column.has_sign ? column.sign : column.least_magnitude,
                     value, reader->error));
    if (!column.has_sign)
        TRY(claims_state(reader->claims, subject(reader, "max_abs", column.name),
                         column.greatest_magnitude, value, reader->error));
    if (!is_new) return true;
    Arena *arena = &reader->workload->arena;
    column.name = arena_string(arena, column.name);
    VECTOR_PUSH(&reader->columns, column);
    mention(reader, MENTION_COLUMN, column.name, value_key_position(value));
    return true;
}

static bool add_old_sign(FactsReader *reader, const Value *value) {
    ColumnFacts column = {.name = VALUE_COLUMN, .has_sign = true, .sign = SIGN_NON_NEGATIVE};
    return add_column(reader, value, column);
}

static bool read_signs(FactsReader *reader, const Value *entry) {
    static const char *const names[] = {
        [SIGN_NON_NEGATIVE] = "non_negative",
        [SIGN_NON_POSITIVE] = "non_positive",
        [SIGN_UNKNOWN] = "unknown",
    };
    const Value *signs = value_get(entry, "column_signs");
    TRY(value_check_map(signs, reader->error));
    FOR_EACH_CHILD(member, signs) {
        if (member->kind == VALUE_NULL) continue;
        size_t sign;
        TRY(value_choice_of(member, "sign", NAMES_OF(names), &sign, reader->error));
        TRY(add_column(reader, member,
                       (ColumnFacts){.name = member->key, .has_sign = true, .sign = (Sign)sign}));
        if (!*reader->name && strcmp(member->key, VALUE_COLUMN) == 0)
            TRY(claims_state(reader->claims, hash_string(NAMED_DEFAULT_SIGN), 0, member,
                             reader->error));
    }
    /* The old spelling. False was its default, and so states nothing. */
    const Value *old = value_get(entry, "values_non_negative");
    bool stated = false;
    TRY(value_boolean(old, &stated, reader->error));
    if (stated && reader->use == FACTS_FOR_PROMQL) return add_old_sign(reader, old);
    if (stated) mention(reader, MENTION_OLD_SIGN, VALUE_COLUMN, value_key_position(old));
    return true;
}

static bool read_magnitudes(FactsReader *reader, const Value *magnitudes) {
    Error *error = reader->error;
    TRY(value_check_map(magnitudes, error));
    FOR_EACH_CHILD(member, magnitudes) {
        if (member->kind == VALUE_NULL) continue;
        TRY(value_check_object(member, NAMES("min_abs", "max_abs"), NO_NAMES, error));
        ColumnFacts column = {.name = member->key};
        Range range = {.least = 1 / LARGEST_MAGNITUDE, .greatest = LARGEST_MAGNITUDE};
        const Value *least = value_get(member, "min_abs");
        TRY(value_number(least, range, &column.least_magnitude, error));
        TRY(value_number(value_get(member, "max_abs"), range, &column.greatest_magnitude, error));
        if (column.least_magnitude > column.greatest_magnitude)
            return value_fail(least, error, "must not exceed \"max_abs\"");
        TRY(add_column(reader, member, column));
    }
    return true;
}

static Hash label_subject(const FactsReader *reader, const char *const *labels, uint32_t count) {
    Hash hash = subject(reader, "labels", labels[0]);
    for (uint32_t i = 1; i < count; i++) hash = hash_combine(hash, hash_string(labels[i]));
    return hash;
}

/* `labels` are sorted. */
static bool add_label_set(FactsReader *reader, const char *const *labels, uint32_t count,
                          const Value *distinct_values) {
    LabelFacts set = {.label_count = count};
    TRY(value_number(distinct_values, COUNT_RANGE, &set.distinct_values, reader->error));
    Hash about = label_subject(reader, labels, count);
    if (!claims_find(reader->claims, about)) {
        Arena *arena = &reader->workload->arena;
        set.labels = ARENA_NEW(arena, const char *, count);
        for (uint32_t i = 0; i < count; i++) {
            set.labels[i] = arena_string(arena, labels[i]);
            mention(reader, MENTION_LABEL, set.labels[i], value_key_position(distinct_values));
        }
        VECTOR_PUSH(&reader->label_sets, set);
    }
    return claims_state(reader->claims, about, set.distinct_values, distinct_values, reader->error);
}

static int compare_labels(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool read_label_set(FactsReader *reader, const Value *set) {
    Error *error = reader->error;
    TRY(value_check_object(set, NAMES("labels", "distinct_values"), NO_NAMES, error));
    const Value *list = value_get(set, "labels");
    TRY(value_check_kind(list, VALUE_LIST, error));
    if (list->count < 2) return value_fail(list, error, "must have at least two labels");
    StringVector *labels = &reader->labels;
    labels->count = 0;
    FOR_EACH_CHILD(item, list) {
        const char *label;
        TRY(value_name(item, &label, error));
        VECTOR_PUSH(labels, label);
    }
    VECTOR_SORT(labels, compare_labels);
    for (uint32_t i = 1; i < labels->count; i++)
        if (strcmp(labels->items[i - 1], labels->items[i]) == 0)
            return value_fail(list, error, "has \"%s\" twice", labels->items[i]);
    return add_label_set(reader, labels->items, labels->count, value_get(set, "distinct_values"));
}

static bool read_label_counts(FactsReader *reader, const Value *entry) {
    const Value *singles = value_get(entry, "distinct_values_per_label");
    TRY(value_check_map(singles, reader->error));
    FOR_EACH_CHILD(single, singles) {
        if (single->kind != VALUE_NULL) TRY(add_label_set(reader, &single->key, 1, single));
    }
    const Value *sets = value_get(entry, "distinct_values_per_label_set");
    TRY(value_check_kind(sets, VALUE_LIST, reader->error));
    FOR_EACH_CHILD(set, sets) { TRY(read_label_set(reader, set)); }
    return true;
}

static bool check_combinations(const FactsReader *reader, const LabelFacts *set) {
    double product = 1;
    for (uint32_t i = 0; i < set->label_count; i++) {
        const Claim *single =
            claims_find(reader->claims, label_subject(reader, set->labels + i, 1));
        if (!single) return true;
        product *= single->content;
    }
    if (set->distinct_values <= product) return true;
    Hash about = label_subject(reader, set->labels, set->label_count);
    return fail_at(reader->error, claims_find(reader->claims, about)->position,
                   "\"distinct_values\" must not exceed %.0f, the product of its labels' counts",
                   product);
}

static bool join_label_sets(FactsReader *reader, SourceFacts *source) {
    uint32_t old = source->label_set_count, added = reader->label_sets.count;
    if (!added) return true;
    LabelFacts *sets = ARENA_NEW(&reader->workload->arena, LabelFacts, old + added);
    for (uint32_t i = 0; i < old + added; i++) {
        sets[i] = i < old ? source->label_sets[i] : reader->label_sets.items[i - old];
        TRY(check_combinations(reader, &sets[i]));
    }
    source->label_sets = sets;
    source->label_set_count = old + added;
    return true;
}

static int compare_columns(const void *left, const void *right) {
    return strcmp(((const ColumnFacts *)left)->name, ((const ColumnFacts *)right)->name);
}

/* A column's sign and magnitudes are stated apart; sorting brings them together. */
static void join_columns(FactsReader *reader, SourceFacts *source) {
    if (!reader->columns.count) return;
    for (uint32_t i = 0; i < source->column_count; i++)
        VECTOR_PUSH(&reader->columns, source->columns[i]);
    VECTOR_SORT(&reader->columns, compare_columns);
    ColumnFacts *columns = ARENA_NEW(&reader->workload->arena, ColumnFacts, reader->columns.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < reader->columns.count; i++) {
        const ColumnFacts *part = &reader->columns.items[i];
        if (!count || compare_columns(&columns[count - 1], part) != 0)
            columns[count++].name = part->name;
        ColumnFacts *column = &columns[count - 1];
        column->has_sign |= part->has_sign;
        column->sign |= part->sign;
        column->least_magnitude += part->least_magnitude;
        column->greatest_magnitude += part->greatest_magnitude;
    }
    source->columns = columns;
    source->column_count = count;
}

static bool check_counter_sign(const FactsReader *reader, const SourceFacts *source) {
    if (source->type != SOURCE_COUNTER) return true;
    const Claim *sign = claims_find(reader->claims, subject(reader, "sign", VALUE_COLUMN));
    return !sign || sign->content != SIGN_NON_POSITIVE ||
           fail_at(reader->error, sign->position, "a counter cannot be \"non_positive\"");
}

static void begin_source(FactsReader *reader, const char *name) {
    reader->name = name;
    reader->owner = hash_string(name);
    reader->columns.count = reader->label_sets.count = 0;
}

/* Adds to `source`, which holds what earlier files stated. */
static bool read_source(FactsReader *reader, const Value *entry, SourceFacts *source) {
    Names keys = NAMES("series_count", "sample_interval", "metric_type", "column_signs",
                       "values_non_negative", "column_magnitudes", "distinct_values_per_label",
                       "distinct_values_per_label_set", "stream_norms",
                       "max_distinct_per_evaluation", "rows_held");
    TRY(value_check_object(entry, NO_NAMES, keys, reader->error));
    begin_source(reader, source->name);
    TRY(read_number(reader, value_get(entry, "series_count"), COUNT_RANGE, &source->series_count));
    TRY(read_number(reader, value_get(entry, "rows_held"), COUNT_RANGE, &source->rows_held));
    TRY(read_number(reader, value_get(entry, "max_distinct_per_evaluation"), COUNT_RANGE,
                    &source->max_distinct_per_evaluation));
    const Value *interval = value_get(entry, "sample_interval");
    TRY(value_duration(interval, 1, &source->sample_interval_ms, reader->error));
    TRY(state_fact(reader, interval, (double)source->sample_interval_ms));
    TRY(read_type(reader, value_get(entry, "metric_type"), source));
    TRY(read_norms(reader, value_get(entry, "stream_norms"), source));
    TRY(read_signs(reader, entry));
    TRY(read_magnitudes(reader, value_get(entry, "column_magnitudes")));
    TRY(read_label_counts(reader, entry));
    join_columns(reader, source);
    return join_label_sets(reader, source) && check_counter_sign(reader, source);
}

static bool read_sources(FactsReader *reader, const Value *sources) {
    TRY(value_check_map(sources, reader->error));
    FOR_EACH_CHILD(entry, sources) {
        if (entry->kind == VALUE_NULL) continue;
        Workload *workload = reader->workload;
        const SourceFacts *known = facts_find_entry(&workload->facts, entry->key);
        SourceFacts source =
            known ? *known : (SourceFacts){.name = arena_string(&workload->arena, entry->key)};
        if (!read_source(reader, entry, &source))
            return fail(reader->error, "%s (source \"%s\")", reader->error->message, source.name);
        VECTOR_PUSH(&reader->sources, source);
    }
    return true;
}

static bool read_arrival(FactsReader *reader, const Value *value, DataFacts *facts) {
    static const char *const names[] = {
        [ARRIVAL_UNKNOWN] = "unknown",
        [ARRIVAL_AT_REST] = "at_rest",
        [ARRIVAL_INGESTING] = "ingesting",
        [ARRIVAL_MIXED] = "mixed",
    };
    Error *error = reader->error;
    Variant arrival = {.index = facts->arrival};
    TRY(value_variant(value, NAMES_OF(names), ARRIVAL_INGESTING, &arrival, error));
    facts->arrival = (Arrival)arrival.index;
    TRY(claims_state(reader->claims, hash_string("arrival"), facts->arrival, value, error));

    const Value *flow = arrival.payload;
    TRY(value_check_object(flow, NAMES("rows_per_second"), NAMES("max_out_of_order_ms"), error));
    const Value *rate = value_get(flow, "rows_per_second");
    double rows_per_second = 0;
    TRY(value_number(rate, AMOUNT_RANGE, &rows_per_second, error));
    facts->rows_per_second += rows_per_second;
    if (facts->rows_per_second > LARGEST_COUNT)
        return value_fail(rate, error, "takes the sum over all files past %g", LARGEST_COUNT);

    const Value *disorder = value_get(flow, "max_out_of_order_ms");
    int64_t disorder_ms = 0;
    TRY(value_duration(disorder, 0, &disorder_ms, error));
    facts->has_out_of_order_bound |= disorder != NULL;
    facts->max_out_of_order_ms = MAX(facts->max_out_of_order_ms, disorder_ms);
    return true;
}

static bool read_facts(FactsReader *reader, const Value *data, DataFacts *facts) {
    Names keys = NAMES("arrival", "sources", "default_source");
    TRY(value_check_object(data, NO_NAMES, keys, reader->error));
    TRY(read_arrival(reader, value_get(data, "arrival"), facts));
    const Value *default_source = value_get(data, "default_source");
    if (default_source) {
        facts->has_default_source = true;
        facts->default_source.name = ""; /* no entry can have this name */
        TRY(read_source(reader, default_source, &facts->default_source));
    }
    return read_sources(reader, value_get(data, "sources"));
}

static void store_source(DataFacts *facts, SourceFacts source) {
    const SourceFacts *known = facts_find_entry(facts, source.name);
    if (known)
        facts->sources.items[known - facts->sources.items] = source;
    else
        facts_add_entry(facts, source);
}

static FactsReader facts_reader(WorkloadReader *whole, FactsUse use, Error *error) {
    return (FactsReader){.whole = whole,
                         .workload = whole->workload,
                         .claims = &whole->claims,
                         .use = use,
                         .error = error};
}

bool data_workload_read(WorkloadReader *whole, const Value *data, FactsUse use, Error *error) {
    FactsReader reader = facts_reader(whole, use, error);
    Workload *workload = whole->workload;
    DataFacts facts = workload->facts;
    bool sound = read_facts(&reader, data, &facts);
    if (sound) {
        for (uint32_t i = 0; i < reader.sources.count; i++)
            store_source(&facts, reader.sources.items[i]);
        workload->facts = facts;
    }
    VECTOR_FREE(&reader.sources);
    VECTOR_FREE(&reader.columns);
    VECTOR_FREE(&reader.label_sets);
    VECTOR_FREE(&reader.labels);
    return sound;
}

bool data_workload_add_old_sign(WorkloadReader *whole, const Mention *mention, Error *error) {
    FactsReader reader = facts_reader(whole, FACTS_FOR_PROMQL, error);
    DataFacts *facts = &whole->workload->facts;
    const SourceFacts *entry = facts_find_entry(facts, mention->source);
    SourceFacts *source =
        entry ? &facts->sources.items[entry - facts->sources.items] : &facts->default_source;
    begin_source(&reader, source->name);
    bool sound = add_old_sign(
        &reader, &(Value){.position = mention->position, .key = "values_non_negative"});
    join_columns(&reader, source);
    VECTOR_FREE(&reader.columns);
    return sound;
}

bool data_workload_default_has_old_sign(const WorkloadReader *whole) {
    return facts_of_column(&whole->workload->facts.default_source, VALUE_COLUMN).has_sign &&
           !claims_find(&whole->claims, hash_string(NAMED_DEFAULT_SIGN));
}

void data_workload_withhold_old_sign(WorkloadReader *whole, const char *table) {
    Workload *workload = whole->workload;
    if (!data_workload_default_has_old_sign(whole) || facts_find_entry(&workload->facts, table))
        return;
    SourceFacts source = workload->facts.default_source;
    ColumnFacts *columns = ARENA_NEW(&workload->arena, ColumnFacts, source.column_count);
    for (uint32_t i = 0; i < source.column_count; i++) {
        columns[i] = source.columns[i];
        columns[i].has_sign &= strcmp(columns[i].name, VALUE_COLUMN) != 0;
    }
    source.name = arena_string(&workload->arena, table);
    source.columns = columns;
    facts_add_entry(&workload->facts, source);
}

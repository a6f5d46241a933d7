#include "input/facts/conclusions.h"

#include <math.h>

enum { DEFAULT_SCRAPE_INTERVAL_MS = 15000 };

/* The series of a family that only count up. A _sum falls with a negative observation. */
static const struct {
    const char *suffix;
    unsigned families;
} COUNTERS[] = {
    {"_total", DECLARED_COUNTER}, /* OpenMetrics leaves it out of the family's name */
    {"_bucket", DECLARED_HISTOGRAM},
    {"_count", DECLARED_HISTOGRAM | DECLARED_SUMMARY},
};

static bool is_only(unsigned declared, unsigned types) { return declared && !(declared & ~types); }

static void declare_counters_of_families(Scraped *scraped) {
    Text name = {0};
    for (uint32_t i = 0, count = scraped->metrics.count; i < count; i++) {
        ScrapedMetric family = scraped->metrics.items[i];
        for (size_t j = 0; j < COUNT_OF(COUNTERS); j++) {
            if (!is_only(family.declared, COUNTERS[j].families)) continue;
            const char *suffix = strrchr(family.name, '_');
            bool is_whole_name = suffix && strcmp(suffix, "_total") == 0;
            if (family.declared == DECLARED_COUNTER && (is_whole_name || family.exposed_series > 0))
                continue;
            text_clear(&name);
            text_format(&name, "%s%s", family.name, COUNTERS[j].suffix);
            scraped_metric(scraped, name.bytes, name.length)->declared |= DECLARED_COUNTER;
        }
    }
    text_free(&name);
}

static SourceType type_of(const ScrapedMetric *metric) {
    if (metric->declared == DECLARED_COUNTER && !metric->has_negative_sample) return SOURCE_COUNTER;
    if (metric->declared == DECLARED_GAUGE) return SOURCE_GAUGE;
    /* A classic histogram has no series under its own name. */
    bool is_stored = metric->head_series > 0 || metric->listed_series > 0;
    return metric->declared == DECLARED_HISTOGRAM && is_stored ? SOURCE_NATIVE_HISTOGRAM
                                                               : SOURCE_UNTYPED;
}

static double series_of(const ScrapedMetric *metric) {
    return fmax(fmax(metric->head_series, metric->listed_series), metric->exposed_series);
}

/* A count is no bound once another file has shown more series. */
static bool is_listed_whole(const ScrapedMetric *metric) {
    return metric->is_listed_whole && metric->listed_series == series_of(metric);
}

static void add_label_counts(const Scraped *scraped, const ScrapedMetric *metric,
                             SourceFacts *source, Arena *arena) {
    LabelFacts *sets = ARENA_NEW(arena, LabelFacts, source->label_set_count + metric->label_count);
    uint32_t count = 0;
    Map stated = {0};
    for (; count < source->label_set_count; count++) {
        sets[count] = source->label_sets[count];
        if (sets[count].label_count == 1)
            map_intern(&stated, hash_string(sets[count].labels[0]), 0);
    }
    for (uint32_t i = metric->first_label; i != NO_INDEX; i = scraped->labels.items[i].next) {
        const ScrapedLabel *label = &scraped->labels.items[i];
        if (map_find(&stated, hash_string(label->name)) != NO_INDEX) continue;
        const char **name = ARENA_NEW(arena, const char *, 1);
        *name = arena_string(arena, label->name);
        /* The series without the label form one more group. */
        sets[count++] =
            (LabelFacts){name, 1, label->values + (label->series < metric->listed_series)};
    }
    map_free(&stated);
    source->label_sets = sets;
    source->label_set_count = count;
}

/* An entry hides the default source, so a new one starts with what that gave the metric. */
static SourceFacts *entry_for(Workload *workload, const char *name) {
    DataFacts *facts = &workload->facts;
    if (!facts_find_entry(facts, name)) {
        ResolvedSource resolved = facts_resolve(facts, name);
        resolved.stated.name = arena_string(&workload->arena, name);
        ColumnFacts value = facts_of_column(&resolved.stated, VALUE_COLUMN);
        /* Its family overruled the default sign. */
        if (value.has_sign && value.sign != resolved.value_sign) resolved.stated.column_count = 0;
        facts_add_entry(facts, resolved.stated);
    }
    return &facts->sources.items[facts_find_entry(facts, name) - facts->sources.items];
}

static void add_metric(Workload *workload, const Scraped *scraped, const ScrapedMetric *metric) {
    SourceType type = type_of(metric);
    double series = series_of(metric);
    if (!type && series == 0) return;
    bool was_stated = facts_find_entry(&workload->facts, metric->name) != NULL;
    SourceFacts *source = entry_for(workload, metric->name);
    if (type && (!was_stated || !source->type)) source->type = type;
    bool is_bound = series > 0 && (is_listed_whole(metric) || metric->head_series == series);
    /* A default is a guess at any metric, so it gives way to a full count of this one. */
    if (source->series_count == 0 || (is_bound && !was_stated)) {
        source->series_count = series;
        source->series_count_is_partial = !is_bound;
    }
    if (!is_listed_whole(metric)) return;
    if (!was_stated) source->label_set_count = 0;
    add_label_counts(scraped, metric, source, &workload->arena);
}

static int64_t scrape_interval_ms(WorkloadReader *reader) {
    int64_t stated = reader->workload->facts.default_source.sample_interval_ms;
    if (stated) return stated;
    if (reader->options->interval_ms) return reader->options->interval_ms;
    Error warning;
    fail(&warning,
         "the facts do not say how often series are scraped, so every %d s is assumed; "
         "--interval or a default_source's sample_interval sets it",
         DEFAULT_SCRAPE_INTERVAL_MS / 1000);
    reader_warn(reader, &warning);
    return DEFAULT_SCRAPE_INTERVAL_MS;
}

/* Every source gets an interval, since one without would be charged the whole server's rate. */
static void add_arrival(WorkloadReader *reader, const Scraped *scraped) {
    DataFacts *facts = &reader->workload->facts;
    int64_t interval_ms = scrape_interval_ms(reader);
    double counted_series = 0, rows_per_ms = 0;
    for (uint32_t i = 0; i < facts->sources.count; i++) {
        SourceFacts *source = &facts->sources.items[i];
        source->interval_is_of_scrapes = !source->sample_interval_ms;
        int64_t stated = facts_resolve(facts, source->name).stated.sample_interval_ms;
        source->sample_interval_ms = stated ? stated : interval_ms;
        counted_series += source->series_count;
        rows_per_ms += source->series_count / (double)source->sample_interval_ms;
    }
    rows_per_ms += fmax(0, scraped->head_series - counted_series) / (double)interval_ms;
    facts->arrival = ARRIVAL_INGESTING;
    facts->rows_per_second = 1000 * rows_per_ms;
    facts->has_default_source = true;
    facts->default_source.name = "";
    facts->default_source.sample_interval_ms = interval_ms;
}

void conclusions_add(WorkloadReader *reader, Scraped *scraped) {
    declare_counters_of_families(scraped);
    for (uint32_t i = 0; i < scraped->metrics.count; i++)
        add_metric(reader->workload, scraped, &scraped->metrics.items[i]);
    if (reader->workload->facts.arrival == ARRIVAL_UNKNOWN) add_arrival(reader, scraped);
}

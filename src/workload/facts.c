#include "workload/facts.h"

const SourceFacts *facts_find_entry(const DataFacts *facts, const char *name) {
    uint32_t index = map_find(&facts->source_by_name, hash_string(name));
    return index == NO_INDEX ? NULL : &facts->sources.items[index];
}

double facts_all_series(const DataFacts *facts) {
    double total = 0;
    for (uint32_t i = 0; i < facts->sources.count; i++) {
        if (facts->sources.items[i].series_count == 0) return 0;
        total += facts->sources.items[i].series_count;
    }
    return total;
}

void facts_add_entry(DataFacts *facts, SourceFacts source) {
    uint32_t next = facts->sources.count;
    CHECK(map_intern(&facts->source_by_name, hash_string(source.name), next) == next);
    VECTOR_PUSH(&facts->sources, source);
}

static const SourceFacts *find_family(const DataFacts *facts, const char *name) {
    const char *suffix = strrchr(name, '_');
    if (!suffix) return NULL;
    bool bucket = strcmp(suffix, "_bucket") == 0;
    if (!bucket && strcmp(suffix, "_sum") != 0 && strcmp(suffix, "_count") != 0) return NULL;
    uint32_t index = map_find(&facts->source_by_name, hash_bytes(name, (size_t)(suffix - name)));
    if (index == NO_INDEX) return NULL;
    CHECK(facts->sources.items);
    const SourceFacts *family = &facts->sources.items[index];
    bool has_it = family->type == SOURCE_HISTOGRAM || (family->type == SOURCE_SUMMARY && !bucket);
    return has_it ? family : NULL;
}

ColumnFacts facts_of_column(const SourceFacts *source, const char *name) {
    for (uint32_t i = 0; i < source->column_count; i++)
        if (strcmp(source->columns[i].name, name) == 0) return source->columns[i];
    return (ColumnFacts){0};
}

ResolvedSource facts_resolve(const DataFacts *facts, const char *name) {
    const SourceFacts *own = facts_find_entry(facts, name);
    ResolvedSource source = {.has_own_entry = own != NULL};
    if (own || facts->has_default_source) source.stated = own ? *own : facts->default_source;
    ColumnFacts value = facts_of_column(&source.stated, VALUE_COLUMN);

    const SourceFacts *family = find_family(facts, name);
    if (family) {
        if (!own || own->type == SOURCE_UNTYPED) source.stated.type = SOURCE_COUNTER;
        if (family->sample_interval_ms && (!own || !own->sample_interval_ms))
            source.stated.sample_interval_ms = family->sample_interval_ms;
        if (!own || !value.has_sign) {
            /* The family's sign is that of its observations, which only their sum follows. */
            ColumnFacts observed = facts_of_column(family, VALUE_COLUMN);
            value.has_sign = observed.has_sign && strcmp(strrchr(name, '_'), "_sum") == 0;
            value.sign = observed.sign;
        }
    }
    source.value_sign = value.has_sign                         ? value.sign
                        : source.stated.type == SOURCE_COUNTER ? SIGN_NON_NEGATIVE
                                                               : SIGN_UNKNOWN;
    return source;
}

void facts_free(DataFacts *facts) {
    VECTOR_FREE(&facts->sources);
    map_free(&facts->source_by_name);
    map_free(&facts->late_metrics);
}

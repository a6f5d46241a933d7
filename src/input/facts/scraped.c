#include "input/facts/scraped.h"

#include <strings.h>

ScrapedMetric *scraped_metric(Scraped *scraped, const char *name, size_t length) {
    uint32_t index =
        map_intern(&scraped->metric_by_name, hash_bytes(name, length), scraped->metrics.count);
    if (index == scraped->metrics.count)
        VECTOR_PUSH(&scraped->metrics,
                    (ScrapedMetric){.name = arena_copy(&scraped->arena, name, length),
                                    .first_label = NO_INDEX});
    return &scraped->metrics.items[index];
}

void scraped_declare(Scraped *scraped, const char *family, size_t length, const char *type) {
    scraped_metric(scraped, family, length)->declared |=
        strcasecmp(type, "counter") == 0     ? DECLARED_COUNTER
        : strcasecmp(type, "gauge") == 0     ? DECLARED_GAUGE
        : strcasecmp(type, "histogram") == 0 ? DECLARED_HISTOGRAM
        : strcasecmp(type, "summary") == 0   ? DECLARED_SUMMARY
                                             : DECLARED_OTHER;
}

bool scraped_is_new(Scraped *scraped, Hash hash) {
    uint32_t next = scraped->seen.count;
    return map_intern(&scraped->seen, hash, next) == next;
}

void scraped_add_label(Scraped *scraped, ScrapedMetric *metric, const char *name,
                       const char *value) {
    Hash key = hash_combine(hash_string(metric->name), hash_string(name));
    uint32_t index = map_intern(&scraped->label_by_name, key, scraped->labels.count);
    if (index == scraped->labels.count) {
        VECTOR_PUSH(&scraped->labels, (ScrapedLabel){.name = arena_string(&scraped->arena, name),
                                                     .next = metric->first_label});
        metric->first_label = index;
        metric->label_count++;
    }
    ScrapedLabel *label = &scraped->labels.items[index];
    label->series++;
    label->values += scraped_is_new(scraped, hash_combine(key, hash_string(value)));
}

void scraped_free(Scraped *scraped) {
    arena_free(&scraped->arena);
    VECTOR_FREE(&scraped->metrics);
    VECTOR_FREE(&scraped->labels);
    map_free(&scraped->metric_by_name);
    map_free(&scraped->label_by_name);
    map_free(&scraped->seen);
}

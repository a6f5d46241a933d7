/* What Prometheus and its targets have shown of each metric. */
#pragma once

#include "base/arena.h"
#include "workload/facts.h"

typedef struct {
    const char *name;
    double values, series; /* that have it */
    uint32_t next;         /* of the same metric, or NO_INDEX */
} ScrapedLabel;

/* Bits, since targets may disagree. */
typedef enum {
    DECLARED_COUNTER = 1 << 0,
    DECLARED_GAUGE = 1 << 1,
    DECLARED_HISTOGRAM = 1 << 2,
    DECLARED_SUMMARY = 1 << 3,
    DECLARED_OTHER = 1 << 4,
} Declared;

typedef struct {
    const char *name;
    double head_series;    /* in the TSDB status */
    double listed_series;  /* in series lists */
    double exposed_series; /* by single targets */
    bool is_listed_whole;  /* by a list that was not cut short */
    bool has_negative_sample;
    unsigned declared;
    uint32_t first_label, label_count;
} ScrapedMetric;

/* Zeroed, it is empty. */
typedef struct Scraped {
    Arena arena;
    VECTOR(ScrapedMetric) metrics;
    VECTOR(ScrapedLabel) labels;
    Map metric_by_name, label_by_name;
    Map seen; /* listed series, and the values of their labels */
    double head_series;
} Scraped;

/* Adds the metric if it is new. Valid until the next one is added. */
ScrapedMetric *scraped_metric(Scraped *scraped, const char *name, size_t length);

/* Notes a type, as exposition text and metadata spell it. */
void scraped_declare(Scraped *scraped, const char *family, size_t length, const char *type);

/* Notes one label of a series that was not seen before. */
void scraped_add_label(Scraped *scraped, ScrapedMetric *metric, const char *name,
                       const char *value);

/* Whether this is the first call with the hash. */
bool scraped_is_new(Scraped *scraped, Hash hash);

void scraped_free(Scraped *scraped);

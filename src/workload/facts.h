/* What the user states about the data. Every count is 0 where it is not stated. */
#pragma once

#include "base/map.h"
#include "base/vector.h"

/* Bits for what a value may be. NaN is outside every guarantee and is not tracked. */
typedef enum {
    SIGN_ZERO = 0,
    SIGN_NON_NEGATIVE = 1,
    SIGN_NON_POSITIVE = 2,
    SIGN_UNKNOWN = SIGN_NON_NEGATIVE | SIGN_NON_POSITIVE,
} Sign;

typedef enum {
    SOURCE_UNTYPED,
    SOURCE_COUNTER,
    SOURCE_GAUGE,
    SOURCE_HISTOGRAM,
    SOURCE_SUMMARY,
    SOURCE_NATIVE_HISTOGRAM,
} SourceType;

/* What stands in for a missing fact, where only cost depends on it. */
#define ASSUMED_SERIES 1000.0
#define ASSUMED_SAMPLE_INTERVAL_MS 15000

/* The one column of a PromQL source. */
#define VALUE_COLUMN "value"

/* The label that holds a series' metric name. */
#define METRIC_NAME_LABEL "__name__"

typedef struct {
    const char *name;
    bool has_sign;
    Sign sign;
    double least_magnitude, greatest_magnitude;
} ColumnFacts;

/* The distinct values of one label, or the distinct combinations of several. */
typedef struct {
    const char **labels;
    uint32_t label_count;
    double distinct_values;
} LabelFacts;

/* The arrays live in the workload's arena. */
typedef struct {
    const char *name;
    SourceType type;
    double series_count;
    bool series_count_is_partial; /* of some targets only: good for costs, but no bound */
    int64_t sample_interval_ms;
    bool interval_is_of_scrapes; /* the server's, which does not hold for a recorded series */
    double rows_held;
    double max_distinct_per_evaluation;
    bool has_l1_norm, has_l2_norm;
    double l1_norm, l2_norm;
    const ColumnFacts *columns;
    const LabelFacts *label_sets;
    uint32_t column_count, label_set_count;
} SourceFacts;

typedef enum { ARRIVAL_UNKNOWN, ARRIVAL_AT_REST, ARRIVAL_INGESTING, ARRIVAL_MIXED } Arrival;

typedef struct {
    Arrival arrival;
    double rows_per_second; /* over all sources; only while ingesting or mixed */
    bool rate_is_unknown;   /* nothing states the arrival, but Prometheus's files imply it */
    bool has_out_of_order_bound;
    int64_t max_out_of_order_ms;
    VECTOR(SourceFacts) sources;
    Map source_by_name;
    bool has_default_source;
    SourceFacts default_source; /* for sources without an entry */
    /* By name, the metrics that rules write after a reader's time has come. "" stands for any. */
    Map late_metrics;
} DataFacts;

static inline bool facts_are_ingesting(const DataFacts *facts) {
    return facts->arrival == ARRIVAL_INGESTING || facts->arrival == ARRIVAL_MIXED;
}

/* The entry with this name, or NULL. */
const SourceFacts *facts_find_entry(const DataFacts *facts, const char *name);

/* The name must be new. */
void facts_add_entry(DataFacts *facts, SourceFacts source);

/* The series of all entries; 0 if some entry has no count, and arrivals cannot be shared out. */
double facts_all_series(const DataFacts *facts);

/* All that is stated about a source: its own entry or the default one, and for the _bucket, _sum
 * and _count series of a histogram or summary, the family's type, signs and interval. */
typedef struct {
    SourceFacts stated;
    bool has_own_entry;
    Sign value_sign;
} ResolvedSource;

ResolvedSource facts_resolve(const DataFacts *facts, const char *name);

/* Zeroed if nothing is stated about the column. */
ColumnFacts facts_of_column(const SourceFacts *source, const char *name);

void facts_free(DataFacts *facts);

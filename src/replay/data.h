/* The rows that programs run on, and the times at which generated rows should lie. */
#pragma once

#include "base/random.h"
#include "base/symbols.h"
#include "replay/program.h"

/* A metric or a table. */
typedef struct {
    Symbol name;
    VECTOR(Row) rows;
} DataSource;

/* Zeroed, it is empty. */
typedef struct {
    VECTOR(DataSource) sources;
    Map source_by_name;
} Dataset;

/* Adds the source if it is new. The pointer lasts until the next one is added. */
DataSource *dataset_source(Dataset *data, Symbol name);

/* Puts each source's rows in time order, as a machine needs them. */
void dataset_sort(Dataset *data);
void dataset_free(Dataset *data);

/* What is read of one source. */
typedef struct {
    Symbol name;        /* empty for a PromQL selector that fixes no metric name */
    VECTOR(Span) spans; /* one for each scan of each evaluation that will be made */
    /* The rows that a state should take in for the plan's sketches to compress and collide; 0 if
     * no sketch reads the source. */
    uint32_t sketch_rows;
    bool is_ranked;      /* by a sketch, whose items must outnumber its heap and its columns */
    int64_t interval_ms; /* between a series' samples, by the facts; 0 if they do not say */
} SourceNeed;

/* All that a generator is told. A verification has several rounds, each with its own data. */
typedef struct {
    VECTOR(SourceNeed) sources;
    /* The plan's steps for these queries. Rows that their tests reject, or tell apart, show whether
     * the plan reads what the queries do. */
    Program planned;
    uint32_t round; /* from 0 */
    Random random;
    int64_t latest_ms;   /* of any request */
    int64_t lateness_ms; /* rows may arrive up to this late */
    bool is_even;        /* work is being measured: space rows evenly, and leave out the extremes */
} DataRequest;

/* Ascending times without repeats: about `per_span` in each span, however their lengths differ,
 * and those on both sides of their ends. It thins them out to stay near `most` in all. A span
 * without a start counts as a day. */
IntegerVector data_times(DataRequest *request, const SourceNeed *need, uint32_t per_span,
                         uint32_t most);

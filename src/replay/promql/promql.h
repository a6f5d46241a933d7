/* PromQL's operators, with the meaning that they have in Prometheus 3. */
#pragma once

#include "replay/engine.h"
#include "replay/promql/labels.h"

/* A scalar is one row with the empty key. So is a string, whose value is its symbol's number. */
typedef enum { RESULT_SCALAR, RESULT_VECTOR, RESULT_SAMPLES } ResultKind;

typedef struct {
    ResultKind kind;
    uint32_t owners[2]; /* for remembered(): of its groups, and of whatever else it makes of keys */
} Prepared;

static inline const Prepared *prepared_of(const Step *step) { return step->prepared; }

/* selectors.c */
Operator run_label_tests, run_latest, run_subquery;

/* values.c */
Operator run_comparison, run_project;

/* The step's `predicate`. `inputs` may be NULL if that reads no scalar. */
bool passes_comparison(const Ir *ir, const Step *step, const Rows *const *inputs, const Row *row);

/* The value of a literal, or of a scalar input. */
double scalar_of(const Ir *ir, TermId term, const Rows *const *inputs);

/* Fails, as Prometheus does, if two rows have the same labels. */
bool require_distinct_labels(Machine *machine, const Rows *rows);

/* aggregates.c */
Operator run_aggregate, run_fused_aggregate;

/* The key of the row's group under the step's own grouping. */
uint32_t group_of(Store *store, const Step *step, uint32_t key);

/* Rows put in the order of their groups, and otherwise left in order. Stale markers are left out.
 */
typedef struct {
    Row *rows;
    uint32_t *keys, *starts; /* of each group; `starts` has the end of the last too */
    uint32_t count;
} Groups;

typedef uint32_t GroupOf(Store *store, const Step *step, uint32_t key);
Groups groups_of(Store *store, const Step *step, const Rows *rows, GroupOf *group);
void groups_free(Groups *groups);

/* The labels that a function over time leaves to a series. */
uint32_t key_after_series_function(Store *store, Function function, uint32_t key);

/* Greatest first, or least first; then NaN. Ties go by key, so that every plan breaks them alike.
 */
int compare_greater_rows(const void *left, const void *right);
int compare_lesser_rows(const void *left, const void *right);

/* reductions.c */
typedef struct {
    const Row *rows; /* at least one; of a series, in time order */
    uint32_t count;
    double parameter;
    Span range;
    int64_t time_ms;
} Reduced;

/* False if the function has no result for these rows. */
bool reduce_rows(Machine *machine, Function function, Reduced input, double *result);

/* joins.c, calls.c and histograms.c */
Operator run_join, run_call, run_histogram;

/* expression.c, generate.c and samples.c: see Engine */
bool promql_read_operation(Replay *replay, const char *expression, const Value *keys, Step *step,
                           Error *error);
void promql_generate(Replay *replay, const Program *queries, DataRequest *request, Dataset *data);
bool promql_read_samples(Replay *replay, const char *path, Dataset *data, Error *error);

/* histogram_quantile and histogram_fraction, over series that are buckets. */
#include "replay/promql/promql.h"

#include <math.h>

typedef struct {
    double bound, count; /* of the observations up to the bound */
} Bucket;

typedef VECTOR(Bucket) Buckets;

static int compare_buckets(const void *left, const void *right) {
    return COMPARE(((const Bucket *)left)->bound, ((const Bucket *)right)->bound);
}

/* In order, with those of one bound added up. Rows whose `le` is no number are left out. */
static void read_buckets(Store *store, const Row *rows, uint32_t count, Buckets *buckets) {
    buckets->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *text =
            symbol_text(&store->ir->symbols, label_value(store, rows[i].key, store->le));
        char *end;
        double bound = strtod(text, &end);
        if (end != text && !*end && !isnan(bound))
            VECTOR_PUSH(buckets, (Bucket){bound, rows[i].value});
    }
    VECTOR_SORT(buckets, compare_buckets);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < buckets->count; i++) {
        if (kept && buckets->items[kept - 1].bound == buckets->items[i].bound)
            buckets->items[kept - 1].count += buckets->items[i].count;
        else
            buckets->items[kept++] = buckets->items[i];
    }
    buckets->count = kept;
}

static double quantile_of(double q, Bucket *buckets, uint32_t count) {
    if (!(q >= 0 && q <= 1)) return q * INFINITY;
    if (count < 2 || buckets[count - 1].bound != INFINITY) return NAN;
    /* A count that falls, or rises by no more than rounding, is taken to stay the same. */
    for (Bucket *bucket = buckets + 1; bucket < buckets + count; bucket++) {
        double before = bucket[-1].count;
        if (bucket->count - before < 1e-12 * (fabs(bucket->count) + fabs(before)))
            bucket->count = before;
    }
    if (buckets[count - 1].count == 0) return NAN;
    double rank = q * buckets[count - 1].count;
    uint32_t found = 0;
    for (uint32_t end = count - 1; found < end;) {
        uint32_t middle = (found + end) / 2;
        if (buckets[middle].count >= rank)
            end = middle;
        else
            found = middle + 1;
    }
    if (found == count - 1) return buckets[count - 2].bound;
    if (!found && buckets[0].bound <= 0) return buckets[0].bound;
    Bucket below = found ? buckets[found - 1] : (Bucket){0}, own = buckets[found];
    return below.bound +
           (own.bound - below.bound) * ((rank - below.count) / (own.count - below.count));
}

/* How many observations are at most `value`, if those of a bucket are evenly spread. */
static double rank_of(double value, const Bucket *buckets, uint32_t count) {
    Bucket below = {buckets[0].bound <= 0 ? -INFINITY : 0, 0};
    for (uint32_t i = 0; i < count && below.bound < value; below = buckets[i++]) {
        Bucket own = buckets[i];
        if (own.bound <= value) continue;
        if (below.bound == -INFINITY) return own.count;
        return below.count +
               (own.count - below.count) * (value - below.bound) / (own.bound - below.bound);
    }
    return below.count;
}

static double fraction_of(double lower, double upper, const Bucket *buckets, uint32_t count) {
    double total = buckets[count - 1].count;
    if (buckets[count - 1].bound != INFINITY || total == 0 || isnan(lower) || isnan(upper))
        return NAN;
    if (lower >= upper) return 0;
    double to = rank_of(upper, buckets, count), from = rank_of(lower, buckets, count);
    return ((to > total ? total : to) - (from > total ? total : from)) / total;
}

static uint32_t histogram_of(Store *store, const Step *step, uint32_t key) {
    Remembered *histogram = remembered(store, prepared_of(step)->owners[0], key);
    if (histogram->result == NO_INDEX)
        histogram->result = key_with(store, key, store->le, (Symbol){0});
    return histogram->result;
}

bool run_histogram(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                   Rows *out) {
    (void)moment;
    Store *store = store_of(machine);
    bool is_quantile = step->operation.function == FUNCTION_HISTOGRAM_QUANTILE;
    double arguments[2] = {0};
    for (uint32_t i = 0; i < (is_quantile ? 1U : 2U); i++)
        arguments[i] =
            scalar_of(store->ir, term_child(store->ir, step->operation.arguments, i), inputs);
    Groups groups = groups_of(store, step, inputs[0], histogram_of);
    Buckets buckets = {0};
    for (uint32_t i = 0; i < groups.count; i++) {
        read_buckets(store, groups.rows + groups.starts[i], groups.starts[i + 1] - groups.starts[i],
                     &buckets);
        if (!buckets.count) continue;
        double value = is_quantile
                           ? quantile_of(arguments[0], buckets.items, buckets.count)
                           : fraction_of(arguments[0], arguments[1], buckets.items, buckets.count);
        VECTOR_PUSH(out, (Row){.value = value, .key = key_without_name(store, groups.keys[i])});
    }
    VECTOR_FREE(&buckets);
    groups_free(&groups);
    return require_distinct_labels(machine, out);
}

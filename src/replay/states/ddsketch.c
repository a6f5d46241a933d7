/* DDSketch. Bucket i counts the magnitudes in (g^(i-1), g^i], where g = (1 + alpha) / (1 - alpha).
 * No bucket is ever folded into another, so the bound holds at every quantile. */
#include "replay/states/kind.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The buckets of one sign, from the least magnitude seen to the greatest. */
typedef struct {
    uint64_t *counts;
    int32_t first, end;
    uint64_t finite, infinite;
} Side;

typedef struct {
    State state;
    Side negative, positive;
    uint64_t zeros, nan_count;
    double log_growth;
} DdSketch;

static void cover(Side *side, int32_t first, int32_t end) {
    if (side->counts) {
        if (first >= side->first && end <= side->end) return;
        /* Some spare, or values that keep rising would copy the buckets each time. */
        int32_t spare = (side->end - side->first) / 8;
        first = first < side->first ? first - spare : side->first;
        end = end > side->end ? end + spare : side->end;
    }
    uint64_t *counts = ALLOCATE(uint64_t, (size_t)(end - first));
    if (side->counts)
        memcpy(counts + (side->first - first), side->counts,
               (size_t)(side->end - side->first) * sizeof *counts);
    free(side->counts);
    side->counts = counts;
    side->first = first;
    side->end = end;
}

static void prepare(State *state) {
    ((DdSketch *)state)->log_growth = 2 * atanh(state->shape.parameters.value[0]);
}

static void update(State *state, const StateRow *row) {
    DdSketch *sketch = (DdSketch *)state;
    Side *side = row->value < 0 ? &sketch->negative : &sketch->positive;
    switch (fpclassify(row->value)) {
    case FP_NAN: sketch->nan_count++; return;
    case FP_ZERO: sketch->zeros++; return;
    case FP_INFINITE: side->infinite++; return;
    default: break;
    }
    int32_t bucket = (int32_t)ceil(log(fabs(row->value)) / sketch->log_growth);
    cover(side, bucket, bucket + 1);
    side->counts[bucket - side->first]++;
    side->finite++;
}

static void merge_side(Side *into, const Side *other) {
    into->infinite += other->infinite;
    if (!other->finite) return;
    into->finite += other->finite;
    cover(into, other->first, other->end);
    for (int32_t bucket = other->first; bucket < other->end; bucket++)
        into->counts[bucket - into->first] += other->counts[bucket - other->first];
}

static void merge(State *into, const State *other) {
    DdSketch *sketch = (DdSketch *)into;
    const DdSketch *part = (const DdSketch *)other;
    merge_side(&sketch->negative, &part->negative);
    merge_side(&sketch->positive, &part->positive);
    sketch->zeros += part->zeros;
    sketch->nan_count += part->nan_count;
}

/* The point that is within alpha of both ends of its bucket. */
static double magnitude_at(const DdSketch *sketch, const Side *side, uint64_t rank) {
    if (rank >= side->finite) return INFINITY;
    int32_t bucket = side->first;
    for (; rank >= side->counts[bucket - side->first]; bucket++)
        rank -= side->counts[bucket - side->first];
    double alpha = sketch->state.shape.parameters.value[0];
    return fmin(exp(bucket * sketch->log_growth + log1p(-alpha)), DBL_MAX);
}

static double value_at(const State *state, uint64_t rank) {
    const DdSketch *sketch = (const DdSketch *)state;
    uint64_t negatives = sketch->negative.finite + sketch->negative.infinite;
    if (rank < negatives) return -magnitude_at(sketch, &sketch->negative, negatives - 1 - rank);
    rank -= negatives;
    return rank < sketch->zeros ? 0 : magnitude_at(sketch, &sketch->positive, rank - sketch->zeros);
}

static bool read(State *state, const StateQuestion *question, double *result) {
    *result =
        interpolated_quantile(state, ((DdSketch *)state)->nan_count, question->parameter, value_at);
    return true;
}

static void describe(const State *state, StateContents *contents) {
    const DdSketch *sketch = (const DdSketch *)state;
    const Side *side = sketch->positive.finite ? &sketch->positive : &sketch->negative;
    if (!side->finite) return;
    contents->magnitude_ratio =
        fmin(magnitude_at(sketch, side, side->finite - 1) / magnitude_at(sketch, side, 0), DBL_MAX);
    contents->both_signs = sketch->positive.finite && sketch->negative.finite;
}

/* At the least alpha, all doubles together span nearly 2^30 buckets. */
static const char *objection(const double *parameters) {
    return parameters[0] >= 1e-6 && parameters[0] < 1 ? NULL
                                                      : "alpha must be at least 1e-6, and below 1";
}

static void release(State *state) {
    free(((DdSketch *)state)->negative.counts);
    free(((DdSketch *)state)->positive.counts);
}

static size_t further_bytes(const State *state) {
    const Side *negative = &((const DdSketch *)state)->negative;
    const Side *positive = &((const DdSketch *)state)->positive;
    return ((size_t)(negative->end - negative->first) + (size_t)(positive->end - positive->first)) *
           sizeof(uint64_t);
}

const StateKind ddsketch_states = {sizeof(DdSketch),
                                   update,
                                   merge,
                                   .read = read,
                                   .describe = describe,
                                   .objection = objection,
                                   .prepare = prepare,
                                   .release = release,
                                   .further_bytes = further_bytes};

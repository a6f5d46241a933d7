/* KLL. A value at level h stands for 2^h rows. The top level may hold k values, and each one below
 * two thirds as many. Only when the whole sketch is over its capacity does the lowest full level
 * pass every second value up. */
#include "replay/states/kind.h"

#include "base/hash.h"

#include <math.h>

enum { MOST_LEVELS = 61, SMALLEST_LEVEL = 8 };

typedef struct {
    State state;
    NumberVector values; /* the top level first. All but level 0 are sorted */
    uint32_t sizes[MOST_LEVELS];
    uint32_t level_count, capacity;
    uint64_t nan_count;
    Random coin;
} Kll;

static uint32_t level_capacity(const Kll *kll, uint32_t level) {
    double size = kll->state.shape.parameters.value[0];
    for (uint32_t above = level + 1; above < kll->level_count; above++) size *= 2.0 / 3;
    return (uint32_t)fmax(ceil(size), SMALLEST_LEVEL);
}

static void add_level(Kll *kll) {
    CHECK(kll->level_count < MOST_LEVELS);
    kll->level_count++;
    kll->capacity = 0;
    for (uint32_t level = 0; level < kll->level_count; level++)
        kll->capacity += level_capacity(kll, level);
}

static double *level_values(const Kll *kll, uint32_t level) {
    uint32_t start = kll->values.count;
    for (uint32_t below = 0; below <= level; below++) start -= kll->sizes[below];
    return kll->values.items + start;
}

static void sort_level_zero(Kll *kll) {
    if (kll->sizes[0]) qsort(level_values(kll, 0), kll->sizes[0], sizeof(double), compare_values);
}

/* `run` has room for both. */
static void merge_runs(double *run, uint32_t count, const double *added, uint32_t added_count) {
    for (uint32_t end = count + added_count; added_count;)
        run[--end] =
            count && run[count - 1] > added[added_count - 1] ? run[--count] : added[--added_count];
}

static void compact(Kll *kll, uint32_t level) {
    if (level + 1 == kll->level_count) add_level(kll);
    if (level == 0) sort_level_zero(kll);
    double *values = level_values(kll, level), *end = kll->values.items + kll->values.count;
    uint32_t half = kll->sizes[level] / 2, above = kll->sizes[level + 1];
    /* The chosen ones gather in the second half, clear of where the level above will grow. */
    size_t odd = random_next(&kll->coin) & 1;
    for (size_t i = half; i-- > 0;) values[half + i] = values[2 * i + odd];
    merge_runs(values - above, above, values + half, half);
    const double *rest = values + 2 * (size_t)half;
    memmove(values + half, rest, (size_t)(end - rest) * sizeof *rest);
    kll->sizes[level] -= 2 * half;
    kll->sizes[level + 1] += half;
    kll->values.count -= half;
}

static void shrink_to_capacity(Kll *kll) {
    while (kll->values.count > kll->capacity) {
        uint32_t level = 0;
        while (kll->sizes[level] < level_capacity(kll, level)) level++;
        compact(kll, level);
    }
}

static void prepare(State *state) {
    ((Kll *)state)->coin.state = state->shape.seed;
    add_level((Kll *)state);
}

/* Sketches that will be merged have one seed, but their errors cancel only if their coins differ.
 */
static void stir(Kll *kll, uint64_t bits) { kll->coin.state = random_next(&kll->coin) ^ bits; }

static void update(State *state, const StateRow *row) {
    Kll *kll = (Kll *)state;
    if (isnan(row->value)) {
        kll->nan_count++;
        return;
    }
    stir(kll, number_bits(row->value) + (uint64_t)row->time_ms);
    VECTOR_PUSH(&kll->values, row->value);
    kll->sizes[0]++;
    shrink_to_capacity(kll);
}

static void merge(State *into, const State *other) {
    Kll *kll = (Kll *)into;
    const Kll *part = (const Kll *)other;
    kll->nan_count += part->nan_count;
    if (!part->values.count) return;
    stir(kll, part->coin.state);
    while (kll->level_count < part->level_count) add_level(kll);
    VECTOR_RESERVE(&kll->values, (size_t)kll->values.count + part->values.count);
    for (uint32_t level = 0; level < part->level_count; level++) {
        double *values = level_values(kll, level), *below = values + kll->sizes[level];
        uint32_t added = part->sizes[level];
        memmove(below + added, below,
                (size_t)(kll->values.items + kll->values.count - below) * sizeof *below);
        if (level)
            merge_runs(values, kll->sizes[level], level_values(part, level), added);
        else
            memcpy(below, level_values(part, level), added * sizeof *below);
        kll->sizes[level] += added;
        kll->values.count += added;
    }
    shrink_to_capacity(kll);
}

/* Walks up all the levels at once. */
static double value_at(const State *state, uint64_t rank) {
    const Kll *kll = (const Kll *)state;
    const double *next[MOST_LEVELS], *end[MOST_LEVELS];
    for (uint32_t level = 0; level < kll->level_count; level++) {
        next[level] = level_values(kll, level);
        end[level] = next[level] + kll->sizes[level];
    }
    for (uint64_t passed = 0;;) {
        uint32_t least = MOST_LEVELS;
        for (uint32_t level = 0; level < kll->level_count; level++)
            if (next[level] < end[level] && (least == MOST_LEVELS || *next[level] < *next[least]))
                least = level;
        CHECK(least < MOST_LEVELS);
        passed += (uint64_t)1 << least;
        if (passed > rank) return *next[least];
        next[least]++;
    }
}

static bool read(State *state, const StateQuestion *question, double *result) {
    Kll *kll = (Kll *)state;
    sort_level_zero(kll);
    *result = interpolated_quantile(state, kll->nan_count, question->parameter, value_at);
    return true;
}

static const char *objection(const double *parameters) {
    return objection_to_counts(parameters, 1);
}

static void release(State *state) { VECTOR_FREE(&((Kll *)state)->values); }

static size_t further_bytes(const State *state) {
    return ((const Kll *)state)->values.capacity * sizeof(double);
}

const StateKind kll_states = {sizeof(Kll),
                              update,
                              merge,
                              .read = read,
                              .objection = objection,
                              .prepare = prepare,
                              .release = release,
                              .further_bytes = further_bytes};

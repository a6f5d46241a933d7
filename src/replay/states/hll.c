/* HyperLogLog. While the hashes themselves fit in the registers' bytes it keeps those, and is
 * exact: in a small set, a single collision would be a large relative error. The estimator is
 * Ertl's, which needs no table of biases. */
#include "replay/states/kind.h"
#include "replay/states/least_set.h"

#include <math.h>

enum { HASH_BITS = 64 };

typedef struct {
    State state;
    LeastSet hashes;    /* until there are registers */
    uint8_t *registers; /* each the latest first 1 bit among its hashes, counted from 1 */
    uint32_t precision;
} Hll;

static size_t register_count(const Hll *hll) { return (size_t)1 << hll->precision; }

static void prepare(State *state) {
    Hll *hll = (Hll *)state;
    hll->precision = (uint32_t)state->shape.parameters.value[0];
    hll->hashes.limit = UINT32_MAX;
}

static void raise_register(Hll *hll, uint64_t hash) {
    uint8_t *own = &hll->registers[hash >> (HASH_BITS - hll->precision)];
    uint64_t rest = hash << hll->precision | register_count(hll) / 2;
    *own = MAX(*own, (uint8_t)(__builtin_clzll(rest) + 1));
}

static void start_registers(Hll *hll) {
    hll->registers = ALLOCATE(uint8_t, register_count(hll));
    for (uint32_t i = 0; i < hll->hashes.numbers.count; i++)
        raise_register(hll, hll->hashes.numbers.items[i]);
    VECTOR_FREE(&hll->hashes.numbers);
    hll->hashes.sorted_count = 0;
}

static void leave_hashes_if_many(Hll *hll) {
    if (hll->hashes.sorted_count > register_count(hll) / sizeof(uint64_t)) start_registers(hll);
}

static void add_hash(Hll *hll, uint64_t hash) {
    if (hll->registers) {
        raise_register(hll, hash);
        return;
    }
    least_set_add(&hll->hashes, hash);
    leave_hashes_if_many(hll);
}

static void update(State *state, const StateRow *row) {
    add_hash((Hll *)state, hash_of(row->item, state->shape.seed));
}

static void merge(State *into, const State *other) {
    Hll *hll = (Hll *)into;
    const Hll *part = (const Hll *)other;
    for (uint32_t i = 0; i < part->hashes.numbers.count; i++)
        add_hash(hll, part->hashes.numbers.items[i]);
    if (!part->registers) return;
    if (!hll->registers) start_registers(hll);
    uint8_t *own = hll->registers;
    for (size_t i = 0, count = register_count(hll); i < count; i++)
        own[i] = MAX(own[i], part->registers[i]);
}

/* What this share of empty registers would add to the mean, could they go below 0. */
static double empty_registers_term(double share) {
    double sum = share;
    for (int squarings = 0; squarings < HASH_BITS; squarings++) {
        share *= share;
        sum += ldexp(share, squarings);
    }
    return sum;
}

static bool read(State *state, const StateQuestion *question, double *result) {
    (void)question;
    Hll *hll = (Hll *)state;
    least_set_tidy(&hll->hashes);
    leave_hashes_if_many(hll);
    if (!hll->registers) {
        *result = hll->hashes.numbers.count;
        return true;
    }
    uint32_t holding[HASH_BITS + 1] = {0};
    for (size_t i = 0; i < register_count(hll); i++) holding[hll->registers[i]]++;
    double count = (double)register_count(hll), sum = 0;
    for (int value = HASH_BITS; value > 0; value--) sum = (sum + holding[value]) / 2;
    sum += count * empty_registers_term(holding[0] / count);
    *result = count * count / (2 * M_LN2 * sum);
    return true;
}

static void describe(const State *state, StateContents *contents) {
    const Hll *hll = (const Hll *)state;
    if (!hll->registers) contents->distinct_items = hll->hashes.numbers.count;
}

static const char *objection(const double *parameters) {
    return !objection_to_counts(parameters, 1) && parameters[0] >= 4 && parameters[0] <= 30
               ? NULL
               : "its precision must be a whole number from 4 to 30";
}

static void release(State *state) {
    VECTOR_FREE(&((Hll *)state)->hashes.numbers);
    free(((Hll *)state)->registers);
}

static size_t further_bytes(const State *state) {
    const Hll *hll = (const Hll *)state;
    return hll->registers ? register_count(hll) : least_set_bytes(&hll->hashes);
}

const StateKind hll_states = {sizeof(Hll),
                              update,
                              merge,
                              .read = read,
                              .describe = describe,
                              .objection = objection,
                              .prepare = prepare,
                              .release = release,
                              .further_bytes = further_bytes};

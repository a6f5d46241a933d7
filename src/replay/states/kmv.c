/* K minimum values: exact below k items, and from there (k - 1) over the k-th least hash. */
#include "replay/states/kind.h"
#include "replay/states/least_set.h"

typedef struct {
    State state;
    LeastSet hashes;
} Kmv;

static void prepare(State *state) {
    ((Kmv *)state)->hashes.limit = (uint32_t)state->shape.parameters.value[0];
}

static void update(State *state, const StateRow *row) {
    least_set_add(&((Kmv *)state)->hashes, hash_of(row->item, state->shape.seed));
}

static void merge(State *into, const State *other) {
    least_set_add_all(&((Kmv *)into)->hashes, &((const Kmv *)other)->hashes);
}

static bool read(State *state, const StateQuestion *question, double *result) {
    (void)question;
    LeastSet *hashes = &((Kmv *)state)->hashes;
    least_set_tidy(hashes);
    *result = hashes->numbers.count;
    if (hashes->numbers.count == hashes->limit)
        *result = (*result - 1) * 0x1p64 / ((double)VECTOR_LAST(&hashes->numbers) + 1);
    return true;
}

static void describe(const State *state, StateContents *contents) {
    contents->distinct_items = ((const Kmv *)state)->hashes.numbers.count;
}

static const char *objection(const double *parameters) {
    return objection_to_counts(parameters, 1);
}

static void release(State *state) { VECTOR_FREE(&((Kmv *)state)->hashes.numbers); }

static size_t further_bytes(const State *state) {
    return least_set_bytes(&((const Kmv *)state)->hashes);
}

const StateKind kmv_states = {sizeof(Kmv),
                              update,
                              merge,
                              .read = read,
                              .describe = describe,
                              .objection = objection,
                              .prepare = prepare,
                              .release = release,
                              .further_bytes = further_bytes};

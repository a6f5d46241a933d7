#include "replay/states/kind.h"

#include "base/hash.h"
#include "replay/states/heaviest.h"
#include "summary/family_list.h"

#include <math.h>

#define DECLARE(name) extern const StateKind name##_states;
FAMILIES(DECLARE)

#define POINT_TO(name) &name##_states,
static const StateKind *const kinds[] = {NULL, FAMILIES(POINT_TO)};

const char *objection_to_counts(const double *parameters, size_t count) {
    double product = 1;
    for (size_t i = 0; i < count; i++) {
        if (!(parameters[i] >= 1) || parameters[i] != floor(parameters[i]))
            return "its sizes must be whole numbers, from 1 up";
        product *= parameters[i];
    }
    return product <= MOST_CELLS ? NULL : "it would have more than 2^30 cells";
}

const char *state_shape_objection(const StateShape *shape) {
    const StateKind *kind = kinds[family_number(shape->family)];
    return kind->objection ? kind->objection(shape->parameters.value) : NULL;
}

bool state_shapes_equal(const StateShape *a, const StateShape *b) {
    return a->family == b->family && parameters_equal(&a->parameters, &b->parameters) &&
           a->seed == b->seed && a->nan_is_greatest == b->nan_is_greatest;
}

uint64_t state_item_of_number(double value) {
    return isnan(value) ? number_bits(NAN) : value == 0 ? 0 : number_bits(value);
}

State *state_create(const StateShape *shape) {
    const StateKind *kind = kinds[family_number(shape->family)];
    State *state = allocate_zeroed(1, kind->size);
    *state = (State){kind, *shape, 0};
    if (kind->prepare) kind->prepare(state);
    return state;
}

void state_free(State *state) {
    if (state && state->kind->release) state->kind->release(state);
    free(state);
}

const StateShape *state_shape(const State *state) { return &state->shape; }

void state_update(State *state, const StateRow *row) {
    state->kind->update(state, row);
    state->rows++;
}

void state_merge(State *into, const State *other) {
    CHECK(into != other && state_shapes_equal(&into->shape, &other->shape));
    if (other->rows) into->kind->merge(into, other);
    into->rows += other->rows;
}

StateContents state_contents(const State *state) {
    StateContents contents = {
        .rows = (double)state->rows, .distinct_items = (double)state->rows, .magnitude_ratio = 1};
    if (state->kind->describe) state->kind->describe(state, &contents);
    contents.all_keys = contents.distinct_items;
    return contents;
}

size_t state_bytes(const State *state) {
    return state->kind->size + (state->kind->further_bytes ? state->kind->further_bytes(state) : 0);
}

bool state_read(State *state, const StateQuestion *question, double *result) {
    return state->rows && state->kind->read &&
           family_answer(state->shape.family, question->function) &&
           state->kind->read(state, question, result);
}

void state_top_items(const State *state, size_t k, RankedItems *top) {
    CHECK(state->shape.family->heap_size);
    top->count = 0;
    state->kind->list(state, top);
    keep_heaviest(top, MIN(k, (size_t)state->shape.family->heap_size(&state->shape.parameters)));
}

void state_groups(const State *state, RankedItems *groups) {
    CHECK(state->shape.family->shared_by_groups);
    groups->count = 0;
    state->kind->list(state, groups);
}

int compare_values(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

double interpolated_quantile(const State *state, uint64_t nan_count, double quantile,
                             double (*value_at)(const State *state, uint64_t rank)) {
    if (!(quantile >= 0 && quantile <= 1)) return quantile * INFINITY;
    bool is_sql = state->shape.nan_is_greatest;
    double position = quantile * (double)(state->rows - 1), share = position - floor(position);
    uint64_t first = is_sql ? 0 : nan_count, end = first + state->rows - nan_count;
    double neighbours[2];
    for (uint64_t i = 0; i < 2; i++) {
        uint64_t rank = MIN((uint64_t)position + i, state->rows - 1);
        neighbours[i] = rank >= first && rank < end ? value_at(state, rank - first) : NAN;
    }
    /* Prometheus weighs the upper one even by 0, and so makes NaN of an infinite one. */
    if (is_sql && share == 0) return neighbours[0];
    return neighbours[0] * (1 - share) + neighbours[1] * share;
}

/* The families that are one matrix of counters: Count-Min and Count-Sketch, alone or with a heap,
 * and Hydra's grids. */
#include "replay/states/heaviest.h"
#include "replay/states/least_set.h"
#include "replay/states/matrix.h"

enum { WIDTH, DEPTH, HEAP };
enum { GRID_ROWS = 2, GRID_COLUMNS };

typedef struct {
    State state;
    Matrix matrix;
    double total;
    Heaviest heap;
    /* A grid's groups, or the items of all the heaps merged in. None of those is dropped, as one
     * that is light so far may be first in the end. */
    LeastSet keys;
} Sketch;

static void prepare(State *state) {
    Sketch *sketch = (Sketch *)state;
    const Family *family = state->shape.family;
    const double *size = state->shape.parameters.value;
    /* A cell of a grid is read only for its total, so its inner sketch is one counter. */
    sketch->matrix = matrix_create(size[family->shared_by_groups ? GRID_ROWS : DEPTH],
                                   size[family->shared_by_groups ? GRID_COLUMNS : WIDTH],
                                   state->shape.seed, !family->needs_non_negative_weights);
    sketch->heap.limit = family->heap_size ? (uint32_t)size[HEAP] : 0;
    sketch->keys.limit = UINT32_MAX;
}

static void update_plain(State *state, const StateRow *row) {
    Sketch *sketch = (Sketch *)state;
    matrix_add(&sketch->matrix, row->item, row->weight);
    sketch->total += row->weight;
}

static void update_with_heap(State *state, const StateRow *row) {
    Sketch *sketch = (Sketch *)state;
    matrix_add(&sketch->matrix, row->item, row->weight);
    heaviest_offer(&sketch->heap, row->item, matrix_estimate(&sketch->matrix, row->item));
}

static void update_grid(State *state, const StateRow *row) {
    Sketch *sketch = (Sketch *)state;
    matrix_add(&sketch->matrix, row->group, row->weight);
    least_set_add(&sketch->keys, row->group);
}

static void add_keys(LeastSet *keys, const Sketch *sketch) {
    least_set_add_all(keys, &sketch->keys);
    RankedItems heap = {0};
    heaviest_list(&sketch->heap, &heap);
    for (uint32_t i = 0; i < heap.count; i++) least_set_add(keys, heap.items[i].item);
    VECTOR_FREE(&heap);
}

static void merge(State *into, const State *other) {
    Sketch *sketch = (Sketch *)into;
    const Sketch *part = (const Sketch *)other;
    matrix_merge(&sketch->matrix, &part->matrix);
    sketch->total += part->total;
    add_keys(&sketch->keys, part);
}

static bool read_plain(State *state, const StateQuestion *question, double *result) {
    const Sketch *sketch = (Sketch *)state;
    *result = question->function == FUNCTION_COUNT
                  ? sketch->total
                  : matrix_estimate(&sketch->matrix, question->item);
    return true;
}

static bool read_grid(State *state, const StateQuestion *question, double *result) {
    Sketch *sketch = (Sketch *)state;
    least_set_tidy(&sketch->keys);
    *result = matrix_estimate(&sketch->matrix, question->group);
    return least_set_has(&sketch->keys, question->group);
}

static void list(const State *state, RankedItems *items) {
    const Sketch *sketch = (const Sketch *)state;
    LeastSet keys = {.limit = UINT32_MAX};
    add_keys(&keys, sketch);
    least_set_tidy(&keys);
    for (uint32_t i = 0; i < keys.numbers.count; i++) {
        uint64_t key = keys.numbers.items[i];
        VECTOR_PUSH(items, (RankedItem){key, matrix_estimate(&sketch->matrix, key)});
    }
    VECTOR_FREE(&keys.numbers);
}

static void describe(const State *state, StateContents *contents) {
    const Sketch *sketch = (const Sketch *)state;
    if (state->shape.family->shared_by_groups)
        contents->distinct_items = sketch->keys.numbers.count;
    else if (!sketch->matrix.counters)
        contents->distinct_items = (double)sketch->matrix.cells.count / sketch->matrix.rows;
}

static const char *plain_objection(const double *size) {
    return matrix_objection(size[DEPTH], size[WIDTH]);
}

static const char *heap_objection(const double *size) {
    const char *objection = objection_to_counts(&size[HEAP], 1);
    return objection ? objection : plain_objection(size);
}

static const char *grid_objection(const double *size) {
    return matrix_objection(size[GRID_ROWS], size[GRID_COLUMNS]);
}

static void release(State *state) {
    Sketch *sketch = (Sketch *)state;
    matrix_free(&sketch->matrix);
    heaviest_free(&sketch->heap);
    VECTOR_FREE(&sketch->keys.numbers);
}

static size_t further_bytes(const State *state) {
    const Sketch *sketch = (const Sketch *)state;
    return matrix_bytes(&sketch->matrix) + heaviest_bytes(&sketch->heap) +
           least_set_bytes(&sketch->keys);
}

#define MATRIX                                                                                     \
    .size = sizeof(Sketch), .merge = merge, .describe = describe, .prepare = prepare,              \
    .release = release, .further_bytes = further_bytes
#define PLAIN MATRIX, .update = update_plain, .read = read_plain, .objection = plain_objection
#define WITH_HEAP MATRIX, .update = update_with_heap, .list = list, .objection = heap_objection
#define GRID                                                                                       \
    MATRIX, .update = update_grid, .read = read_grid, .list = list, .objection = grid_objection

const StateKind count_min_states = {PLAIN}, count_sketch_states = {PLAIN};
const StateKind count_min_heap_states = {WITH_HEAP}, count_sketch_heap_states = {WITH_HEAP};
const StateKind hydra_count_min_states = {GRID}, hydra_count_sketch_states = {GRID};

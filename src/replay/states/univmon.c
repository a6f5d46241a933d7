/* UnivMon. Layer j has a Count-Sketch and a heap over the items whose hash starts with j zeros. */
#include "replay/states/heaviest.h"
#include "replay/states/matrix.h"

#include <math.h>

enum { HEAP, ROWS, COLUMNS, LAYERS };
enum { MOST_LAYERS = 64 };

typedef struct {
    Matrix matrix;
    Heaviest heap;
} Layer;

typedef struct {
    State state;
    Layer *layers;
    uint32_t layer_count;
} UnivMon;

static void prepare(State *state) {
    UnivMon *sketch = (UnivMon *)state;
    const double *size = state->shape.parameters.value;
    sketch->layer_count = (uint32_t)size[LAYERS];
    sketch->layers = ALLOCATE(Layer, sketch->layer_count);
    Random seeds = {state->shape.seed};
    for (uint32_t i = 0; i < sketch->layer_count; i++)
        sketch->layers[i] =
            (Layer){matrix_create(size[ROWS], size[COLUMNS], random_next(&seeds), true),
                    {.limit = (uint32_t)size[HEAP]}};
}

static uint32_t last_layer_of(const UnivMon *sketch, uint64_t item) {
    uint32_t zeros = (uint32_t)__builtin_clzll(hash_of(item, sketch->state.shape.seed) | 1);
    return MIN(zeros, sketch->layer_count - 1);
}

static void offer(Layer *layer, uint64_t item) {
    heaviest_offer(&layer->heap, item, matrix_estimate(&layer->matrix, item));
}

static void update(State *state, const StateRow *row) {
    UnivMon *sketch = (UnivMon *)state;
    for (uint32_t i = 0, last = last_layer_of(sketch, row->item); i <= last; i++) {
        matrix_add(&sketch->layers[i].matrix, row->item, 1);
        offer(&sketch->layers[i], row->item);
    }
}

static void merge(State *into, const State *other) {
    UnivMon *sketch = (UnivMon *)into;
    for (uint32_t i = 0; i < sketch->layer_count; i++) {
        Layer *layer = &sketch->layers[i];
        const Layer *part = &((const UnivMon *)other)->layers[i];
        matrix_merge(&layer->matrix, &part->matrix);
        for (uint32_t j = 0; j < layer->heap.items.count; j++)
            offer(layer, layer->heap.items.items[j].item);
        for (uint32_t j = 0; j < part->heap.items.count; j++)
            offer(layer, part->heap.items.items[j].item);
        layer->heap.has_dropped |= part->heap.has_dropped;
    }
}

/* The sum of `term` over the items' frequencies: twice that of the next layer, corrected by this
 * layer's heavy items. */
static double sum_over_items(const UnivMon *sketch, double (*term)(double frequency)) {
    double sum = 0;
    RankedItems heavy = {0};
    for (uint32_t i = sketch->layer_count; i-- > 0;) {
        sum *= 2;
        heaviest_list(&sketch->layers[i].heap, &heavy);
        for (uint32_t j = 0; j < heavy.count; j++) {
            uint64_t item = heavy.items[j].item;
            double own = term(fmax(matrix_estimate(&sketch->layers[i].matrix, item), 1));
            sum += last_layer_of(sketch, item) > i ? -own : own;
        }
    }
    VECTOR_FREE(&heavy);
    return sum;
}

/* The first heap that has dropped nothing is a sample of the items, at a known rate. */
static double distinct_items(const UnivMon *sketch) {
    uint32_t i = 0;
    while (i + 1 < sketch->layer_count && !heaviest_is_complete(&sketch->layers[i].heap)) i++;
    const Heaviest *heap = &sketch->layers[i].heap;
    return ldexp(MIN(heap->items.count, heap->limit), (int)i);
}

static double times_logarithm(double frequency) { return frequency * log2(frequency); }

static bool read(State *state, const StateQuestion *question, double *result) {
    const UnivMon *sketch = (UnivMon *)state;
    double rows = (double)state->rows;
    switch (question->function) {
    case FUNCTION_L2: *result = matrix_l2_norm(&sketch->layers[0].matrix); break;
    case FUNCTION_DISTINCT: *result = distinct_items(sketch); break;
    case FUNCTION_ENTROPY:
        *result = fmax(log2(rows) - sum_over_items(sketch, times_logarithm) / rows, 0);
        break;
    default: *result = rows;
    }
    return true;
}

static const char *objection(const double *size) {
    if (size[LAYERS] > MOST_LAYERS) return "it would have more than 64 layers";
    const char *found = objection_to_counts(&size[HEAP], 1);
    if (!found) found = objection_to_counts(&size[ROWS], 3);
    return found ? found : matrix_objection(size[ROWS], size[COLUMNS]);
}

static void release(State *state) {
    UnivMon *sketch = (UnivMon *)state;
    for (uint32_t i = 0; i < sketch->layer_count; i++) {
        matrix_free(&sketch->layers[i].matrix);
        heaviest_free(&sketch->layers[i].heap);
    }
    free(sketch->layers);
}

static size_t further_bytes(const State *state) {
    const UnivMon *sketch = (const UnivMon *)state;
    size_t bytes = sketch->layer_count * sizeof(Layer);
    for (uint32_t i = 0; i < sketch->layer_count; i++)
        bytes += matrix_bytes(&sketch->layers[i].matrix) + heaviest_bytes(&sketch->layers[i].heap);
    return bytes;
}

const StateKind univmon_states = {sizeof(UnivMon),
                                  update,
                                  merge,
                                  .read = read,
                                  .objection = objection,
                                  .prepare = prepare,
                                  .release = release,
                                  .further_bytes = further_bytes};

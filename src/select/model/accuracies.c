/* The accuracies that results are named by. */
#include "select/model/model.h"

#include <math.h>

/* Readouts multiply them: seven in a row would give tens of thousands. */
enum { MOST_ACCURACIES = 64, MOST_SPARED = 256 };

uint32_t intern_accuracy(Model *model, Accuracy accuracy) {
    if (!accuracy.metric) return 0;
    Hash key =
        HASH_WORDS(accuracy.metric, number_bits(accuracy.error),
                   number_bits(accuracy.failure_per_value), number_bits(accuracy.failure_in_all));
    uint32_t index = map_intern(&model->accuracy_by_hash, key, model->accuracies.count);
    if (index == model->accuracies.count) VECTOR_PUSH(&model->accuracies, accuracy);
    return index;
}

bool accuracy_meets_demand(const Memo *memo, Accuracy accuracy, uint32_t demand) {
    const DemandTable *demands = &memo->demands;
    return demands->metric[demand] == accuracy.metric &&
           within_limit(accuracy.error, demands->error[demand]) &&
           (within_limit(accuracy.failure_per_value, demands->failure_per_value[demand]) ||
            within_limit(accuracy.failure_in_all, demands->failure_in_all[demand]));
}

bool accuracy_is_wanted(const Memo *memo, GroupId group, Accuracy accuracy) {
    if (!accuracy.metric) return true;
    for (uint32_t row = memo->groups.first_demand[group.index]; row != NO_INDEX;
         row = memo->demands.next[row])
        if (accuracy_meets_demand(memo, accuracy, row)) return true;
    return false;
}

typedef struct {
    uint32_t accuracy, cell;
} Distinct;

typedef VECTOR(Distinct) DistinctList;

static uint64_t cell_of(double value, double width) {
    return value > 0 ? (uint64_t)(int64_t)floor(log(value) / width) : (uint64_t)INT64_MIN;
}

/* Cells grow geometrically. The least error keeps one to itself, so that rounding cannot pile up
 * along a long query until no plan is left. */
static uint32_t assign_cells(const Model *model, DistinctList *distinct, double width) {
    double least_error = INFINITY;
    for (uint32_t i = 0; i < distinct->count; i++)
        if (distinct->items[i].accuracy)
            least_error =
                fmin(least_error, model->accuracies.items[distinct->items[i].accuracy].error);
    Map cells = {0};
    for (uint32_t i = 0; i < distinct->count; i++) {
        Accuracy accuracy = model->accuracies.items[distinct->items[i].accuracy];
        Hash key = HASH_WORDS(accuracy.metric, accuracy.error == least_error,
                              cell_of(accuracy.error, width),
                              cell_of(accuracy.failure_per_value, 8 * width),
                              cell_of(accuracy.failure_in_all, 8 * width));
        distinct->items[i].cell = map_intern(&cells, key, cells.count);
    }
    uint32_t count = cells.count;
    map_free(&cells);
    return count;
}

/* The accuracies that have a basis, unless there are too many even of those. */
static Map find_spared(const Drafts *drafts) {
    Map spared = {0};
    for (uint32_t i = 0; i < drafts->count; i++)
        if (drafts->items[i].basis)
            map_intern(&spared, map_key(drafts->items[i].accuracy, 0, 0, 0), 0);
    if (spared.count > MOST_SPARED) map_clear(&spared);
    return spared;
}

void limit_accuracies(Model *model, Drafts *drafts) {
    if (drafts->count <= MOST_ACCURACIES || model->accuracies.count <= MOST_ACCURACIES) return;
    DistinctList distinct = {0};
    Map position = {0}, spared = find_spared(drafts);
    for (uint32_t i = 0; i < drafts->count; i++) {
        Hash key = map_key(drafts->items[i].accuracy, 0, 0, 0);
        if (map_find(&spared, key) == NO_INDEX &&
            map_intern(&position, key, distinct.count) == distinct.count)
            VECTOR_PUSH(&distinct, (Distinct){drafts->items[i].accuracy, 0});
    }

    if (distinct.count > MOST_ACCURACIES) {
        /* Doubles span e^1500, so this ends with a handful of cells for each metric. */
        uint32_t cell_count;
        double width = 0.01;
        while ((cell_count = assign_cells(model, &distinct, width)) > MOST_ACCURACIES &&
               width < 1e4)
            width *= 1.25;
        Accuracy *worst = ALLOCATE(Accuracy, cell_count);
        for (uint32_t i = 0; i < distinct.count; i++) {
            Accuracy accuracy = model->accuracies.items[distinct.items[i].accuracy],
                     *cell = &worst[distinct.items[i].cell];
            *cell =
                (Accuracy){fmax(cell->error, accuracy.error),
                           fmax(cell->failure_per_value, accuracy.failure_per_value),
                           fmax(cell->failure_in_all, accuracy.failure_in_all), accuracy.metric};
        }
        for (uint32_t i = 0; i < drafts->count; i++) {
            uint32_t at = map_find(&position, map_key(drafts->items[i].accuracy, 0, 0, 0));
            if (at != NO_INDEX)
                drafts->items[i].accuracy = intern_accuracy(model, worst[distinct.items[at].cell]);
        }
        free(worst);
    }
    map_free(&position);
    map_free(&spared);
    VECTOR_FREE(&distinct);
}

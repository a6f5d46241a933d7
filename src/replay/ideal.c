#include "replay/ideal.h"

#include "replay/exact.h"

#include <math.h>

void ideal_merge(IdealSketch *into, const IdealSketch *other) {
    if (!other->rows.count) return;
    VECTOR_RESERVE(&into->rows, (size_t)into->rows.count + other->rows.count);
    memcpy(into->rows.items + into->rows.count, other->rows.items,
           other->rows.count * sizeof(IdealRow));
    into->rows.count += other->rows.count;
}

void ideal_free(IdealSketch *sketch) {
    VECTOR_FREE(&sketch->rows);
    free(sketch->sorted);
}

static double read_quantile(IdealSketch *sketch, double q, Readout readout, Rows *out) {
    uint32_t count = sketch->rows.count;
    if (!sketch->sorted) {
        sketch->sorted = ALLOCATE(double, count);
        for (uint32_t i = 0; i < count; i++) sketch->sorted[i] = sketch->rows.items[i].value;
        sort_numbers(sketch->sorted, count);
    }
    if (!isfinite(sketch->sorted[0]) || !isfinite(sketch->sorted[count - 1]))
        out->l1_norm = INFINITY;
    double rank = q * (count - 1), slack = readout.rank_error * count + 1;
    if (readout.kind == READOUT_RANK_BELOW)
        return sketch->sorted[(uint32_t)fmax(floor(rank - slack), 0)];
    if (readout.kind == READOUT_RANK_ABOVE)
        return sketch->sorted[(uint32_t)fmin(ceil(rank + slack), count - 1)];
    return exact_quantile(sketch->sorted, count, q);
}

static double read_frequencies(const IdealSketch *sketch, Function function) {
    uint64_t *items = ALLOCATE(uint64_t, sketch->rows.count);
    for (uint32_t i = 0; i < sketch->rows.count; i++) items[i] = sketch->rows.items[i].item;
    double result = exact_frequency_statistic(function, items, sketch->rows.count);
    free(items);
    return result;
}

static int compare_heavier(const void *left, const void *right) {
    const RankedItem *a = left, *b = right;
    int order = compare_numbers(&b->weight, &a->weight);
    return order ? order : COMPARE(a->item, b->item);
}

/* Heaviest first. */
static RankedItems weigh_items(const IdealSketch *sketch, Rows *out) {
    RankedItems totals = {0};
    Map place_of_item = {0};
    for (uint32_t i = 0; i < sketch->rows.count; i++) {
        IdealRow row = sketch->rows.items[i];
        uint32_t place = map_intern(&place_of_item, (Hash){row.item, 0}, totals.count);
        if (place >= totals.count) VECTOR_PUSH(&totals, (RankedItem){row.item, 0});
        totals.items[place].weight += row.value;
        out->l1_norm += isnan(row.value) ? INFINITY : fabs(row.value);
    }
    for (uint32_t i = 0; i < totals.count; i++)
        out->l2_norm += totals.items[i].weight * totals.items[i].weight;
    map_free(&place_of_item);
    VECTOR_SORT(&totals, compare_heavier);
    return totals;
}

static void push_item(Rows *out, RankedItem item) {
    VECTOR_PUSH(out, (Row){.key = (uint32_t)item.item, .value = item.weight});
}

static void read_ranking(const RankedItems *totals, double k, Readout readout, const Rows *real,
                         Rows *out) {
    uint32_t count = (uint32_t)fmin(fmax(k, 0), totals->count);
    if (!count || !totals->count) return;
    double least = totals->items[count - 1].weight;
    if (!real) {
        for (uint32_t i = 0; i < count; i++) push_item(out, totals->items[i]);
        out->rests_on_tie |=
            count < totals->count && least - totals->items[count].weight <= 1e-9 * fabs(least);
        return;
    }
    Map picked = {0};
    for (uint32_t i = 0; i < real->count; i++)
        map_intern(&picked, map_key(real->items[i].key, 0, 0, 0), i);
    /* Where the real sketch returned too few, the heaviest that it left out show that. */
    uint32_t missing = count;
    for (uint32_t i = 0; i < totals->count; i++)
        missing -= missing &&
                   map_find(&picked, map_key((uint32_t)totals->items[i].item, 0, 0, 0)) != NO_INDEX;
    for (uint32_t i = 0; i < totals->count; i++) {
        RankedItem item = totals->items[i];
        if (map_find(&picked, map_key((uint32_t)item.item, 0, 0, 0)) == NO_INDEX) {
            if (!missing) continue;
            missing--;
        }
        if (readout.kind == READOUT_NEEDED) item.weight = fmax(item.weight, least);
        push_item(out, item);
    }
    map_free(&picked);
}

void ideal_read(IdealSketch *sketch, const Step *step, uint32_t group, Readout readout,
                const Rows *real, Rows *out) {
    Function function = step->operation.function;
    bool is_shared = family_of(step->operation.family)->shared_by_groups;
    if (is_shared || function == FUNCTION_TOPK) {
        RankedItems totals = weigh_items(sketch, out);
        if (!is_shared) read_ranking(&totals, step->argument, readout, real, out);
        for (uint32_t i = 0; is_shared && i < totals.count; i++) push_item(out, totals.items[i]);
        VECTOR_FREE(&totals);
        return;
    }
    Row row = {.key = group, .is_null = !sketch->rows.count};
    if (function == FUNCTION_COUNT) {
        row.value = sketch->rows.count;
        out->l1_norm += row.value;
        out->l2_norm += row.value * row.value;
    } else if (sketch->rows.count) {
        row.value = function == FUNCTION_QUANTILE
                        ? read_quantile(sketch, step->argument, readout, out)
                        : read_frequencies(sketch, function);
    }
    VECTOR_PUSH(out, row);
}

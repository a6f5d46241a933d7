#include "select/model/size_order.h"

/* The offers of one group, seen along one parameter. */
typedef struct {
    const Memo *memo;
    const Family *family;
    uint32_t first_offer;
    int parameter;
} Axis;

static const Parameters *size_at(const Axis *axis, uint32_t place) {
    return summary_parameters(axis->memo, axis->memo->offers.summary[axis->first_offer + place]);
}

/* 0 for offers that differ in nothing else. */
static int compare_across(const Axis *axis, uint32_t a, uint32_t b) {
    const uint8_t *merged = axis->memo->offers.merged + axis->first_offer;
    const double *one = size_at(axis, a)->value, *other = size_at(axis, b)->value;
    int order = COMPARE(merged[a], merged[b]);
    for (int i = 0; !order && i < MAX_PARAMETERS; i++)
        if (i != axis->parameter) order = COMPARE(one[i], other[i]);
    return order;
}

static int smallest_first(const void *left, const void *right, void *context) {
    const Axis *axis = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_across(axis, a, b);
    return order ? order
                 : family_compare_sizes(axis->family, axis->parameter, size_at(axis, a),
                                        size_at(axis, b));
}

static void fill_rows(Axis axis, SmallerSizes *rows, uint32_t count) {
    memset(rows, 0xFF, count * sizeof *rows);
    uint32_t *places = ALLOCATE(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) places[i] = i;
    for (; axis.parameter < MAX_PARAMETERS && axis.family->parameter_names[axis.parameter];
         axis.parameter++) {
        qsort_r(places, count, sizeof *places, smallest_first, &axis);
        for (uint32_t i = 1; i < count; i++)
            if (!compare_across(&axis, places[i - 1], places[i]))
                rows[places[i]].by_parameter[axis.parameter] = places[i - 1];
    }
    free(places);
}

const SmallerSizes *size_order_of(SizeOrder *order, const Memo *memo, GroupId state) {
    uint32_t offer = memo->groups.first_offer[state.index].index;
    uint32_t count = memo->groups.offer_count[state.index];
    Hash sizes = hash_combine(hash_bytes(memo->offers.summary + offer, count * sizeof(SummaryId)),
                              hash_bytes(memo->offers.merged + offer, count));
    uint32_t first = map_intern(&order->first_by_sizes, sizes, order->rows.count);
    if (first == order->rows.count) {
        VECTOR_RESERVE(&order->rows, (size_t)first + count);
        order->rows.count += count;
        fill_rows((Axis){memo, group_family(memo, state), offer, 0}, order->rows.items + first,
                  count);
    }
    return order->rows.items + first;
}

void size_order_free(SizeOrder *order) {
    map_free(&order->first_by_sizes);
    VECTOR_FREE(&order->rows);
}

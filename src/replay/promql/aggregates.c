#include "replay/exact.h"
#include "replay/promql/promql.h"

#include <math.h>

uint32_t group_of(Store *store, const Step *step, uint32_t key) {
    if (step->operation.grouping == GROUPING_SERIES) return key;
    Remembered *group = remembered(store, prepared_of(step)->owners[0], key);
    if (group->result == NO_INDEX)
        group->result = key_grouped(store, key, step->operation.grouping, step->operation.keys);
    return group->result;
}

Groups groups_of(Store *store, const Step *step, const Rows *rows, GroupOf *group) {
    KeyNumbers *numbers = &store->numbers[0];
    key_numbers_clear(numbers);
    uint32_t *number_of_row = ALLOCATE(uint32_t, rows->count);
    for (uint32_t i = 0; i < rows->count; i++)
        if (!rows->items[i].is_stale)
            number_of_row[i] = key_number(numbers, group(store, step, rows->items[i].key));
    uint32_t count = numbers->keys.count;
    Groups groups = {reallocate(NULL, rows->count, sizeof(Row)), ALLOCATE(uint32_t, count),
                     ALLOCATE(uint32_t, count + 2), count};
    for (uint32_t i = 0; i < rows->count; i++)
        if (!rows->items[i].is_stale) groups.starts[number_of_row[i] + 2]++;
    for (uint32_t i = 0; i < count; i++) {
        groups.keys[i] = numbers->keys.items[i];
        groups.starts[i + 2] += groups.starts[i + 1];
    }
    for (uint32_t i = 0; i < rows->count; i++)
        if (!rows->items[i].is_stale)
            groups.rows[groups.starts[number_of_row[i] + 1]++] = rows->items[i];
    free(number_of_row);
    return groups;
}

void groups_free(Groups *groups) {
    free(groups->rows);
    free(groups->keys);
    free(groups->starts);
}

uint32_t key_after_series_function(Store *store, Function function, uint32_t key) {
    return function == FUNCTION_LAST || function == FUNCTION_FIRST ? key
                                                                   : key_without_name(store, key);
}

int compare_greater_rows(const void *left, const void *right) {
    const Row *a = left, *b = right;
    int order = compare_numbers(&b->value, &a->value);
    return order ? order : COMPARE(a->key, b->key);
}

int compare_lesser_rows(const void *left, const void *right) {
    Row a = *(const Row *)left, b = *(const Row *)right;
    a.value = -a.value, b.value = -b.value;
    return compare_greater_rows(&a, &b);
}

/* As Go writes a number without an exponent, in the fewest digits. */
static Symbol spell_value(Store *store, double value) {
    char text[400];
    if (!isfinite(value))
        return store_symbol(store, isnan(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf");
    int digits = 0;
    do snprintf(text, sizeof text, "%.*e", digits, value);
    while (strtod(text, NULL) != value && ++digits < 17);
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    snprintf(text, sizeof text, "%.*f", MAX(digits - exponent, 0), value);
    return store_symbol(store, text);
}

static void count_values(Store *store, const Step *step, const Rows *input, Rows *out) {
    const Ir *ir = store->ir;
    Symbol label = term_of(ir, term_child(ir, step->operation.arguments, 0))->symbol;
    KeyNumbers *numbers = &store->numbers[0];
    key_numbers_clear(numbers);
    for (uint32_t i = 0; i < input->count; i++) {
        Symbol value = spell_value(store, input->items[i].value);
        uint32_t key = group_of(store, step, key_with(store, input->items[i].key, label, value));
        if (step->operation.grouping == GROUPING_BY) key = key_with(store, key, label, value);
        uint32_t number = key_number(numbers, key);
        if (number == out->count) VECTOR_PUSH(out, (Row){.key = key});
        out->items[number].value++;
    }
}

static bool is_ranking(Function function) {
    return function == FUNCTION_TOPK || function == FUNCTION_BOTTOMK;
}

static uint32_t series_of(Store *store, const Step *step, uint32_t key) {
    (void)store, (void)step;
    return key;
}

static bool add_groups(Machine *machine, const Step *step, Function function, bool per_series,
                       const Rows *all, Reduced input, Rows *out) {
    Store *store = store_of(machine);
    /* A series that goes straight into its group needs no labels of its own. */
    bool is_inner = per_series && operation_aggregates_twice(&step->operation);
    bool labels_series = per_series && !is_inner;
    bool compares = step->operation.kind == OPERATOR_FUSED_FILTER && !is_inner;
    Groups groups = groups_of(store, step, all, per_series ? series_of : group_of);
    for (uint32_t i = 0; i < groups.count; i++) {
        Row *rows = groups.rows + groups.starts[i], result = {.key = groups.keys[i]};
        input.rows = rows, input.count = groups.starts[i + 1] - groups.starts[i];
        if (is_ranking(function)) {
            qsort(rows, input.count, sizeof *rows,
                  function == FUNCTION_TOPK ? compare_greater_rows : compare_lesser_rows);
            for (uint32_t j = 0; j < input.count && j + 1 <= input.parameter; j++)
                VECTOR_PUSH(out, rows[j]);
        } else if (reduce_rows(machine, function, input, &result.value)) {
            if (compares && !passes_comparison(store->ir, step, NULL, &result)) continue;
            if (labels_series) result.key = key_after_series_function(store, function, result.key);
            VECTOR_PUSH(out, result);
        }
    }
    groups_free(&groups);
    return !labels_series || require_distinct_labels(machine, out);
}

bool run_aggregate(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                   Rows *out) {
    Store *store = store_of(machine);
    const Operation *operation = &step->operation;
    Function function = operation->function;
    if (function == FUNCTION_COUNT_VALUES) {
        count_values(store, step, inputs[0], out);
        return true;
    }
    Reduced input = {.range = inputs[0]->span, .time_ms = moment.time_ms};
    if (term_count(store->ir, operation->arguments))
        input.parameter =
            scalar_of(store->ir, term_child(store->ir, operation->arguments, 0), inputs);
    if (is_ranking(function) && !(input.parameter < 0x1p63))
        return machine_fail(machine, "%s cannot keep %g series", function_name(function),
                            input.parameter);
    return add_groups(machine, step, function, operation->grouping == GROUPING_SERIES, inputs[0],
                      input, out);
}

bool run_fused_aggregate(Machine *machine, const Step *step, Moment moment,
                         const Rows *const *inputs, Rows *out) {
    Function over_time = term_of(&machine->replay->ir, step->operation.value)->function;
    Reduced input = {.range = inputs[0]->span, .time_ms = moment.time_ms};
    Rows series = {0};
    bool ran = add_groups(machine, step, over_time, true, inputs[0], input, &series) &&
               add_groups(machine, step, step->operation.function, false, &series, input, out);
    VECTOR_FREE(&series);
    return ran;
}

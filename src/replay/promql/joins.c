/* Operators between two vectors. */
#include "frontend/promql/promql.h"
#include "replay/promql/promql.h"

static void add_by_presence(Store *store, const Step *step, const Rows *rows, const Rows *others,
                            bool if_present, Rows *out) {
    KeyNumbers *signatures = &store->numbers[0];
    key_numbers_clear(signatures);
    for (uint32_t i = 0; i < others->count; i++)
        key_number(signatures, group_of(store, step, others->items[i].key));
    for (uint32_t i = 0; i < rows->count; i++)
        if ((key_find(signatures, group_of(store, step, rows->items[i].key)) != NO_INDEX) ==
            if_present)
            VECTOR_PUSH(out, rows->items[i]);
}

static void run_set_operator(Store *store, const Step *step, const Rows *left, const Rows *right,
                             Rows *out) {
    if (step->operation.function != FUNCTION_OR) {
        add_by_presence(store, step, left, right, step->operation.function == FUNCTION_AND, out);
        return;
    }
    for (uint32_t i = 0; i < left->count; i++) VECTOR_PUSH(out, left->items[i]);
    add_by_presence(store, step, right, left, false, out);
}

static bool is_one_to_one(const Operation *join) {
    return !(join->flags & (FLAG_GROUP_LEFT | FLAG_GROUP_RIGHT));
}

static uint32_t key_of_pair(Store *store, const Operation *join, uint32_t many, uint32_t one) {
    if (!function_is_comparison(join->function) || join->flags & FLAG_BOOL)
        many = key_without_name(store, many);
    if (is_one_to_one(join))
        return key_selected(store, many, join->keys, join->grouping == GROUPING_BY);
    for (uint32_t i = 0; i < term_count(store->ir, join->extra_keys); i++) {
        Symbol name = term_of(store->ir, term_child(store->ir, join->extra_keys, i))->symbol;
        many = key_with(store, many, name, label_value(store, one, name));
    }
    return many;
}

bool run_join(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
              Rows *out) {
    (void)moment;
    Store *store = store_of(machine);
    const Operation *join = &step->operation;
    if (function_is_set_operator(join->function)) {
        run_set_operator(store, step, inputs[0], inputs[1], out);
        return true;
    }
    bool is_swapped = join->flags & FLAG_GROUP_RIGHT;
    const Rows *many = inputs[is_swapped], *one = inputs[!is_swapped];
    KeyNumbers *partners = &store->numbers[0], *matched = &store->numbers[1];
    key_numbers_clear(partners);
    key_numbers_clear(matched);
    for (uint32_t i = 0; i < one->count && many->count; i++)
        if (key_number(partners, group_of(store, step, one->items[i].key)) != i)
            return machine_fail(machine, "two series match on the \"one\" side of %s",
                                function_name(join->function));
    bool filters = function_is_comparison(join->function) && !(join->flags & FLAG_BOOL);
    for (uint32_t i = 0; i < many->count; i++) {
        const Row *row = &many->items[i];
        uint32_t signature = group_of(store, step, row->key),
                 partner = key_find(partners, signature);
        if (partner == NO_INDEX) continue;
        uint32_t key = key_of_pair(store, join, row->key, one->items[partner].key);
        uint32_t match = is_one_to_one(join) ? signature : key, earlier = matched->keys.count;
        if (key_number(matched, match) != earlier)
            return machine_fail(machine, "two series match on the \"many\" side of %s",
                                function_name(join->function));
        if (join->function == FUNCTION_TRIM_ABOVE || join->function == FUNCTION_TRIM_BELOW)
            continue;
        double left = row->value, right = one->items[partner].value;
        if (is_swapped) left = right, right = row->value;
        double value = promql_compute(join->function, left, right);
        if (!filters || value != 0)
            VECTOR_PUSH(out, (Row){.value = filters ? left : value, .key = key});
    }
    return require_distinct_labels(machine, out);
}

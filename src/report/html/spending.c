#include "report/html/spending.h"

void spending_add(Spending *spending, Expense expense) {
    Hash key =
        hash_combine(hash_combine(hash_string(expense.operator_name), hash_string(expense.family)),
                     hash_string(expense.timing));
    uint32_t index = map_intern(&spending->index, key, spending->expenses.count);
    Arena *arena = &spending->arena;
    if (index == spending->expenses.count)
        VECTOR_PUSH(&spending->expenses, (Expense){arena_string(arena, expense.operator_name),
                                                   arena_string(arena, expense.family),
                                                   arena_string(arena, expense.timing), 0});
    spending->expenses.items[index].cost += expense.cost;
}

void spending_put(JsonWriter json, Spending *spending) {
    json_begin_array(json, "spending");
    for (uint32_t i = 0; i < spending->expenses.count; i++) {
        const Expense *expense = &spending->expenses.items[i];
        json_begin_object(json, NULL);
        json_put_string(json, "operator", expense->operator_name);
        json_put_string(json, "family", expense->family);
        json_put_string(json, "timing", expense->timing);
        json_put_number(json, "cost", expense->cost);
        json_end_object(json);
    }
    json_end_array(json);
    VECTOR_FREE(&spending->expenses);
    map_free(&spending->index);
    arena_free(&spending->arena);
}

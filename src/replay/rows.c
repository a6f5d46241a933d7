#include "replay/rows.h"

#include "replay/summaries.h"

#include <math.h>

Rows *rows_new(void) {
    Rows *rows = ALLOCATE(Rows, 1);
    rows->span = ALL_TIME;
    rows->references = 1;
    return rows;
}

const Rows *rows_retain(const Rows *rows) {
    ((Rows *)rows)->references++;
    return rows;
}

void rows_release(const Rows *rows) {
    Rows *owned = (Rows *)rows;
    if (!owned || --owned->references) return;
    for (uint32_t i = 0; i < owned->states_held; i++) held_state_release(owned->items[i].state);
    VECTOR_FREE(owned);
    free(owned);
}

void rows_inherit(Rows *rows, const Rows *input) {
    rows->l1_norm = fmax(rows->l1_norm, input->l1_norm);
    rows->l2_norm = fmax(rows->l2_norm, input->l2_norm);
    rows->rests_on_tie |= input->rests_on_tie;
    if (!rows->loss) rows->loss = input->loss;
}

void rows_hold_states(Rows *rows) {
    while (rows->states_held < rows->count && rows->items[rows->states_held].state)
        held_state_retain(rows->items[rows->states_held++].state);
}

void rows_absorb(Rows *rows, const Rows *input) {
    rows_inherit(rows, input);
    rows->is_passed_on = true;
    if (input->references == 1 && !rows->items) {
        Rows *taken = (Rows *)input;
        rows->items = taken->items, rows->capacity = taken->capacity;
        rows->count = taken->count, rows->states_held = taken->states_held;
        taken->items = NULL, taken->states_held = 0;
    } else if (input->count) {
        VECTOR_RESERVE(rows, (size_t)rows->count + input->count);
        memcpy(rows->items + rows->count, input->items, input->count * sizeof(Row));
        rows->count += input->count;
        rows_hold_states(rows);
    }
    rows_release(input);
}

uint32_t key_number_anew(KeyNumbers *numbers, uint32_t key) {
    while (numbers->number_of_key.count <= key) VECTOR_PUSH(&numbers->number_of_key, NO_INDEX);
    numbers->number_of_key.items[key] = numbers->keys.count;
    VECTOR_PUSH(&numbers->keys, key);
    return numbers->keys.count - 1;
}

void key_numbers_free(KeyNumbers *numbers) {
    VECTOR_FREE(&numbers->keys);
    VECTOR_FREE(&numbers->number_of_key);
}

uint32_t rows_first_after(const Row *rows, uint32_t count, int64_t time_ms) {
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (rows[middle].time_ms <= time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int compare_row_times(const void *left, const void *right) {
    const Row *a = left, *b = right;
    return a->time_ms != b->time_ms ? COMPARE(a->time_ms, b->time_ms) : COMPARE(a->key, b->key);
}

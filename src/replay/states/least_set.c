#include "replay/states/least_set.h"

static int compare_numbers(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void least_set_tidy(LeastSet *set) {
    if (set->sorted_count == set->numbers.count) return;
    VECTOR_SORT(&set->numbers, compare_numbers);
    uint64_t *numbers = set->numbers.items;
    uint32_t kept = 1;
    for (uint32_t i = 1; i < set->numbers.count && kept < set->limit; i++)
        if (numbers[i] != numbers[kept - 1]) numbers[kept++] = numbers[i];
    set->sorted_count = set->numbers.count = kept;
}

bool least_set_has(const LeastSet *set, uint64_t number) {
    return set->sorted_count &&
           bsearch(&number, set->numbers.items, set->sorted_count, sizeof number, compare_numbers);
}

void least_set_add(LeastSet *set, uint64_t number) {
    if ((set->sorted_count == set->limit && number > set->numbers.items[set->limit - 1]) ||
        least_set_has(set, number))
        return;
    if (set->numbers.count == set->numbers.capacity) {
        least_set_tidy(set);
        uint32_t wanted = set->numbers.count + set->numbers.count / 2 + 8;
        if (wanted > set->numbers.capacity) {
            set->numbers.items = reallocate(set->numbers.items, wanted, sizeof number);
            set->numbers.capacity = wanted;
        }
    }
    set->numbers.items[set->numbers.count++] = number;
}

void least_set_add_all(LeastSet *set, const LeastSet *other) {
    for (uint32_t i = 0; i < other->numbers.count; i++) least_set_add(set, other->numbers.items[i]);
}

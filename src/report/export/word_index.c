#include "report/export/word_index.h"

#include "frontend/promql/literal.h"

enum { LONGEST_WORD = 63 };

static void add_word(WordIndex *index, const char *word, size_t length, uint32_t number) {
    length = MIN(length, (size_t)LONGEST_WORD);
    index->lengths |= UINT64_C(1) << length;
    uint32_t fresh = index->entries.count;
    uint32_t first = map_intern(&index->first_by_word, hash_bytes(word, length), fresh);
    VECTOR_PUSH(&index->entries, (WordEntry){number, NO_INDEX});
    if (first == fresh) return;
    index->entries.items[fresh].next = index->entries.items[first].next;
    index->entries.items[first].next = fresh;
}

/* Of those before `end`, without a last letter that may be optional. */
static void add_longest_word(WordIndex *index, const char *at, const char *end, uint32_t number) {
    const char *longest = at;
    size_t most = 0;
    for (; at < end; at++) {
        const char *word = at;
        while (is_name_character(*at)) at++;
        size_t length = (size_t)(at - word) - (at > word && *at && strchr("?*{\\", *at));
        if (length > most) longest = word, most = length;
    }
    add_word(index, longest, most, number);
}

/* However its groups nest, a match takes all of some stretch between two bars, unless it can leave
 * a group out. Each stretch is read only as far as its letters surely stand for themselves. */
void word_index_add(WordIndex *index, const char *pattern, uint32_t number) {
    if (strstr(pattern, "(?")) pattern = ""; /* flags may ignore the case */
    bool skips_groups = strstr(pattern, ")?") || strstr(pattern, ")*") || strstr(pattern, "){");
    for (const char *at = pattern;; at++) {
        add_longest_word(index, at, at + strcspn(at, skips_groups ? "|\\[{(" : "|\\[{"), number);
        at += strcspn(at, "|");
        if (!*at) return;
    }
}

static void add_numbers(const WordIndex *index, const char *word, size_t length,
                        IntegerVector *numbers) {
    if (!(index->lengths >> length & 1)) return;
    for (uint32_t i = map_find(&index->first_by_word, hash_bytes(word, length)); i != NO_INDEX;
         i = index->entries.items[i].next)
        VECTOR_PUSH(numbers, index->entries.items[i].number);
}

IntegerVector word_index_find(const WordIndex *index, const char *name) {
    IntegerVector numbers = {0};
    add_numbers(index, name, 0, &numbers);
    for (const char *at = name; index->lengths > 1 && *at; at++)
        for (size_t length = 1; length <= LONGEST_WORD && is_name_character(at[length - 1]);
             length++)
            add_numbers(index, at, length, &numbers);
    integers_make_set(&numbers);
    return numbers;
}

void word_index_free(WordIndex *index) {
    map_free(&index->first_by_word);
    VECTOR_FREE(&index->entries);
}

/* Finds the few of many regular expressions that could match a name, by the words in them. */
#pragma once

#include "base/map.h"
#include "base/vector.h"

typedef struct {
    uint32_t number, next;
} WordEntry;

/* Zeroed, it is empty. */
typedef struct {
    Map first_by_word;
    VECTOR(WordEntry) entries;
    uint64_t lengths; /* a bit for each that some word has */
} WordIndex;

/* A pattern that promises no word, as the empty one, is found for every name. */
void word_index_add(WordIndex *index, const char *pattern, uint32_t number);

/* Ascending: the numbers of all patterns that match, and of some others. The caller frees it. */
IntegerVector word_index_find(const WordIndex *index, const char *name);

void word_index_free(WordIndex *index);

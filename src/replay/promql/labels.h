/* Interned sets of labels. A row's key is the number of its set, and 0 is the empty set. */
#pragma once

#include "replay/machine.h"

typedef struct {
    Symbol name, value;
} Label;

/* A set being edited: in the order of the names' numbers, and without empty values. */
typedef VECTOR(Label) Labels;

typedef struct {
    uint32_t owner, key, result;
} Remembered;

typedef struct Pattern Pattern;

typedef struct {
    Ir *ir;
    Symbol metric_name, le;
    bool has_variables; /* some query has */
    Labels labels;      /* of all sets, one after another */
    IndexVector starts; /* of each set, and the end of the last */
    Map key_by_hash;
    Labels draft;

    /* What was last made of a key, by whom. An entry may be overwritten at any time. */
    Remembered *remembered;
    uint32_t owner_count;

    VECTOR(Pattern *) patterns;
    Map pattern_by_text;
    KeyNumbers numbers[2]; /* scratch, for operators that read no input meanwhile */
} Store;

static inline Store *store_of(const Machine *machine) { return machine->replay->store; }

Store *store_open(Ir *ir);
void store_close(Store *store);

Symbol store_symbol(Store *store, const char *text);

/* The empty symbol if the set has no such label. */
Symbol label_value(const Store *store, uint32_t key, Symbol name);

/* Editing: begin with a set, change it, and get the key of the result. */
void labels_begin(Store *store, uint32_t key);
void labels_set(Store *store, Symbol name, Symbol value); /* the empty value removes the label */
uint32_t labels_finish(Store *store);

uint32_t key_with(Store *store, uint32_t key, Symbol name, Symbol value);
uint32_t key_without_name(Store *store, uint32_t key);

/* Just the labels in the set `names`, or all but them. */
uint32_t key_selected(Store *store, uint32_t key, TermId names, bool keeps_them);

/* The key of its group. `without` drops the metric name too, and a series is its own group. */
uint32_t key_grouped(Store *store, uint32_t key, Grouping grouping, TermId names);

/* As PromQL writes it: name{a="b"}. */
void text_add_labels(Text *text, const Store *store, uint32_t key);

/* Remembering saves working out the same for every sample of a series. Owner 0 is taken. */
enum { REMEMBERED_COUNT = 1 << 14 };

static inline uint32_t store_new_owner(Store *store) { return ++store->owner_count; }

/* The entry for this owner and key. Its result is NO_INDEX until the caller sets it. */
static inline Remembered *remembered(Store *store, uint32_t owner, uint32_t key) {
    Remembered *entry = &store->remembered[(owner * 0x9E3779B1U + key) % REMEMBERED_COUNT];
    if (entry->owner != owner || entry->key != key) *entry = (Remembered){owner, key, NO_INDEX};
    return entry;
}

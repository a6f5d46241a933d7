/* Sorting and grouping tuples. */
#pragma once

#include "replay/sql/expression.h"

typedef struct {
    bool is_descending, has_nulls_first;
} Direction;

typedef struct {
    Expressions keys;
    Direction *directions;
} Ordering;

/* Of a list or a call whose children each have a direction. */
bool resolve_ordering(const Resolver *resolver, TermId items, Ordering *ordering);

/* A row, and what it is sorted by. */
typedef struct {
    const Tuple *tuple;
    const Datum *keys;
    uint32_t position; /* in the input */
} Entry;

/* Their memory, and that of their keys, is a scratch arena's. */
typedef struct {
    Entry *items;
    uint32_t count;
} Entries;

Entries entries_of(const Store *store, const Rows *rows, Arena *arena);

/* Ties go by identity. */
bool entries_sort(const Evaluation *evaluation, const Ordering *ordering, Entries entries,
                  Arena *arena);

/* By their keys alone: 0 for peers. */
int entries_compare(const Ordering *ordering, const Entry *a, const Entry *b);

typedef struct {
    uint32_t keys; /* a tuple */
    Entries members;
} Group;

typedef struct {
    Group *items;
    uint32_t count;
} Groups;

/* The number of the tuple of a row's keys. */
bool evaluate_group(const Evaluation *evaluation, Expressions keys, const Tuple *row,
                    uint32_t *group);

/* In the order in which they first appear. Without keys there is always one. */
bool entries_group(const Evaluation *evaluation, Expressions keys, Entries entries, Arena *arena,
                   Groups *groups);

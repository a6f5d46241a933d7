/* Aggregate calls, computed from all their rows and with none of the states that plans use. */
#pragma once

#include "replay/sql/ordering.h"

typedef struct Reduction Reduction;

typedef struct {
    const char *name;
    const Reduction *reduction; /* NULL for a function that only windows have */
    Expressions arguments;      /* the value comes first, also if WITHIN GROUP names it */
    Expression *filter;
    Ordering order;
    bool is_distinct, is_descending;
    TermId over; /* the window's clauses, or EMPTY_LIST */
} Measure;

bool resolve_measure(const Resolver *resolver, TermId call, Measure *measure);

/* The call that an aggregate of one known measure makes. */
TermId measure_of_aggregate(Ir *ir, const Operation *aggregate);

/* DATUM_NULL if it takes values of any kind. */
DatumKind measure_wanted_kind(const Measure *measure);

bool measure_counts_distinct(const Measure *measure);

/* The column that it gives. */
HeadingColumn measure_column(const Measure *measure, TermId name);

bool measure_over(const Evaluation *evaluation, const Measure *measure, Entries rows,
                  Datum *result);

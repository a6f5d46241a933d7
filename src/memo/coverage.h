/* Coverage: which rows of a source went into a result, apart from what was done to them. */
#pragma once

#include "memo/memo.h"

typedef struct {
    /* Equal for results that do the same to each series, whichever series they select. */
    Hash definition;
    /* The tests that select those series: a set, each of which holds for all of a series or none.
     */
    TermId selection;
} Coverage;

/* Whether patterns and SQL's typed literals count as part of the selection, or of the definition.
 */
typedef enum { LIFT_PLAIN_TESTS, LIFT_PATTERNS } Lifting;

/* Sees through ranges, shifts and per-series aggregates, down to a scan. Any other result is its
 * own definition and selects everything. */
Coverage coverage_of(Memo *memo, GroupId group, Lifting lifting);

/* Whether every row that `narrow` selects, `wide` selects too. */
bool selection_implies(const Ir *ir, TermId narrow, TermId wide);

/* The tests of either selection that follow from both. */
TermId selection_covering(Ir *ir, TermId one, TermId other);

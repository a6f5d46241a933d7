/* Finds the candidates that no plan can use, and says why when asked. */
#pragma once

#include "memo/memo.h"

/* Sets every candidate's fate. Needs memo_sort and the edges. */
void eliminate_dead_candidates(Memo *memo);

/* One way from a dead candidate to the root of its trouble. */
typedef struct {
    Verdict verdict;
    EdgeId edge;                     /* that fails; no id for VERDICT_NO_CONSUMER */
    uint32_t first_step, step_count; /* the dead candidates on the way, nearest first */
} Cause;

typedef struct {
    VECTOR(Cause) causes;
    VECTOR(CandidateId) steps;
    /* For each offer, the edges that leave it and the candidates that make it, as linked lists. */
    uint32_t *first_edge, *next_edge, *first_maker, *next_maker;
} CauseFinder;

CauseFinder cause_finder_open(const Memo *memo);
void cause_finder_close(CauseFinder *finder);

/* Replaces `causes` with every root cause, each by a shortest way. */
void find_causes(CauseFinder *finder, const Memo *memo, CandidateId dead);

const char *verdict_name(Verdict verdict);

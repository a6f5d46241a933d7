/* A query's result at one moment, in a form that can be compared in any language. */
#pragma once

#include "replay/engine.h"

typedef struct {
    const Step *step;
    const Rows *rows;  /* NULL if the evaluation failed; the machine says why */
    AnswerCells cells; /* by identity, then by value */
} Result;

Result result_at(Machine *machine, const Step *step, int64_t time_ms);
void result_free(Result *result);

/* Equal but for rounding. All NaNs are equal. */
bool numbers_agree(double a, double b);

/* A cell of each of two results, or NULL on the side that lacks it. */
typedef struct {
    const AnswerCell *left, *right;
    uint32_t next_left, next_right;
} CellPair;

/* Steps `pair`, zeroed at first, through both results. */
bool next_pair(const Result *left, const Result *right, CellPair *pair);

static inline bool pair_agrees(CellPair pair) {
    return pair.left && pair.right && numbers_agree(pair.left->value, pair.right->value);
}

bool same_identities(const Result *left, const Result *right);

/* `{job="a"} is 3, and should be 4`, where the right side has what should be. */
void describe_pair(Replay *replay, const Result *left, const Result *right, CellPair pair,
                   Text *text);

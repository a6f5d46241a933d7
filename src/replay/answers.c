#include "replay/answers.h"

#include "replay/exact.h"

#include <math.h>

#define ROUNDING 1e-9

static int compare_identities(const AnswerCell *a, const AnswerCell *b) {
    return a->identity.low != b->identity.low ? COMPARE(a->identity.low, b->identity.low)
                                              : COMPARE(a->identity.high, b->identity.high);
}

static int compare_cells(const void *left, const void *right) {
    const AnswerCell *a = left, *b = right;
    int order = compare_identities(a, b);
    return order ? order : compare_numbers(&a->value, &b->value);
}

Result result_at(Machine *machine, const Step *step, int64_t time_ms) {
    Result result = {.step = step, .rows = machine_read(machine, step, moment_at(time_ms))};
    if (result.rows)
        machine->replay->engine->list_cells(machine->replay, step, result.rows, &result.cells);
    VECTOR_SORT(&result.cells, compare_cells);
    return result;
}

void result_free(Result *result) {
    rows_release(result->rows);
    VECTOR_FREE(&result->cells);
}

bool numbers_agree(double a, double b) {
    if (!isfinite(a) || !isfinite(b)) return a == b || (isnan(a) && isnan(b));
    return fabs(a - b) <= ROUNDING * fmax(fabs(a), fabs(b));
}

bool next_pair(const Result *left, const Result *right, CellPair *pair) {
    pair->left = pair->next_left < left->cells.count ? &left->cells.items[pair->next_left] : NULL;
    pair->right =
        pair->next_right < right->cells.count ? &right->cells.items[pair->next_right] : NULL;
    int order = pair->left && pair->right ? compare_identities(pair->left, pair->right) : 0;
    if (order < 0) pair->right = NULL;
    if (order > 0) pair->left = NULL;
    pair->next_left += pair->left != NULL;
    pair->next_right += pair->right != NULL;
    return pair->left || pair->right;
}

bool same_identities(const Result *left, const Result *right) {
    for (CellPair pair = {0}; next_pair(left, right, &pair);)
        if (!pair.left || !pair.right) return false;
    return true;
}

void describe_pair(Replay *replay, const Result *left, const Result *right, CellPair pair,
                   Text *text) {
    const Result *shown = pair.right ? right : left;
    const AnswerCell *cell = pair.right ? pair.right : pair.left;
    CHECK(cell);
    replay->engine->describe_row(replay, shown->step, &shown->rows->items[cell->row], text);
    if (pair.left && pair.right)
        text_format(text, " is %.12g, and should be %.12g", pair.left->value, pair.right->value);
    else
        text_add(text, pair.left ? " should not be in the result" : " is missing from the result");
}

#pragma once

#include "ir/ir.h"

/* Both must be of one Ir. */
static inline bool same_tree(const Node *a, const Node *b) {
    if (!SAME_ID(a->operation, b->operation) || a->input_count != b->input_count) return false;
    for (uint32_t i = 0; i < a->input_count; i++)
        if (!same_tree(a->inputs[i], b->inputs[i])) return false;
    return true;
}

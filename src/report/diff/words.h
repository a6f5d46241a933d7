/* Words for the fields, nodes and routes of a plan that was read back. */
#pragma once

#include "report/diff/read_plan.h"

/* Whether they differ by more than the last printed digits. Either may be NULL. */
bool fields_differ(const Field *before, const Field *after);

/* "window 1m became 5m", "no longer assumes that ...". Either field may be NULL. */
void describe_field_change(const Symbols *symbols, const Field *before, const Field *after,
                           Text *text);

/* "DDSketch alpha 0.02"; nothing for a node without states. */
void describe_summary(const ReadPlan *plan, const Record *node, Text *text);

/* "DDSketch alpha 0.02 in 1m windows at ingestion", or "exact from raw data". */
void describe_nodes(const ReadPlan *plan, const IndexVector *route, Text *text);

static inline bool field_is_of_summary(const Symbols *symbols, const Field *field) {
    return string_starts_with(symbol_text(symbols, field->key), "summary.");
}

/* Two sums of the same samples are equal to the last bit, and rules count on it:
 *   sum(rate(hits{code="200"}[5m])) / sum(rate(hits[5m])) < 1
 * is silent while nothing fails. With one side added up in another order, it would fire. */
#pragma once

#include "report/export/semantics.h"

/* Found over all queries, since one may compare what others record. */
typedef struct {
    const Memo *whole;
    uint8_t *traits;  /* per group of that */
    bool *is_weighed; /* per query: another compares or subtracts what it records */
} Ties;

Ties ties_find(const Memo *whole, const RuleSet *rules);
void ties_free(Ties *ties);

/* For a memo of some rules, whose own are its first `written` groups. The behaviours of the roots
 * of weighed rules say `is_tied` already. Sums on which a tie rests then get no rollups and no
 * stand-ins for their inputs. */
void ties_keep(const Ties *ties, const Memo *memo, uint32_t written, Behaviour *behaviours);

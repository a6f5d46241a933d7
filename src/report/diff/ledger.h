/* Gathers findings. Those with the same words become one, with all their subjects. */
#pragma once

#include "report/diff/findings.h"

typedef struct {
    Finding finding;
    StringVector subjects;
} LedgerEntry;

typedef struct {
    Arena *arena;
    Text words; /* of the next finding */
    VECTOR(LedgerEntry) entries;
    Map entry_of_words, named_subjects;
} Ledger;

/* Takes the words, and clears them. The subject may be empty. */
void ledger_note(Ledger *ledger, FindingKind kind, const char *subject, double cost_change);

/* The findings in order, in the arena. Frees the rest. */
Findings ledger_close(Ledger *ledger);

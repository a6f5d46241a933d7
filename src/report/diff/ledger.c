#include "report/diff/ledger.h"

#include <math.h>

void ledger_note(Ledger *ledger, FindingKind kind, const char *subject, double cost_change) {
    Hash words = hash_combine(map_key(kind, 0, 0, 0), hash_string(text_string(&ledger->words)));
    uint32_t index = map_intern(&ledger->entry_of_words, words, ledger->entries.count);
    if (index == ledger->entries.count) {
        Finding finding = {kind, .words = arena_string(ledger->arena, text_string(&ledger->words))};
        VECTOR_PUSH(&ledger->entries, (LedgerEntry){.finding = finding});
    }
    text_clear(&ledger->words);
    LedgerEntry *entry = &ledger->entries.items[index];
    entry->finding.cost_change += cost_change;
    uint32_t fresh = ledger->named_subjects.count;
    if (*subject && map_intern(&ledger->named_subjects, hash_combine(words, hash_string(subject)),
                               fresh) == fresh)
        VECTOR_PUSH(&entry->subjects, arena_string(ledger->arena, subject));
}

static int most_urgent_first(const void *left, const void *right) {
    const Finding *a = left, *b = right;
    int order = COMPARE(b->kind == FINDING_FAILING, a->kind == FINDING_FAILING);
    if (!order) order = COMPARE(a->kind == FINDING_ESTIMATE, b->kind == FINDING_ESTIMATE);
    if (!order) order = COMPARE(fabs(b->cost_change), fabs(a->cost_change));
    if (!order) order = COMPARE(a->kind, b->kind);
    return order ? order : strcmp(a->words, b->words);
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

Findings ledger_close(Ledger *ledger) {
    Findings findings = {ARENA_NEW(ledger->arena, Finding, ledger->entries.count),
                         ledger->entries.count};
    for (uint32_t i = 0; i < findings.count; i++) {
        StringVector *subjects = &ledger->entries.items[i].subjects;
        Finding *finding = &findings.items[i];
        *finding = ledger->entries.items[i].finding;
        if (finding_is_about_sources(finding)) VECTOR_SORT(subjects, by_name);
        finding->subjects = ARENA_NEW(ledger->arena, const char *, subjects->count);
        for (; finding->subject_count < subjects->count; finding->subject_count++)
            finding->subjects[finding->subject_count] = subjects->items[finding->subject_count];
        VECTOR_FREE(subjects);
    }
    qsort(findings.items, findings.count, sizeof(Finding), most_urgent_first);
    text_free(&ledger->words);
    VECTOR_FREE(&ledger->entries);
    map_free(&ledger->entry_of_words);
    map_free(&ledger->named_subjects);
    return findings;
}

/* Stage 2: when each candidate may run, and how long its result may live.
 *
 * A candidate's physical alternatives are a bit set. A physical edge is a logical edge together
 * with alternatives_readable_by, so none is stored. */
#pragma once

#include "memo/late_rows.h"

typedef enum {
    AT_QUERY,          /* for one reader */
    AT_QUERY_SHARED,   /* for every reader in one evaluation */
    AT_QUERY_KEPT,     /* across evaluations */
    AT_INGESTION,      /* as rows arrive, and passed straight on */
    AT_INGESTION_KEPT, /* as rows arrive, and kept */
    ALTERNATIVE_COUNT
} Alternative;

typedef uint8_t AlternativeSet;
#define ALTERNATIVE_BIT(alternative) ((AlternativeSet)(1U << (alternative)))

typedef enum {
    NOT_PRUNED,
    PRUNED_COUNT_MIN_WEIGHTS,
    PRUNED_NO_INGESTION_PIPELINE,
    PRUNED_RAW_DATA_NOT_RETAINED,
    PRUNED_RESULTS_NOT_RETAINED,
    PRUNED_NO_BUILDABLE_PRODUCER,
    PRUNED_REACHES_NO_OUTPUT,
    PRUNED_SUMMARY_NOT_SUPPORTED,
    PRUNED_COUNTER_SEMANTICS,
    PRUNED_NOT_MERGEABLE,
    PRUNED_EXCLUDED,
} PruneReason;

/* One row for each of the memo's candidates. */
#define PHYSICAL_COLUMNS(COLUMN)                                                                   \
    COLUMN(AlternativeSet, usable, U8)                                                             \
    COLUMN(uint32_t, prune_reasons, U32) /* four bits for each alternative that was offered */

DEFINE_TABLE(PhysicalTable, physical_table, PHYSICAL_COLUMNS)

PhysicalTable physical_expand(const Memo *memo);

static inline bool alternative_is_at_ingestion(Alternative alternative) {
    return alternative == AT_INGESTION || alternative == AT_INGESTION_KEPT;
}

static inline bool alternative_is_kept(Alternative alternative) {
    return alternative == AT_QUERY_KEPT || alternative == AT_INGESTION_KEPT;
}

/* A query reads its output as a query-time consumer does. */
static inline AlternativeSet alternatives_readable_by(Alternative consumer) {
    if (alternative_is_at_ingestion(consumer))
        return ALTERNATIVE_BIT(AT_INGESTION) | ALTERNATIVE_BIT(AT_INGESTION_KEPT);
    return (ALTERNATIVE_BIT(ALTERNATIVE_COUNT) - 1) & ~ALTERNATIVE_BIT(AT_INGESTION);
}

static inline PruneReason physical_prune_reason(const PhysicalTable *physical,
                                                CandidateId candidate, Alternative alternative) {
    return physical->prune_reasons[candidate.index] >> 4 * alternative & 0xF;
}

/* The width of the windows that a range, or a part of one, takes; 0 if it takes rows. */
static inline int64_t interval_window_ms(const Memo *memo, GroupId interval) {
    const Operation *stream = stream_operation(memo, interval);
    return stream->kind == OPERATOR_WINDOW_CHAIN ? stream->step_ms : 0;
}

static inline bool chain_reads_windows(const Memo *memo, CandidateId candidate) {
    return candidate_operation(memo, candidate)->kind == OPERATOR_WINDOW_CHAIN &&
           group_family(memo, candidate_input(memo, candidate, 0));
}

/* The scan or steps whose rows are in a chain's windows. */
static inline GroupId rows_of_chain(const Memo *memo, GroupId chain) {
    GroupId input = group_input(memo, chain, 0);
    return group_family(memo, input) ? group_input(memo, input, 0) : input;
}

/* How long beforehand a reader must be known, to read a kept chain back to `need_ms`. Steps look
 * further back themselves, so their chain is read only in a steady state. A running total
 * starts earlier than its window does. */
static inline int64_t notice_for_windows_ms(const Memo *memo, GroupId chain, int64_t need_ms) {
    return group_operation(memo, rows_of_chain(memo, chain))->kind == OPERATOR_STEPS
               ? INT64_MAX
               : need_ms + group_operation(memo, chain)->range_ms;
}

/* What the data or the deployment has against one alternative, whatever its neighbours do. */
PruneReason physical_objection(const Memo *memo, CandidateId candidate, Alternative alternative);

/* As plans and memos spell them. */
const char *alternative_timing(Alternative alternative);
const char *alternative_lifetime(Alternative alternative);
const char *prune_reason_name(PruneReason reason);

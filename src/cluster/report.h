/* What rank 0 learns of some finished workloads, as one message. Their owner formats all the text,
 * which leaves rank 0 only to copy it. */
#pragma once

#include "cluster/outcome.h"
#include "store/shard.h"

/* Starts the message. Entries follow, in corpus order and at any alignment. */
typedef struct {
    ShardName shard; /* empty if nothing is stored */
    uint32_t count;
} Report;

/* The parts of the record follow it. */
typedef struct {
    size_t corpus_index;
    size_t lengths[RECORD_PART_COUNT];
    bool reused;
} ReportEntry;

Text report_of(ShardName shard, const ShardWorkloads *workloads);

ReportEntry report_entry_at(const char *bytes);

/* The length of the entry and its parts up to this one, or with RECORD_PART_COUNT, of it all. */
size_t report_offset(const ReportEntry *entry, RecordPart part);

Outcome report_outcome_at(const char *bytes);

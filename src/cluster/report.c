#include "cluster/report.h"

Text report_of(ShardName shard, const ShardWorkloads *workloads) {
    size_t length = sizeof(Report);
    for (uint32_t i = 0; i < workloads->count; i++)
        length += sizeof(ReportEntry) + shard_workload_bytes(&workloads->items[i]) -
                  workloads->items[i].tables.bytes;
    Text body = {0};
    text_make_room(&body, length);
    text_add_bytes(&body, (const char *)&(Report){shard, workloads->count}, sizeof(Report));
    for (uint32_t i = 0; i < workloads->count; i++) {
        const ShardWorkload *workload = &workloads->items[i];
        ReportEntry entry = {.corpus_index = (size_t)workload->corpus_index,
                             .reused = workload->was_read};
        for (RecordPart part = 0; part < RECORD_PART_COUNT; part++)
            entry.lengths[part] = workload->record[part].length;
        text_add_bytes(&body, (const char *)&entry, sizeof entry);
        for (RecordPart part = 0; part < RECORD_PART_COUNT; part++)
            text_add_bytes(&body, workload->record[part].bytes, entry.lengths[part]);
    }
    return body;
}

ReportEntry report_entry_at(const char *bytes) {
    ReportEntry entry;
    memcpy(&entry, bytes, sizeof entry);
    return entry;
}

size_t report_offset(const ReportEntry *entry, RecordPart part) {
    size_t offset = sizeof *entry;
    for (RecordPart before = 0; before < part; before++) offset += entry->lengths[before];
    return offset;
}

Outcome report_outcome_at(const char *bytes) {
    ReportEntry entry = report_entry_at(bytes);
    Outcome outcome;
    CHECK(entry.lengths[RECORD_OUTCOME] == sizeof outcome);
    memcpy(&outcome, bytes + report_offset(&entry, RECORD_OUTCOME), sizeof outcome);
    return outcome;
}

/* What rank 0 learns of a finished batch, as one message. The owner formats all the text, which
 * leaves rank 0 only to copy it. */
#pragma once

#include "base/hash.h"
#include "cluster/rank.h"

typedef enum {
    SECTION_OUTCOMES, /* an array of Outcome; first, so that it is aligned */
    SECTION_TARGETS,  /* each workload's matched_targets; aligned too */
    SECTION_PLANS,    /* lines of plans.jsonl */
    SECTION_ROWS,     /* rows of summary.csv */
    SECTION_MESSAGES, /* for standard error */
    SECTION_MILP,     /* for --write-milp */
    SECTION_COUNT
} Section;

/* One workload's share of a report. */
typedef struct {
    Text sections[SECTION_COUNT];
} ReportPart;

/* The sections follow it in memory. */
typedef struct {
    Range range;
    Hash shard_hash;
    size_t lengths[SECTION_COUNT];
} Report;

/* Joins one part per workload of the range. */
Text report_join(Range range, Hash shard_hash, const ReportPart *parts);

static inline const Report *report_in(const Text *body) { return (const Report *)body->bytes; }
const void *report_section(const Report *report, Section section);

#include "cluster/report.h"

Text report_join(Range range, Hash shard_hash, const ReportPart *parts) {
    Report report = {.range = range, .shard_hash = shard_hash};
    for (Section section = 0; section < SECTION_COUNT; section++)
        for (size_t i = 0; i < range.count; i++)
            report.lengths[section] += parts[i].sections[section].length;

    Text body = {0};
    text_add_bytes(&body, (const char *)&report, sizeof report);
    for (Section section = 0; section < SECTION_COUNT; section++)
        for (size_t i = 0; i < range.count; i++)
            text_add_bytes(&body, parts[i].sections[section].bytes,
                           parts[i].sections[section].length);
    return body;
}

const void *report_section(const Report *report, Section section) {
    const char *start = (const char *)(report + 1);
    for (Section before = 0; before < section; before++) start += report->lengths[before];
    return start;
}

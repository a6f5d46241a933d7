/* A query's latency, from the executions below its output. */
#include "tests/optimality/brute_force.h"

typedef struct {
    Map seen;
    double run_seconds, compaction_seconds;
} Total;

static void add_reached(const BruteForce *all, uint32_t index, Total *total) {
    uint32_t fresh = total->seen.count;
    if (map_intern(&total->seen, map_key(index, 0, 0, 0), fresh) != fresh) return;
    const Execution *execution = &all->executions.items[index];
    total->run_seconds += execution->run_seconds;
    total->compaction_seconds = fmax(total->compaction_seconds, execution->compaction_seconds);
    if (execution->is_kept) return;
    for (uint32_t i = 0; i < all->memo->candidates.input_count[execution->candidate.index]; i++)
        add_reached(all, execution->reads[i].execution, total);
}

bool is_fast_enough(const BruteForce *all, uint32_t execution, uint32_t query) {
    StatedNumber limit_ms = all->memo->workload->queries.items[query].max_latency_ms;
    if (!limit_ms.stated) return true;
    Total total = {0};
    add_reached(all, execution, &total);
    map_free(&total.seen);
    return within_limit(1000 * (total.run_seconds + total.compaction_seconds), limit_ms.value);
}

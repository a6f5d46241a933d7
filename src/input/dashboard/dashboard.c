#include "input/dashboard/dashboard.h"

#include "base/duration.h"

static const Value *unwrap(const Value *root) {
    const Value *inner = value_get(root, "dashboard");
    return inner ? inner : root;
}

bool dashboard_is(const Value *root) {
    return value_get(unwrap(root), "panels") || value_get(unwrap(root), "rows");
}

static void read_panel(Workload *workload, const Value *panel, Schedule schedule) {
    const char *title = value_peek_name(panel, "title");
    FOR_EACH_CHILD(target, value_get(panel, "targets")) {
        const char *text = value_peek_name(target, "expr");
        if (!text) continue;
        Query query = {.name = title ? arena_string(&workload->arena, title) : NULL,
                       .text = arena_string(&workload->arena, text),
                       .origin = value_get(target, "expr")->position,
                       .schedule = schedule};
        VECTOR_PUSH(&workload->queries, query);
    }
    FOR_EACH_CHILD(row, value_get(panel, "rows")) read_panel(workload, row, schedule);
    FOR_EACH_CHILD(inner, value_get(panel, "panels")) read_panel(workload, inner, schedule);
}

void dashboard_read(WorkloadReader *reader, const Value *root) {
    Schedule schedule = {.kind = SCHEDULE_INTERVAL, .interval_ms = 60 * 1000};
    const char *refresh = value_peek_name(unwrap(root), "refresh");
    int64_t interval_ms;
    if (refresh && duration_parse(refresh, strlen(refresh), &interval_ms) && interval_ms)
        schedule.interval_ms = interval_ms;
    read_panel(reader->workload, unwrap(root), schedule);
}

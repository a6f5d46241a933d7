#include "workload/workload.h"

const char *query_status_name(QueryStatus status) {
    static const char *const names[] = {"planned", "unreadable", "infeasible", "skipped"};
    return names[status];
}

void workload_free(Workload *workload) {
    VECTOR_FREE(&workload->queries);
    VECTOR_FREE(&workload->warnings);
    VECTOR_FREE(&workload->matched_targets);
    VECTOR_FREE(&workload->unread);
    catalog_free(&workload->catalog);
    facts_free(&workload->facts);
    arena_free(&workload->arena);
    *workload = (Workload){0};
}

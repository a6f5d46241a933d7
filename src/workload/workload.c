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

Workload workload_borrow(const Workload *lender) {
    return (Workload){.id = lender->id,
                      .facts = lender->facts,
                      .catalog = lender->catalog,
                      .deployment = lender->deployment};
}

void workload_return(Workload *borrowed) {
    VECTOR_FREE(&borrowed->queries);
    VECTOR_FREE(&borrowed->warnings);
    arena_free(&borrowed->arena);
}

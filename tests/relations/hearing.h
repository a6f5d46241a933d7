/* Queries as we evaluate them, beside what PostgreSQL makes of their text on the same rows. */
#pragma once

#include "replay/sql/store.h"
#include "tests/support/test.h"

typedef struct Case Case;

/* Zeroed, it has no cases. They are all put to PostgreSQL at once. */
typedef struct {
    Text script;
    Pool values;
    VECTOR(Case *) cases;
} Hearing;

/* Adds each of the workload's queries, on rows that are generated for it. */
void hearing_add(Hearing *hearing, const Workload *workload, uint64_t seed);

typedef struct {
    uint32_t cases, agreed, with_rows;
    uint32_t failed_in_both;
} Ruling;

/* A case with different answers fails the test. Frees the hearing. */
Ruling hearing_close(Hearing *hearing);

/* What the files of one workload have stated so far, and where: two files may repeat a fact but
 * not disagree about it. A zeroed Claims is empty and ready. */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "input/value.h"

typedef struct {
    double content;
    Position position; /* without a line once the claim is withdrawn */
} Claim;

typedef struct {
    VECTOR(Claim) all;
    Map by_subject;
    IndexVector unsettled;
} Claims;

/* NULL if nothing is stated. Valid until the next claims_state. */
const Claim *claims_find(const Claims *claims, Hash subject);

/* Records that `value`, unless absent, says `content` about `subject`. */
bool claims_state(Claims *claims, Hash subject, double content, const Value *value, Error *error);

/* Keeps or withdraws the claims made since the last call: a file that fails states nothing. */
void claims_settle(Claims *claims, bool keep);

void claims_free(Claims *claims);

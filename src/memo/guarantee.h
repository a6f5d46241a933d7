/* What one size of sketch guarantees: its family's bound, or what the deployment has measured. */
#pragma once

#include "memo/memo.h"

/* The sizes of a family that the deployment has measured. `position` starts at 0. */
bool next_measured_size(const Deployment *deployment, const Family *family, uint32_t *position,
                        Parameters *size);

bool summary_has_bound(const Memo *memo, SummaryId summary, const Answer *answer);

/* As answer_guarantee. */
Guarantee summary_guarantee(const Memo *memo, SummaryId summary, const Answer *answer,
                            double failure_probability);

/* What one size of sketch guarantees: its family's bound, or what the deployment has measured. */
#pragma once

#include "memo/memo.h"

/* The sizes of a family that the deployment has measured. `position` starts at 0. */
bool next_measured_size(const Deployment *deployment, const Family *family, uint32_t *position,
                        Parameters *size);

/* What was measured of one state says nothing of a merge that can lose keys. */
bool summary_has_bound(const Memo *memo, SummaryId summary, const Answer *answer, bool merged);

/* Both as answer_guarantee. */
Guarantee size_guarantee(const Deployment *deployment, const Family *family, const Parameters *size,
                         const Answer *answer, BoundTerms terms, double failure_probability);
Guarantee summary_guarantee(const Memo *memo, SummaryId summary, const Answer *answer, bool merged,
                            double failure_probability);

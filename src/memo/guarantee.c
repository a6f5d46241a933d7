#include "memo/guarantee.h"

#include <math.h>

bool next_measured_size(const Deployment *deployment, const Family *family, uint32_t *position,
                        Parameters *size) {
    while (*position < deployment->measured_guarantee_count) {
        const MeasuredGuarantee *measured = &deployment->measured_guarantees[(*position)++];
        if (strcmp(measured->family, family->name) != 0) continue;
        *size = (Parameters){0};
        for (uint32_t i = 0; i < measured->parameter_count; i++)
            for (size_t j = 0; j < MAX_PARAMETERS && family->parameter_names[j]; j++)
                if (strcmp(measured->parameters[i].name, family->parameter_names[j]) == 0)
                    size->value[j] = measured->parameters[i].value;
        return true;
    }
    return false;
}

/* The least measured error that fails rarely enough. False if nothing was measured at all. */
static bool find_measured(const Deployment *deployment, const Family *family,
                          const Parameters *wanted, const Answer *answer, bool merged,
                          double failure_probability, Guarantee *best) {
    if (merged && answer->lost_in_merge) return false;
    bool found = false;
    *best = (Guarantee){INFINITY, 1};
    Parameters size;
    for (uint32_t position = 0; next_measured_size(deployment, family, &position, &size);) {
        const MeasuredGuarantee *measured = &deployment->measured_guarantees[position - 1];
        bool same =
            strcmp(measured->readout, answer->readout) == 0 && parameters_equal(&size, wanted);
        found |= same;
        if (same && within_limit(measured->failure_probability, failure_probability) &&
            measured->error < best->error)
            *best = (Guarantee){measured->error, measured->failure_probability};
    }
    return found;
}

bool summary_has_bound(const Memo *memo, SummaryId summary, const Answer *answer, bool merged) {
    Guarantee measured;
    return answer_bound(answer, (BoundTerms){memo->has_tight_bounds, merged}) ||
           find_measured(&memo->workload->deployment,
                         family_of(memo->summaries.items[summary.index].family),
                         summary_parameters(memo, summary), answer, merged, 1, &measured);
}

Guarantee size_guarantee(const Deployment *deployment, const Family *family, const Parameters *size,
                         const Answer *answer, BoundTerms terms, double failure_probability) {
    Guarantee measured;
    if (find_measured(deployment, family, size, answer, terms.merged, failure_probability,
                      &measured))
        return measured;
    return answer_guarantee(answer, terms, size, failure_probability);
}

Guarantee summary_guarantee(const Memo *memo, SummaryId summary, const Answer *answer, bool merged,
                            double failure_probability) {
    return size_guarantee(&memo->workload->deployment,
                          family_of(memo->summaries.items[summary.index].family),
                          summary_parameters(memo, summary), answer,
                          (BoundTerms){memo->has_tight_bounds, merged}, failure_probability);
}

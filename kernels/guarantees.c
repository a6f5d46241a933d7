#include "kernels/kernels.h"

#include "memo/guarantee.h"

void kernel_guarantees(Memo *memo, uint32_t first) {
    GuaranteeTable *table = &memo->guarantees;
    /* A row can take a bisection, so far fewer of them are worth a thread. */
#pragma omp parallel for schedule(dynamic, 64) if (table->count - first > PARALLEL_ROWS / 20)
    for (uint32_t row = first; row < table->count; row++) {
        const Summary *summary = &memo->summaries.items[table->summary[row].index];
        const Answer *answer = family_answer(family_of(summary->family), table->function[row]);
        Guarantee guarantee = summary_guarantee(memo, table->summary[row], answer,
                                                table->merged[row], table->allowed_failure[row]);
        table->error[row] = guarantee.error;
        table->failure[row] = guarantee.failure_probability;
    }
}

#include "kernels/kernels.h"

#include <math.h>

void kernel_step_caps(const Memo *memo, StepTable *steps) {
    const DemandTable *demands = &memo->demands;
#pragma omp parallel for schedule(static) if (steps->count > PARALLEL_ROWS)
    for (uint32_t row = 0; row < steps->count; row++) {
        uint32_t demand = steps->demand[row];
        double error = demands->error[demand], factor = steps->factor[row];
        double per_value = demands->failure_per_value[demand];
        double in_all = demands->failure_in_all[demand];
        if (factor == 0 && error > 0) {
            /* The input's values do not matter. An exact target still takes no sketch. */
            error = per_value = in_all = INFINITY;
        } else if (factor > 0) {
            error = fmin(steps->largest_error[row], error / factor);
        }
        if (steps->reduces[row]) {
            /* Any value of the input can spoil any value of the output. */
            in_all = fmax(in_all, per_value);
            per_value = in_all >= 1 ? INFINITY : 0;
        }
        steps->error[row] = error;
        steps->failure_per_value[row] = per_value;
        steps->failure_in_all[row] = in_all;
    }
}

void kernel_readout_caps(const Memo *memo, ArrivalTable *arrivals) {
    const DemandTable *demands = &memo->demands;
#pragma omp parallel for schedule(static) if (arrivals->count > PARALLEL_ROWS)
    for (uint32_t row = 0; row < arrivals->count; row++) {
        CandidateId readout = arrivals->readout[row];
        const Answer *answer = candidate_answer(memo, readout);
        double per_value = demands->failure_per_value[arrivals->demand[row]];
        double in_all = demands->failure_in_all[arrivals->demand[row]];
        double values = memo->groups.value_bound[candidate_input(memo, readout, 0).index];
        if (answer->function == FUNCTION_TOPK) per_value /= values;

        double failure = fmax(per_value, in_all / values);
        if (answer->certain || in_all >= 1) failure = 1;
        arrivals->failure[row] = failure == 0 && in_all > 0 ? NAN : failure;
    }
}

#include "replay/prediction.h"

#include "cost/costs.h"
#include "replay/operators.h"

#include <math.h>

/* The layout of the states that each step gives; zeroed where it gives none. */
static StateLayout *step_layouts(const Program *plan, const StepWork *work,
                                 const Calibration *calibration) {
    StateLayout *layouts = ALLOCATE(StateLayout, plan->steps.count);
    CostModel model = cost_model(COSTS_MEASURED, calibration->deployment);
    StateContents *contents = ALLOCATE(StateContents, plan->steps.count);
    for (uint32_t i = 0; i < plan->steps.count; i++) {
        const Step *step = plan->steps.items[i];
        if (step->obstacle || !step_gives_states(step)) continue;
        Work done = work[i].per_second;
        double items = done.items_in_states / done.rows_made,
               span = fmin(done.spans_of_states / done.rows_made, 700);
        contents[i] = done.rows_made > 0 ? (StateContents){done.rows_in_states / done.rows_made,
                                                           items, exp(span), false, items}
                                         : contents[step->inputs[0]->number];
        layouts[i] = calibrated_layout(calibration, &model, family_of(step->operation.family),
                                       &step->parameters, contents[i]);
    }
    free(contents);
    return layouts;
}

Activity *step_activities(const Replay *replay, const Program *plan, const StepWork *work,
                          const Calibration *calibration) {
    Activity *activities = ALLOCATE(Activity, plan->steps.count);
    StateLayout *layouts = step_layouts(plan, work, calibration);
    for (uint32_t i = 0; i < plan->steps.count; i++) {
        const Step *step = plan->steps.items[i];
        Work done = work[i].per_second;
        activities[i] = (Activity){.ir = &replay->ir,
                                   .operation = &step->operation,
                                   .is_sql = replay->language != LANGUAGE_PROMQL,
                                   .runs = done.runs,
                                   .rows_read = done.rows_read,
                                   .rows_made = done.rows_made + done.rows_passed};
        if (step->obstacle || !step->input_count) continue;
        const Step *input = step->inputs[0];
        if (operator_takes_interval(step->operation.kind))
            activity_add_stream(
                &activities[i],
                &(input->operation.kind == OPERATOR_TIME_SHIFT ? input->inputs[0] : input)
                     ->operation);
        if (!operator_works_on_states(step->operation.kind)) continue;
        activity_add_states(&activities[i], family_of(step->operation.family),
                            step_gives_states(input),
                            layouts[step_gives_states(input) ? input->number : i]);
    }
    free(layouts);
    return activities;
}

static double bytes_of(StepWork work) {
    return work.bytes_held +
           (work.per_second.runs > 0 ? work.per_second.bytes_made / work.per_second.runs : 0);
}

Footprint footprint_measured(const Program *plan, const StepWork *work) {
    Footprint total = {0};
    for (uint32_t i = 0; i < plan->steps.count; i++) {
        total.cpu_seconds += work[i].per_second.cpu_seconds;
        total.bytes += bytes_of(work[i]);
    }
    return total;
}

Footprint footprint_predicted(const Replay *replay, const Program *plan, const StepWork *work) {
    Calibration calibration = calibration_open(&replay->workload->deployment);
    Activity *activities = step_activities(replay, plan, work, &calibration);
    StateLayout *layouts = step_layouts(plan, work, &calibration);
    Footprint total = {0};
    for (uint32_t i = 0; i < plan->steps.count; i++) {
        Work done = work[i].per_second;
        if (done.runs == 0) continue;
        total.cpu_seconds += 1e-9 * calibrated_nanoseconds(&calibration, &activities[i]);
        total.bytes +=
            (work[i].rows_held + done.rows_made / done.runs) * fmax(layouts[i].bytes, SAMPLE_BYTES);
    }
    free(layouts);
    free(activities);
    calibration_close(&calibration);
    return total;
}

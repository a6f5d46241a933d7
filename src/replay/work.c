#include "replay/work.h"

#include "replay/summaries.h"

#include <math.h>
#include <time.h>

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void work_add(Work *total, Work part, double factor) {
    total->runs += factor * part.runs;
    total->rows_read += factor * part.rows_read;
    total->rows_made += factor * part.rows_made;
    total->bytes_made += factor * part.bytes_made;
    total->cpu_seconds += factor * part.cpu_seconds;
    total->rows_passed += factor * part.rows_passed;
    total->rows_in_states += factor * part.rows_in_states;
    total->items_in_states += factor * part.items_in_states;
    total->spans_of_states += factor * part.spans_of_states;
}

static void charge(Meter *meter, const Step *step, Work work) {
    Hash key = map_key(step->number, meter->payer ? meter->payer->number : NO_INDEX, 0, 0);
    uint32_t index = map_intern(&meter->account_by_steps, key, meter->accounts.count);
    if (index == meter->accounts.count)
        VECTOR_PUSH(&meter->accounts, (Account){.step = step, .payer = meter->payer});
    work_add(&meter->accounts.items[index].work, work,
             meter->payer ? 1 : meter->requests_per_second);
}

static double bytes_of(const Rows *rows) {
    double bytes = (double)rows->count * sizeof(Row);
    for (uint32_t i = 0; i < rows->states_held; i++)
        bytes += (double)held_state_bytes(rows->items[i].state);
    return bytes;
}

MeterMark meter_enter(Meter *meter) {
    if (!meter) return (MeterMark){0};
    MeterMark mark = {thread_seconds(), meter->inner_seconds};
    meter->inner_seconds = 0;
    return mark;
}

void meter_leave(Meter *meter, MeterMark mark, const Step *step, uint32_t rows_read,
                 const Rows *made) {
    if (!meter) return;
    /* Handing out its windows is the work of whoever reads them. */
    if (made->is_passed_on && step->operation.kind == OPERATOR_WINDOW_CHAIN) {
        meter->inner_seconds += mark.outer_inner_seconds;
        return;
    }
    Work work = {.runs = 1, .rows_read = rows_read};
    work.cpu_seconds = thread_seconds() - mark.start - meter->inner_seconds;
    if (made->is_passed_on) {
        work.rows_passed = made->count;
    } else {
        for (uint32_t i = 0; i < made->states_held; i++) {
            StateContents contents = held_state_contents(made->items[i].state);
            work.rows_in_states += contents.rows;
            work.items_in_states += contents.distinct_items;
            work.spans_of_states += log(contents.magnitude_ratio) * (1 + contents.both_signs);
        }
        work.rows_made = made->count;
        work.bytes_made = bytes_of(made);
    }
    charge(meter, step, work);
    meter->inner_seconds = mark.outer_inner_seconds + thread_seconds() - mark.start;
}

void meter_add_rows_read(Meter *meter, const Step *step, uint32_t count) {
    if (meter) charge(meter, step, (Work){.rows_read = count});
}

const Step *meter_begin_refresh(Meter *meter, const Step *kept) {
    if (!meter) return NULL;
    const Step *outer = meter->payer;
    meter->payer = kept;
    return outer;
}

void meter_end_refresh(Meter *meter, const Step *outer_payer, const Rows *made) {
    if (!meter) return;
    while (meter->refreshes.count <= meter->payer->number)
        VECTOR_PUSH(&meter->refreshes, (Refreshes){0});
    Refreshes *refreshes = &meter->refreshes.items[meter->payer->number];
    refreshes->count++;
    refreshes->bytes += made ? bytes_of(made) : 0;
    refreshes->rows += made ? made->count : 0;
    meter->payer = outer_payer;
}

static double period_ms(const Step *kept) {
    return (double)(kept->operation.kind == OPERATOR_WINDOW_CHAIN ? kept->operation.step_ms
                                                                  : kept->refresh_ms);
}

StepWork *meter_finish(Meter *meter, const Program *program) {
    StepWork *steps = ALLOCATE(StepWork, program->steps.count);
    for (uint32_t i = 0; i < meter->accounts.count; i++) {
        const Account *account = &meter->accounts.items[i];
        const Step *payer = account->payer;
        work_add(&steps[account->step->number].per_second, account->work,
                 payer ? 1000 / (period_ms(payer) * meter->refreshes.items[payer->number].count)
                       : 1);
    }
    /* At ingestion, no store holds a range's rows for it. */
    for (uint32_t i = 0; i < program->steps.count; i++) {
        const Step *step = program->steps.items[i];
        Work work = steps[i].per_second;
        if (!step->at_ingestion || !operator_takes_interval(step->operation.kind) || work.runs == 0)
            continue;
        steps[i].rows_held = (work.rows_passed + work.rows_made) / work.runs;
        steps[i].bytes_held = steps[i].rows_held * sizeof(Row);
    }
    for (uint32_t i = 0; i < meter->refreshes.count; i++) {
        Refreshes refreshes = meter->refreshes.items[i];
        const Step *step = program->steps.items[i];
        if (refreshes.count == 0) continue;
        double share = (double)step->retention_ms / period_ms(step) / refreshes.count;
        steps[i].bytes_held = refreshes.bytes * share;
        steps[i].rows_held = refreshes.rows * share;
    }
    VECTOR_FREE(&meter->accounts);
    VECTOR_FREE(&meter->refreshes);
    map_free(&meter->account_by_steps);
    return steps;
}

#include "replay/summaries.h"

#include "memo/guarantee.h"
#include "replay/engine.h"
#include "replay/ideal.h"
#include "replay/operators.h"

#include <math.h>

struct HeldState {
    uint32_t references;
    State *real; /* NULL for an ideal sketch */
    IdealSketch ideal;
};

void held_state_retain(HeldState *state) { state->references++; }

void held_state_release(HeldState *state) {
    if (--state->references) return;
    state_free(state->real);
    ideal_free(&state->ideal);
    free(state);
}

size_t held_state_bytes(const HeldState *state) {
    return state->real ? state_bytes(state->real) : 0;
}

StateContents held_state_contents(const HeldState *state) {
    return state->real ? state_contents(state->real) : (StateContents){.magnitude_ratio = 1};
}

static StateShape shape_of(const Replay *replay, const Step *step, uint64_t seed) {
    return (StateShape){family_of(step->operation.family), step->parameters, seed,
                        .nan_is_greatest = replay->language != LANGUAGE_PROMQL};
}

/* ---- Building ---- */

static HeldState *state_of_group(Machine *machine, const StateShape *shape, uint32_t group,
                                 Rows *out) {
    uint32_t number =
        key_number(&machine->memory->groups, shape->family->shared_by_groups ? 0 : group);
    if (number == out->count) {
        HeldState *state = ALLOCATE(HeldState, 1);
        if (machine->memory->readout.kind == READOUT_REAL || !family_is_sketch(shape->family))
            state->real = state_create(shape);
        VECTOR_PUSH(out, (Row){.key = group, .state = state});
    }
    return out->items[number].state;
}

static void add_row(HeldState *state, const Step *step, const Family *family, const Row *row,
                    Contribution given) {
    if (given.is_null && !family->shared_by_groups) return;
    double weight = given.is_null                                ? 0
                    : step->operation.function == FUNCTION_COUNT ? 1
                                                                 : given.value;
    uint64_t item = family->heap_size ? given.item : given.identity;
    if (state->real)
        state_update(state->real,
                     &(StateRow){row->time_ms, given.value, weight, item, given.group});
    else
        VECTOR_PUSH(&state->ideal.rows,
                    (IdealRow){family->shared_by_groups ? given.group : item, weight});
}

static bool add_input(Machine *machine, const Step *step, Moment moment, const Rows *input,
                      Rows *out) {
    StateShape shape = shape_of(machine->replay, step, machine->seed);
    Contribution *given = ALLOCATE(Contribution, input->count);
    bool is_one_grid = shape.family->shared_by_groups && input->states_held;
    bool known =
        is_one_grid || machine->replay->engine->contribute(machine, step, moment, input, given);
    for (uint32_t i = 0; known && i < input->count; i++) {
        const Row *row = &input->items[i];
        if (row->is_stale) continue;
        HeldState *state = state_of_group(machine, &shape, given[i].group, out);
        if (!row->state)
            add_row(state, step, shape.family, row, given[i]);
        else if (state->real)
            state_merge(state->real, row->state->real);
        else
            ideal_merge(&state->ideal, &row->state->ideal);
    }
    free(given);
    return known;
}

bool summaries_build(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                     uint32_t input_count, Rows *out) {
    key_numbers_clear(&machine->memory->groups);
    for (uint32_t i = 0; i < input_count; i++)
        TRY(add_input(machine, step, moment, inputs[i], out));
    return true;
}

bool run_summary(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                 Rows *out) {
    return summaries_build(machine, step, moment, inputs, step->input_count, out);
}

/* ---- Reading ---- */

static void read_real(const Step *step, const Row *row, const StateQuestion *question, Rows *out) {
    State *state = row->state->real;
    RankedItems items = {0};
    if (state_shape(state)->family->shared_by_groups) {
        state_groups(state, &items);
    } else if (question->function == FUNCTION_TOPK) {
        state_top_items(state, (size_t)fmin(fmax(step->argument, 0), UINT32_MAX), &items);
    } else {
        Row readout = {.key = row->key};
        readout.is_null = !state_read(state, question, &readout.value);
        VECTOR_PUSH(out, readout);
    }
    for (uint32_t i = 0; i < items.count; i++)
        VECTOR_PUSH(out,
                    (Row){.key = (uint32_t)items.items[i].item, .value = items.items[i].weight});
    VECTOR_FREE(&items);
}

static void read_states(Machine *machine, const Step *step, Function function, Moment moment,
                        const Rows *states, const Rows *real_picks, Rows *out) {
    /* [start, end) is one millisecond later than its span, but only PromQL extrapolates. */
    StateQuestion question = {.function = function,
                              .parameter = step->argument,
                              .range_start_ms = states->span.after_ms,
                              .range_end_ms = states->span.until_ms,
                              .evaluation_ms = moment.time_ms};
    for (uint32_t i = 0; i < states->count; i++) {
        const Row *row = &states->items[i];
        if (row->state->real)
            read_real(step, row, &question, out);
        else
            ideal_read(&row->state->ideal, step, row->key, machine->memory->readout, real_picks,
                       out);
    }
    out->l2_norm = sqrt(out->l2_norm);
}

static void divide_by_counts(Machine *machine, const Step *step, Moment moment, const Rows *states,
                             Rows *sums) {
    Rows counts = {0};
    read_states(machine, step, FUNCTION_COUNT, moment, states, NULL, &counts);
    KeyNumbers *groups = &machine->memory->groups;
    key_numbers_clear(groups);
    for (uint32_t i = 0; i < counts.count; i++) key_number(groups, counts.items[i].key);
    for (uint32_t i = 0; i < sums->count; i++) {
        uint32_t place = key_find(groups, sums->items[i].key);
        if (place == NO_INDEX || counts.items[place].is_null)
            sums->items[i].is_null = true;
        else
            sums->items[i].value /= counts.items[place].value;
    }
    VECTOR_FREE(&counts);
}

/* What the real machine's sketches return at this moment. */
static bool read_real_picks(Machine *machine, const Step *step, Moment moment, Rows *picks) {
    Machine *real = machine->memory->readout.real;
    Clock clock = real->clock;
    real->clock = machine->clock;
    const Rows *states = machine_read(real, step->inputs[0], moment);
    real->clock = clock;
    if (!states) return machine_fail(machine, "%s", real->error.message);
    read_states(real, step, FUNCTION_TOPK, moment, states, NULL, picks);
    rows_release(states);
    return true;
}

bool run_estimate(Machine *machine, const Step *step, Moment moment, const Rows *const *inputs,
                  Rows *out) {
    Function function = step->operation.function;
    ReadoutKind kind = machine->memory->readout.kind;
    bool follows_real =
        function == FUNCTION_TOPK && (kind == READOUT_OF_REAL_PICKS || kind == READOUT_NEEDED);
    Rows picks = {0}, readouts = {0};
    if (follows_real) TRY(read_real_picks(machine, step, moment, &picks));
    read_states(machine, step, step->input_count == 2 ? FUNCTION_SUM : function, moment, inputs[0],
                follows_real ? &picks : NULL, &readouts);
    if (step->input_count == 2) divide_by_counts(machine, step, moment, inputs[1], &readouts);
    rows_inherit(out, &readouts);
    bool finished = machine->replay->engine->finish_estimate(machine, step, &readouts, out);
    VECTOR_FREE(&picks);
    VECTOR_FREE(&readouts);
    return finished;
}

/* ---- Preparing ---- */

static bool answers(const Step *states, Function function, Error *error) {
    const Family *family = family_of(states->operation.family);
    return family_answer(family, function) ||
           fail(error, "%s cannot be read from %s", function_name(function), family->name);
}

/* Bounds are for the worst data, so on any other a sketch that is too small may stay within one. */
static void check_claim(Replay *replay, Step *step) {
    const double printing = 1 + 1e-6; /* a plan's numbers are rounded */
    const Family *family = family_of(step->operation.family);
    const Answer *answer = family_answer(family, step->operation.function);
    if (!step->claim.error || !answer || step->flaw) return;
    double least = INFINITY;
    for (int tight = 0; tight < 2; tight++)
        least = fmin(least, size_guarantee(&replay->workload->deployment, family, &step->parameters,
                                           answer, (BoundTerms){tight, step->is_merged},
                                           step->claim.failure_probability * printing)
                                .error);
    if (least > step->claim.error * printing)
        step->flaw = arena_format(
            &replay->arena, "%s claims an error of %.4g, but a %s of its size guarantees only %.4g",
            step->id, step->claim.error, family->name, least);
}

static bool prepare_estimate(Replay *replay, Step *step, Error *error) {
    const Operation *operation = &step->operation;
    if (step->input_count == 2 && operation->function != FUNCTION_AVG)
        return fail(error, "only an average is read from two states");
    TRY(answers(step->inputs[0], step->input_count == 2 ? FUNCTION_SUM : operation->function,
                error));
    if (step->input_count == 2) TRY(answers(step->inputs[1], FUNCTION_COUNT, error));
    bool has_argument = operation_literal(&replay->ir, operation, 0, &step->argument);
    if (operation->function == FUNCTION_TOPK && !has_argument) return fail(error, "it lacks its k");
    if (operation->function == FUNCTION_QUANTILE &&
        !(has_argument && step->argument >= 0 && step->argument <= 1))
        return fail(error, "its quantile must be from 0 to 1");
    step->reads_sketch |= family_is_sketch(family_of(operation->family));
    step->reads_ranking |= operation->function == FUNCTION_TOPK;
    ((Step *)step->inputs[0])->is_read_again |= step->reads_sketch;
    check_claim(replay, step);
    return true;
}

static bool has_same_states(const Step *a, const Step *b) {
    bool same = a->operation.family == b->operation.family;
    for (int i = 0; i < MAX_PARAMETERS; i++)
        same &= a->parameters.value[i] == b->parameters.value[i];
    return same;
}

bool summaries_prepare(Replay *replay, Step *step, Error *error) {
    OperatorKind kind = step->operation.kind;
    for (uint32_t i = 0; i < step->input_count; i++) {
        step->reads_sketch |= step->inputs[i]->reads_sketch;
        step->reads_ranking |= step->inputs[i]->reads_ranking;
        if (!step->flaw) step->flaw = step->inputs[i]->flaw;
    }
    if (!step->input_count || !step_gives_states(step->inputs[0])) {
        if (kind != OPERATOR_SUMMARY_BUILD && kind != OPERATOR_WINDOW_CHAIN) {
            step->operation.family = 0;
            return true;
        }
        if (!step->operation.family) return fail(error, "it lacks its summary");
        StateShape shape = shape_of(replay, step, 0);
        const char *objection = state_shape_objection(&shape);
        return !objection || fail(error, "%s", objection);
    }
    /* States stay what they were built as, whatever their readers take them for. */
    const Step *built = step->inputs[0];
    if (!has_same_states(step, built) && !step->flaw)
        step->flaw = arena_format(&replay->arena, "%s and its input %s have different summaries",
                                  step->id, built->id);
    step->operation.family = built->operation.family;
    step->parameters = built->parameters;
    step->is_merged =
        kind == OPERATOR_SUMMARY_MERGE || kind == OPERATOR_WINDOW_CHAIN || built->is_merged;
    if (kind == OPERATOR_SUMMARY_ESTIMATE) return prepare_estimate(replay, step, error);
    for (uint32_t i = 1; i < step->input_count; i++)
        if (!has_same_states(step->inputs[i], built))
            return fail(error, "its inputs have different summaries, which do not merge");
    return true;
}

#include "select/model/contexts.h"

#include <math.h>

static ContextId intern(Contexts *contexts, Context context) {
    ContextId id = {map_intern(&contexts->by_hash, context.hash, contexts->list.count)};
    if (id.index == contexts->list.count) VECTOR_PUSH(&contexts->list, context);
    return id;
}

void contexts_init(Contexts *contexts, double horizon_seconds) {
    *contexts = (Contexts){.horizon_seconds = horizon_seconds};
    intern(contexts,
           (Context){.requests_per_second = 1, .steps = 1, .outer_steps = 1, .at_ingestion = true});
}

void contexts_free(Contexts *contexts) {
    VECTOR_FREE(&contexts->list);
    map_free(&contexts->by_hash);
}

static ContextId context_of_schedule(Contexts *contexts, const Schedule *schedule, Hash hash) {
    ContextId known = {map_find(&contexts->by_hash, hash)};
    if (HAS_ID(known)) return known;
    int64_t steps = schedule_step_count(schedule);
    int64_t span = schedule->delay_ms + schedule->span_ms +
                   (schedule_moves_steps(schedule) ? schedule->step_ms : 0);
    return intern(
        contexts,
        (Context){.hash = hash,
                  .requests_per_second =
                      schedule_requests_per_second(schedule, contexts->horizon_seconds),
                  .steps = (double)steps,
                  .outer_steps = (double)steps,
                  .grid_ms = schedule_grid_ms(schedule),
                  .oldest_ms = span,
                  .newest_ms = schedule->delay_ms,
                  .span_ms = span,
                  .delay_ms = schedule->delay_ms,
                  .notice_ms = schedule_notice_ms(schedule),
                  .periodic = schedule->kind == SCHEDULE_INTERVAL ||
                              (schedule->kind == SCHEDULE_RATE && schedule_moves_steps(schedule))});
}

Place place_of_query(Contexts *contexts, const Query *query) {
    Hash hash = schedule_hash(&query->schedule);
    if (query_runs_alone(query)) hash = hash_combine(hash, hash_string(query->id));
    ContextId context = context_of_schedule(contexts, &query->schedule, hash);
    contexts->list.items[context.index].runs_before_writer = query->runs_before_writer;
    return (Place){.context = context};
}

Place place_of_refresh(Contexts *contexts, int64_t period_ms, const Operation *kept) {
    Schedule schedule = {.kind = SCHEDULE_INTERVAL, .interval_ms = period_ms, .has_phase = true};
    return (Place){
        context_of_schedule(contexts, &schedule, schedule_hash(&schedule)),
        {.oldest_ms = kept->kind == OPERATOR_WINDOW_CHAIN ? period_ms : 0,
         .closed_start = kept->kind == OPERATOR_WINDOW_CHAIN && kept->flags & FLAG_CLOSED_START}};
}

/* One moment a request. Nothing kept can serve it: a fixed time ages out of any retention. */
static Context at_anchor(Context outer, const Operation *operation) {
    int64_t age = operation->anchor == ANCHOR_START ? outer.span_ms
                  : operation->anchor == ANCHOR_END ? outer.delay_ms
                                                    : 0;
    return (Context){
        .hash = HASH_WORDS(HASH_PARTS(outer.hash), operation->anchor, operation->anchor_ms),
        .requests_per_second = outer.requests_per_second,
        .steps = 1,
        .outer_steps = 1,
        .grid_ms = llabs(operation->anchor_ms),
        .oldest_ms = age,
        .newest_ms = age,
        .span_ms = outer.span_ms,
        .delay_ms = outer.delay_ms,
        .notice_ms = -1};
}

/* A step that several outer moments need is evaluated once, as Prometheus does. */
static Context at_steps(Context context, const Operation *subquery) {
    context.hash = HASH_WORDS(HASH_PARTS(context.hash), subquery->range_ms, subquery->step_ms,
                              subquery->offset_ms);
    context.grid_ms = subquery->step_ms;
    context.oldest_ms += subquery->offset_ms + subquery->range_ms;
    context.newest_ms += subquery->offset_ms;
    context.periodic = true;
    double step = priced_step_ms(subquery);
    context.steps = fmin(context.steps * ceil((double)subquery->range_ms / step),
                         ceil((double)(context.oldest_ms - context.newest_ms) / step));
    return context;
}

/* An end lies somewhere in the outermost window's width of its range, and all of that is read. */
static Window window_taken_by(const Operation *operation) {
    Window window = {operation->range_ms, 0, operation->flags & FLAG_LATEST,
                     operation->flags & FLAG_CLOSED_START, operation->flags & FLAG_ANY_PHASE};
    if (operation->flags & FLAG_OLDEST_END)
        window.newest_ms = operation->range_ms - operation->step_ms;
    else if (operation->kind == OPERATOR_RANGE_END)
        window.oldest_ms = operation->range_ms ? operation->range_ms : operation->step_ms;
    if (operation->flags & FLAG_CLOSED_BOTH) window.oldest_ms++;
    return window;
}

/* Of a stream of steps, a query evaluates those in the window, and ingestion each in its turn. */
static Context steps_of_stream(const Contexts *contexts, const Operation *steps, Place place) {
    Context outer = *context_of(contexts, place.context);
    if (!outer.at_ingestion)
        return at_steps(outer,
                        &(Operation){.range_ms = place.window.oldest_ms - place.window.newest_ms,
                                     .step_ms = steps->step_ms,
                                     .offset_ms = place.window.newest_ms});
    outer.hash = HASH_WORDS(OPERATOR_STEPS, steps->step_ms);
    outer.requests_per_second = 1000 / priced_step_ms(steps);
    return outer;
}

Place place_of_inputs(Contexts *contexts, const Operation *operation, Place place) {
    if (operation->kind == OPERATOR_STEPS)
        return (Place){.context = intern(contexts, steps_of_stream(contexts, operation, place))};
    if (context_of(contexts, place.context)->at_ingestion)
        return operator_takes_interval(operation->kind) ? (Place){INGESTION_CONTEXT, {0}} : place;
    if (operator_takes_interval(operation->kind)) {
        place.window = window_taken_by(operation);
    } else if (operation->kind == OPERATOR_TIME_SHIFT) {
        if (operation->anchor)
            place.context =
                intern(contexts, at_anchor(*context_of(contexts, place.context), operation));
        place.window.oldest_ms += operation->offset_ms;
        place.window.newest_ms += operation->offset_ms;
    } else if (operation->kind == OPERATOR_SUBQUERY) {
        Context outer = *context_of(contexts, place.context);
        place.context = intern(
            contexts, at_steps(operation->anchor ? at_anchor(outer, operation) : outer, operation));
    }
    return place;
}

Hash place_hash(const Contexts *contexts, Place place) {
    return HASH_WORDS(HASH_PARTS(context_of(contexts, place.context)->hash), place.window.oldest_ms,
                      place.window.newest_ms, place.window.latest_only,
                      place.window.any_phase << 1 | place.window.closed_start);
}

Run run_at(const Contexts *contexts, const CostModel *model, Place place, Alternative alternative) {
    const Context *context = context_of(contexts, place.context);
    bool at_ingestion = alternative_is_at_ingestion(alternative);
    double steps = model->counts_subquery_steps ? context->steps : context->outer_steps;
    return (Run){.runs_per_second = context->requests_per_second * steps,
                 .seconds = at_ingestion
                                ? 1
                                : (double)(place.window.oldest_ms - place.window.newest_ms) / 1000,
                 .latest_only = place.window.latest_only,
                 .at_ingestion = at_ingestion,
                 .kept = alternative_is_kept(alternative)};
}

#include "replay/verify.h"

#include "input/json.h"
#include "replay/engine.h"
#include "replay/evidence.h"
#include "replay/judge.h"
#include "replay/measure.h"
#include "replay/memory.h"
#include "replay/plan_file.h"
#include "replay/rehearsal.h"
#include "replay/survey.h"

enum {
    HEAVY_SKETCH_ROWS = 50000,
    ROUNDS_WITH_VALUES = 4,
    ROUNDS_NEAR_THE_BOUND = 16,
    ROUNDS_FOR_AN_IDLE_FILTER = 48,
    MOST_ROUNDS_WITHOUT = 80, /* while looking for data on which the query gives something */
    MOST_ROUNDS = 250,        /* while a sketch is under suspicion */
};

/* There are two tests, so a sound plan fails with a chance of at most twice the first. */
#define CHANCE_THAT_CONVICTS 1e-7
#define CHANCE_THAT_LEAVES_DOUBT 1e-4

/* The verification of one query. */
typedef struct {
    Replay *replay;
    const Query *query;
    Program direct, planned;
    const Dataset *samples; /* NULL if data is generated */
    Span period;            /* that the samples cover */
    QueryVerdict *verdict;
    bool is_heavy; /* its sketches take so many rows that few evaluations must do */

    uint32_t rounds_with_values;
    Map rejecters; /* the query's filters that have rejected a row */
    Evidence over_scope, per_value;
    const char *query_failure, *loss, *example;
    Text note;
} Trial;

static void decide(Trial *trial, Verdict verdict, const char *reason) {
    trial->verdict->verdict = verdict;
    trial->verdict->reason = reason;
}

static const char *keep_note(Trial *trial, int64_t time_ms) {
    return arena_format(&trial->replay->arena, "at %s, %s", time_name(time_ms).text,
                        text_string(&trial->note));
}

typedef struct {
    double evaluations, failures, estimates, beyond;
} RoundTally;

static void take_finding(Trial *trial, Finding finding, int64_t time_ms, RoundTally *tally) {
    QueryVerdict *verdict = trial->verdict;
    Arena *arena = &trial->replay->arena;
    if (!trial->loss) trial->loss = finding.loss;
    switch (finding.kind) {
    case FINDING_WRONG:
        if (finding.loss) text_format(&trial->note, ": %s", finding.loss);
        decide(trial, VERDICT_FAILED, keep_note(trial, time_ms));
        return;
    case FINDING_CANNOT_RUN:
        decide(trial, VERDICT_NOT_VERIFIED, arena_string(arena, text_string(&trial->note)));
        return;
    case FINDING_QUERY_FAILS:
        if (!trial->query_failure)
            trial->query_failure = arena_string(arena, text_string(&trial->note));
        return;
    case FINDING_UNDECIDED: verdict->undecided++; break;
    case FINDING_COMPARED: verdict->evaluations++; verdict->values += finding.values;
    }
    if (finding.beyond && !trial->example) trial->example = keep_note(trial, time_ms);
    tally->evaluations += finding.estimates > 0;
    tally->failures += finding.failure;
    tally->estimates += finding.estimates;
    tally->beyond += finding.beyond;
}

static void run_round(Trial *trial, Random random) {
    QueryVerdict *verdict = trial->verdict;

    Requests requests =
        requests_choose(&trial->query->schedule, trial->period,
                        trial->is_heavy ? SAMPLING_FEWEST : SAMPLING_SPREAD, &random);
    uint64_t seed = random_next(&random), values_before = verdict->values;
    Dataset generated = {0};
    if (!trial->samples)
        generated = generate_data(trial->replay, &trial->direct, &trial->planned, &requests,
                                  (DataRequest){.round = verdict->rounds, .random = random});
    Judge judge = judge_open(trial->replay, &trial->direct, &trial->planned, &trial->query->target,
                             trial->samples ? trial->samples : &generated, seed);
    judge.direct.memory->rejecters = &trial->rejecters;
    RoundTally tally = {0};
    for (uint32_t i = 0; i < requests.list.count; i++) {
        const QueryRequest *request = &requests.list.items[i];
        judge_set_clock(&judge, request->clock);
        for (uint32_t j = 0; j < request->time_count && !verdict->reason; j++) {
            int64_t time = requests.times.items[request->first_time + j];
            text_clear(&trial->note);
            take_finding(trial, judge_evaluation(&judge, time, &verdict->worst_error, &trial->note),
                         time, &tally);
        }
    }
    verdict->rounds++;
    trial->rounds_with_values += verdict->values > values_before;
    evidence_add(&trial->over_scope, tally.failures, tally.evaluations);
    evidence_add(&trial->per_value, tally.beyond, tally.estimates);
    verdict->failure_rate = evidence_rate(&trial->over_scope);
    judge_close(&judge);
    dataset_free(&generated);
    requests_free(&requests);
}

/* Scaled-down data has fewer values than the facts allow, so it is far likelier to break the plan's
 * claim for each value than its promise for them all. Returns whether either is in doubt. */
static bool weigh_failures(Trial *trial) {
    bool by_value = evidence_chance(&trial->per_value) < evidence_chance(&trial->over_scope);
    const Evidence *evidence = by_value ? &trial->per_value : &trial->over_scope;
    double chance = evidence_chance(evidence);
    bool is_last = trial->verdict->rounds >= MOST_ROUNDS;
    if (chance < (is_last ? CHANCE_THAT_LEAVES_DOUBT : CHANCE_THAT_CONVICTS))
        decide(trial, chance < CHANCE_THAT_CONVICTS ? VERDICT_FAILED : VERDICT_NOT_VERIFIED,
               arena_format(
                   &trial->replay->arena,
                   "%.3g%% of the %s are beyond the promised error, where %.3g%% may be: %s",
                   100 * evidence_rate(evidence),
                   by_value || trial->query->target.scope == SCOPE_PER_VALUE ? "values" : "results",
                   100 * evidence->promised, trial->example));
    return chance < 1 && !is_last;
}

/* Until each of the query's filters has rejected a row, a plan without one would pass. */
static bool has_idle_filter(const Trial *trial) {
    uint32_t filters = 0;
    for (uint32_t i = 0; i < trial->direct.steps.count; i++)
        filters += trial->direct.steps.items[i]->operation.kind == OPERATOR_FILTER;
    return trial->rejecters.count < filters;
}

/* A bound that is meant to fail only rarely lies far out, so errors near it deserve a longer look.
 */
static bool wants_more_rounds(const Trial *trial) {
    const QueryVerdict *verdict = trial->verdict;
    bool is_close = verdict->promise.failure_probability > 0 && !trial->is_heavy &&
                    verdict->worst_error > 0.6 * verdict->promise.error;
    if (verdict->rounds < ROUNDS_FOR_AN_IDLE_FILTER && !trial->samples &&
        !verdict->promise.step->reads_sketch && has_idle_filter(trial))
        return true;
    return verdict->rounds < MOST_ROUNDS_WITHOUT &&
           trial->rounds_with_values < (is_close ? ROUNDS_NEAR_THE_BOUND : ROUNDS_WITH_VALUES);
}

static bool promise_meets_target(const Output *promise, const Target *target) {
    if (!promise->has_promise || (promise->error == 0 && promise->failure_probability == 0))
        return true;
    return within_limit(promise->error, target->error) &&
           target_metrics(target) & METRIC_BIT(promise->metric) &&
           (target->any_failure_probability ||
            within_limit(promise->failure_probability, target->failure_probability));
}

/* What is left to say once the data has shown no wrong answer. */
static void conclude(Trial *trial) {
    const QueryVerdict *verdict = trial->verdict;
    Arena *arena = &trial->replay->arena;
    if (trial->loss)
        decide(trial, VERDICT_FAILED, trial->loss);
    else if (verdict->promise.step->flaw)
        decide(trial, VERDICT_FAILED, verdict->promise.step->flaw);
    else if (!promise_meets_target(&verdict->promise, &trial->query->target))
        decide(trial, VERDICT_FAILED, "the plan promises less than the query's target asks for");
    else if (!verdict->evaluations && trial->query_failure)
        decide(trial, VERDICT_NOT_VERIFIED,
               arena_format(arena, "the query itself always failed: %s", trial->query_failure));
    else if (!verdict->values && verdict->undecided)
        decide(trial, VERDICT_NOT_VERIFIED, "rounding or a tie decided each of its answers");
    else if (!verdict->values)
        decide(trial, verdict->evaluations ? VERDICT_NOT_EXERCISED : VERDICT_NOT_VERIFIED,
               "the query gave no value at any moment, so nothing was compared");
    else if (verdict->promise.step->reads_sketch && verdict->promise.has_promise &&
             !trial->per_value.rounds)
        decide(trial, VERDICT_NOT_VERIFIED,
               "its sketches always took in NaN or an infinity, which no guarantee covers");
}

static void run_trial(Trial *trial, uint64_t seed) {
    QueryVerdict *verdict = trial->verdict;
    Hash id = hash_string(trial->query->id);
    double claim = verdict->promise.step->value_failure;
    trial->over_scope.promised = verdict->promise.failure_probability;
    trial->per_value.promised = claim > 0 ? claim : 1;
    trial->is_heavy = !trial->samples && rows_for_sketches(&trial->planned) > HEAVY_SKETCH_ROWS;
    do run_round(trial, (Random){HASH_WORDS(seed, HASH_PARTS(id), verdict->rounds).low});
    while (!verdict->reason && (weigh_failures(trial) || wants_more_rounds(trial)) &&
           !verdict->reason);
    if (verdict->reason) return;
    if (!trial->loss)
        trial->loss = rehearse(trial->replay, &trial->planned, &trial->query->schedule,
                               (Random){HASH_WORDS(seed, HASH_PARTS(id)).low});
    conclude(trial);
}

static void verify_query(Verification *verification, uint32_t number, uint64_t seed, Trial trial) {
    trial.query = &verification->replay.workload->queries.items[number];
    trial.verdict = &verification->verdicts[number];
    const Output *direct = &verification->queries.outputs.items[number];
    const Output *planned = &verification->plan.outputs.items[number];
    trial.verdict->promise = *planned;
    if (!direct->step || !planned->step) {
        decide(&trial,
               trial.query->status == QUERY_SKIPPED ? VERDICT_SKIPPED : VERDICT_NOT_VERIFIED,
               direct->step ? planned->obstacle : direct->obstacle);
        return;
    }
    trial.direct = program_part(&verification->queries, &number, 1);
    trial.planned = program_part(&verification->plan, &number, 1);
    run_trial(&trial, seed);
    program_release(&trial.direct);
    program_release(&trial.planned);
    map_free(&trial.rejecters);
    text_free(&trial.note);
}

/* Requests fall in the later half of the samples, so that their ranges are well filled. */
static Span period_of(const Dataset *samples) {
    int64_t first = INT64_MAX, last = INT64_MIN;
    for (uint32_t i = 0; i < samples->sources.count; i++) {
        const DataSource *source = &samples->sources.items[i];
        if (!source->rows.count) continue;
        first = MIN(first, source->rows.items[0].time_ms);
        last = MAX(last, VECTOR_LAST(&source->rows).time_ms);
    }
    return first > last ? ALL_TIME : (Span){first + (last - first) / 2, last};
}

/* Samples on which no query gives anything are likelier the wrong file than a quiet day. */
static void distrust_idle_samples(Verification *verification) {
    uint32_t *counts = verification->counts;
    if (verification_verdict(verification) != VERDICT_NOT_EXERCISED || counts[VERDICT_VERIFIED])
        return;
    for (uint32_t i = 0; i < verification->replay.workload->queries.count; i++) {
        QueryVerdict *verdict = &verification->verdicts[i];
        if (verdict->verdict != VERDICT_NOT_EXERCISED) continue;
        verdict->verdict = VERDICT_NOT_VERIFIED;
        verdict->reason = "no query gave a value on these samples, so nothing was compared";
    }
    counts[VERDICT_NOT_VERIFIED] = counts[VERDICT_NOT_EXERCISED];
    counts[VERDICT_NOT_EXERCISED] = 0;
}

bool verify(const Workload *workload, const Value *plan, const VerifyOptions *options,
            Verification *verification, Error *error) {
    *verification = (Verification){.verdicts = ALLOCATE(QueryVerdict, workload->queries.count)};
    Replay *replay = &verification->replay;
    replay_open(replay, workload);
    verification->queries = program_of_queries(replay);
    TRY(program_of_plan(replay, plan, &verification->plan, error));
    Dataset samples = {0};
    bool ready = !options->samples_path ||
                 replay->engine->read_samples(replay, options->samples_path, &samples, error);
    dataset_sort(&samples);
    Trial trial = {replay, .samples = options->samples_path ? &samples : NULL,
                   .period = period_of(&samples)};
    for (uint32_t i = 0; ready && !options->only_measures && i < workload->queries.count; i++) {
        verify_query(verification, i, options->seed, trial);
        verification->counts[verification->verdicts[i].verdict]++;
        if (options->progress) progress_update(options->progress, i + 1);
    }
    if (trial.samples) distrust_idle_samples(verification);
    if (ready && options->measures_work)
        measure_work(verification, trial.samples, trial.period, options->seed);
    dataset_free(&samples);
    return ready;
}

bool plan_as_document(Workload *workload, const PlanOptions *options, Arena *arena,
                      const Value **plan, Error *error) {
    Planning *planning = planning_begin(workload, options);
    Text text = {0};
    Source source;
    bool done = planning_finish(planning, error);
    if (done) planning_write(planning, FORMAT_JSON_LINE, &text);
    planning_free(planning);
    done = done && source_from_bytes("the plan", text.bytes, text.length, &source, error) &&
           json_parse(&source, (JsonOptions){0}, arena, plan, error);
    text_free(&text);
    return done;
}

void verification_free(Verification *verification) {
    if (verification->replay.engine) replay_close(&verification->replay);
    program_release(&verification->queries);
    program_release(&verification->plan);
    free(verification->verdicts);
    free(verification->direct_work);
    free(verification->plan_work);
}

#include "replay/calibrate/calibrate.h"

#include "base/json_writer.h"
#include "input/input.h"
#include "replay/calibrate/fit.h"
#include "replay/calibrate/probes.h"
#include "replay/calibrate/sizes.h"
#include "replay/prediction.h"
#include "replay/verify.h"

#include <math.h>
#include <stdio.h>

/* The runs of one kind of operator. */
typedef struct {
    TimingName name;
    Observations observations;
} Kind;

typedef struct {
    VECTOR(StateSize) sizes;
    VECTOR(Kind) kinds;
    Map kind_by_name;
    double least_nanoseconds; /* of any run */
} Findings;

static void observe(Findings *findings, TimingName name, Observation observation) {
    uint32_t index =
        map_intern(&findings->kind_by_name, hash_string(name.text), findings->kinds.count);
    if (index == findings->kinds.count) VECTOR_PUSH(&findings->kinds, (Kind){.name = name});
    VECTOR_PUSH(&findings->kinds.items[index].observations, observation);
}

static void observe_steps(Findings *findings, const Verification *run) {
    Deployment sized = {.state_sizes = findings->sizes.items,
                        .state_size_count = findings->sizes.count};
    Calibration calibration = calibration_open(&sized);
    Activity *activities = step_activities(&run->replay, &run->plan, run->plan_work, &calibration);
    for (uint32_t i = 0; i < run->plan.steps.count; i++) {
        Work work = run->plan_work[i].per_second;
        if (work.runs == 0 || work.cpu_seconds <= 0) continue;
        Observation observation = {activity_amounts(&activities[i]),
                                   1e9 * work.cpu_seconds / work.runs};
        for (size_t j = 0; j < TIMING_FIGURE_COUNT; j++)
            observation.amounts.figures[j] /= work.runs;
        TimingName broad = activity_name(&activities[i], false),
                   detailed = activity_name(&activities[i], true);
        findings->least_nanoseconds = fmin(findings->least_nanoseconds, observation.nanoseconds);
        observe(findings, broad, observation);
        /* A function that ran only on scalars says nothing of what it takes for a row. */
        if (strcmp(broad.text, detailed.text) != 0 &&
            (activities[i].family || work.rows_read > 2 * work.runs))
            observe(findings, detailed, observation);
    }
    free(activities);
    calibration_close(&calibration);
}

static bool run_probe(Findings *findings, const Probe *probe, uint64_t seed, Error *error) {
    Workload workload = {0};
    Verification run = {0};
    const Value *plan;
    bool ran = input_parse_workload("a probe", probe->workload_file, strlen(probe->workload_file),
                                    &workload, error) &&
               plan_as_document(&workload, &probe->options, &workload.arena, &plan, error) &&
               verify(&workload, plan,
                      &(VerifyOptions){.seed = seed, .measures_work = true, .only_measures = true},
                      &run, error);
    if (ran) observe_steps(findings, &run);
    verification_free(&run);
    workload_free(&workload);
    return ran;
}

/* To three digits, which is more than a timing has, and without what is next to nothing. */
static void put_figures(JsonWriter json, const char *key, const char *const *names,
                        const double *figures, size_t count) {
    json_begin_object(json, key);
    for (size_t i = 0; i < count; i++) {
        char digits[16];
        snprintf(digits, sizeof digits, "%.3g", figures[i]);
        if (figures[i] >= 1e-4) json_put_number(json, names[i], strtod(digits, NULL));
    }
    json_end_object(json);
}

static int compare_kinds(const void *left, const void *right) {
    return strcmp(((const Kind *)left)->name.text, ((const Kind *)right)->name.text);
}

static void write_findings(Findings *findings, Text *text) {
    JsonWriter json = json_writer_open(text, true);
    json_begin_object(json, NULL);
    json_begin_object(json, "operator_timings");
    VECTOR_SORT(&findings->kinds, compare_kinds);
    for (uint32_t i = 0; i < findings->kinds.count; i++) {
        Kind *kind = &findings->kinds.items[i];
        /* Or a kind whose runs all have many rows could put any share of them down to the run. */
        VECTOR_PUSH(&kind->observations,
                    (Observation){{.per_run = 1}, findings->least_nanoseconds});
        OperatorTiming timing = fit_timing(&kind->observations);
        put_figures(json, kind->name.text, timing_figure_names, timing.figures,
                    TIMING_FIGURE_COUNT);
    }
    json_end_object(json);
    json_begin_object(json, "state_sizes");
    for (uint32_t i = 0; i < findings->sizes.count; i++)
        put_figures(json, findings->sizes.items[i].family, size_figure_names,
                    findings->sizes.items[i].figures, SIZE_FIGURE_COUNT);
    json_end_object(json);
    json_end_object(json);
    json_writer_close(json);
}

bool calibrate(const CalibrateOptions *options, Text *text, Error *error) {
    Findings findings = {.least_nanoseconds = INFINITY};
    for (uint32_t number = 1; family_of(number); number++)
        VECTOR_PUSH(&findings.sizes, measure_state_size(family_of(number), options->seed));
    Arena arena = {0};
    Probes probes = probes_list(&arena);
    uint64_t total = options->rounds * probes.count;
    Progress progress = progress_begin("probes", total);
    bool ran = true;
    for (uint64_t i = 0; ran && i < total; i++) {
        ran = run_probe(&findings, &probes.items[i % probes.count], options->seed + i, error);
        progress_update(&progress, i + 1);
    }
    progress_clear(&progress);
    if (ran) write_findings(&findings, text);

    for (uint32_t i = 0; i < findings.kinds.count; i++)
        VECTOR_FREE(&findings.kinds.items[i].observations);
    VECTOR_FREE(&findings.kinds);
    VECTOR_FREE(&findings.sizes);
    map_free(&findings.kind_by_name);
    VECTOR_FREE(&probes);
    arena_free(&arena);
    return ran;
}

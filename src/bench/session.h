/* What a sweep works with: inputs, timed commands, targets and plots. */
#pragma once

#include "bench/bench.h"
#include "bench/generate/generate.h"
#include "bench/measurement.h"
#include "bench/plot.h"
#include "bench/process.h"

typedef enum { VERDICT_NOT_RUN, VERDICT_MET, VERDICT_MISSED } Verdict;

typedef struct {
    const char *work, *target, *measured;
    Verdict verdict;
} JudgedTarget;

typedef struct {
    BenchOptions options; /* with nothing left open */
    const char *program;
    const char *scratch; /* emptied after each sweep */
    const char *sweep;   /* the one that is running */
    uint32_t host_cores, name_count;
    Measurements measurements;
    VECTOR(JudgedTarget) targets;
    Arena arena;
    Error error;
} Session;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SAY(session, ...) arena_format(&(session)->arena, __VA_ARGS__)

/* A command to time. */
typedef struct {
    const char *series;
    uint64_t size, seed;      /* 0 for the queries that it plans, and for the options' seed */
    const char *const *words; /* this program's arguments, or a peer's whole command */
    uint32_t ranks, threads;  /* 0 for one rank, and for all of this host's cores */
    bool is_peer;             /* it works in the scratch folder, and its output is kept */
    bool has_statistics;      /* it takes --stats */
    bool plans_to_file;       /* measure_plan writes the plan, and does not throw it away */
    bool once;                /* a second round would not do the same work */
    int highest_status;       /* that is no failure */
} Trial;

/* Runs it once, without noting anything. */
bool session_run(Session *session, const Trial *trial, Usage *usage);

/* Runs it until the options' time is up, and notes the round with the median time. NULL on
 * failure. The measurement lives as long as the session. */
Measurement *session_measure(Session *session, Trial trial);

/* Adds a row to the table of measurements, and reports it. */
Measurement *session_note(Session *session, const Trial *trial, Measurement measurement);

/* What the last peer printed, or NULL on failure. */
const char *session_peer_output(Session *session);

/* A path in the scratch folder that nothing has used. */
const char *session_new_path(Session *session, const char *extension);

/* The generated input's path, or NULL on failure. An empty extension asks for a folder. */
const char *session_generate(Session *session, Recipe recipe, const char *extension);
Recipe session_recipe(const Session *session, Shape shape);

/* A full-scale size at the options' scale, and at least `least`. */
uint64_t session_size(const Session *session, uint64_t size, uint64_t least);

/* `measured` is NULL where there is no figure. */
void session_judge(Session *session, const char *work, const char *target, const char *measured,
                   bool is_met);

bool session_save(Session *session, const char *name, const Text *text);

/* Frees the plot. One without points is not saved. */
bool session_save_plot(Session *session, const char *name, Plot *plot);

/* For people: "4.2 ms", "1.30 s"; "12,000". */
const char *say_seconds(Session *session, double seconds);
const char *say_count(Session *session, uint64_t count);

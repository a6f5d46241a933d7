/* More ranks and threads: on the same input, and on one that grows with them. */
#include "bench/sweeps/sweeps.h"

#include "pipeline/split/split.h"

enum { JUDGED_RANKS = 16, CONNECTED_FILES = 64, MOST_DOUBLINGS = 32 };

typedef struct {
    const char *name;
    const char *solve_on; /* NULL for the connected workload */
    bool by_threads;
} Series;

enum {
    CORPUS_RANKS,
    CORPUS_THREADS,
    CORPUS_OWNER,
    CONNECTED_RANKS,
    CONNECTED_THREADS,
    SERIES_COUNT
};

static const Series all_series[SERIES_COUNT] = {
    [CORPUS_RANKS] = {"corpus, ranks", "rank0", false},
    [CORPUS_THREADS] = {"corpus, threads", "rank0", true},
    [CORPUS_OWNER] = {"corpus, owners solve", "owner", false},
    [CONNECTED_RANKS] = {"connected, ranks", NULL, false},
    [CONNECTED_THREADS] = {"connected, threads", NULL, true},
};

/* By the logarithm of the number of ranks or threads, and NULL after the last. */
typedef struct {
    const Measurement *steps[MOST_DOUBLINGS];
} Curve;

/* Rank 0 would plan a smaller workload alone. */
static uint64_t connected_size(Session *session, uint64_t usual) {
    return session_size(session, usual, SPLIT_FEWEST_QUERIES);
}

static const char *generate_for(Session *session, Series series, uint64_t size) {
    if (series.solve_on) return generate_corpus(session, size);
    Recipe recipe = session_recipe(session, SHAPE_CONNECTED);
    recipe.queries = size;
    recipe.files = MIN(CONNECTED_FILES, size);
    return session_generate(session, recipe, "");
}

/* The cost must not depend on who works it out. */
static bool check_cost(Session *session, const Measurement *one, const Measurement *first) {
    if (one->size != first->size || one->cost_per_second == first->cost_per_second) return true;
    return fail(&session->error, "%s: the cost is %.12g alone, but %.12g on %u x %u threads",
                one->series, first->cost_per_second, one->cost_per_second, one->ranks,
                one->threads);
}

/* Goes on from the curve's first step if it has one. A weak curve's input grows with the ranks. */
static bool measure_curve(Session *session, Series series, uint64_t size, bool weak, Curve *curve) {
    const char *input = NULL;
    uint64_t most = series.by_threads ? session->host_cores : session->options.ranks;
    for (uint32_t step = curve->steps[0] != NULL; UINT64_C(1) << step <= most; step++) {
        uint32_t count = 1U << step;
        /* On standard output, the launcher's forwarding would be timed, and not rank 0's writing.
         */
        Trial trial = {series.name, weak ? size * count : size,
                       .ranks = series.by_threads ? 1 : count,
                       .threads = series.by_threads ? count : 1, .plans_to_file = true};
        if (weak || !input) input = generate_for(session, series, trial.size);
        TRY(input);
        curve->steps[step] = series.solve_on ? measure_run(session, trial, input, series.solve_on)
                                             : measure_plan(session, trial, input);
        TRY(curve->steps[step] && check_cost(session, curve->steps[step], curve->steps[0]));
    }
    return true;
}

/* Without a core for each rank, only CPU time says anything. */
static double speed_up(const Measurement *first, const Measurement *one) {
    return one->projected ? first->cpu_seconds / one->busiest_rank_seconds
                          : first->seconds / one->seconds;
}

static const char *projection_note(Session *session) {
    return SAY(session,
               "Hollow: more ranks than the %s cores, so projected from each phase's "
               "slowest rank's CPU time.",
               say_count(session, session->options.cores));
}

static void judge_pair(Session *session, const Curve *curve, const char *target) {
    const Measurement *two = curve->steps[1];
    double ratio = two ? speed_up(curve->steps[0], two) : 0;
    session_judge(
        session, SAY(session, "%s small workloads", say_count(session, curve->steps[0]->size)),
        target,
        two ? SAY(session, "%.2f times%s", ratio, two->projected ? " (projected)" : "") : NULL,
        ratio >= 1.7);
}

static void judge_busiest(Session *session, const Curve *curve, const char *work, double share) {
    const Measurement *many = curve->steps[__builtin_ctz(JUDGED_RANKS)];
    double measured = many ? many->busiest_rank_seconds / curve->steps[0]->cpu_seconds : 0;
    session_judge(
        session,
        SAY(session, "%s %s, on 16 ranks", say_count(session, curve->steps[0]->size), work),
        SAY(session, "The busiest rank takes at most %g%% of one rank's CPU time", 100 * share),
        many ? SAY(session, "%.1f%%%s; imbalance %.2f, serial share %.1f%%", 100 * measured,
                   many->projected ? " (projected)" : "", many->imbalance, 100 * many->serial_share)
             : NULL,
        measured <= share);
}

bool sweep_strong(Session *session) {
    Curve curves[SERIES_COUNT] = {0};
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        Series series = all_series[i];
        /* One rank of one thread is the same whatever is varied. */
        if (i != CORPUS_RANKS && i != CONNECTED_RANKS) curves[i].steps[0] = curves[i - 1].steps[0];
        uint64_t size =
            series.solve_on ? session_size(session, 40000, 100) : connected_size(session, 200000);
        TRY(measure_curve(session, series, size, false, &curves[i]));
    }
    judge_pair(session, &curves[CORPUS_RANKS], "2 ranks 1.7 times as fast as 1");
    judge_pair(session, &curves[CORPUS_THREADS], "2 threads 1.7 times as fast as 1");
    judge_busiest(session, &curves[CORPUS_RANKS], "small workloads, solved on rank 0", 0.1);
    judge_busiest(session, &curves[CONNECTED_RANKS], "connected queries in 64 files", 0.25);

    Plot plot = {.title = "Strong scaling: the same input on more ranks or threads",
                 .note = projection_note(session),
                 .x_title = "Ranks or threads",
                 .y_title = "Times as fast as one",
                 .guide = "ideal"};
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        for (const Measurement *const *step = curves[i].steps; *step; step++) {
            double count = (*step)->ranks * (*step)->threads;
            plot_add(&plot, (PlotPoint){all_series[i].name, count,
                                        speed_up(curves[i].steps[0], *step), (*step)->projected});
            if (i == CORPUS_RANKS) plot_add(&plot, (PlotPoint){"ideal", count, count, false});
        }
    }
    return session_save_plot(session, "strong-scaling.svg", &plot);
}

bool sweep_weak(Session *session) {
    Curve curves[2] = {0};
    uint64_t sizes[] = {session_size(session, 2500, 10), connected_size(session, 12500)};
    TRY(measure_curve(session, all_series[CORPUS_RANKS], sizes[0], true, &curves[0]));
    TRY(measure_curve(session, all_series[CONNECTED_RANKS], sizes[1], true, &curves[1]));
    Plot plot = {.title = SAY(session, "Weak scaling: %s workloads or %s queries for each rank",
                              say_count(session, sizes[0]), say_count(session, sizes[1])),
                 .note = projection_note(session),
                 .x_title = "Ranks",
                 .y_title = "Time, over that of one rank",
                 .guide = "ideal"};
    for (size_t i = 0; i < COUNT_OF(curves); i++) {
        for (const Measurement *const *step = curves[i].steps; *step; step++) {
            plot_add(&plot,
                     (PlotPoint){i ? "connected" : "corpus", (*step)->ranks,
                                 1 / speed_up(curves[i].steps[0], *step), (*step)->projected});
            if (i == 0) plot_add(&plot, (PlotPoint){"ideal", (*step)->ranks, 1, false});
        }
    }
    return session_save_plot(session, "weak-scaling.svg", &plot);
}

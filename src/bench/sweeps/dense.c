/* Quantile queries over one table, where nearly everything can be shared. */
#include "bench/peers.h"
#include "bench/sweeps/sweeps.h"

#include <math.h>

enum { FEW = 30, MANY = 1000, MOST_SEEDS = 9 };
/* OURS keeps to the original rules, as the solvers' models do. */
enum { OURS, ALL_RULES, HIGHS, GLPSOL, TOOL_COUNT };

static const uint64_t sizes[] = {10, FEW, 100, 300, MANY};
static const char *const our_names[HIGHS] = {"sketchplan", "with all rules"};
static const MilpPeer *const peers[TOOL_COUNT] = {[HIGHS] = &highs_peer, [GLPSOL] = &glpsol_peer};

/* One size's measurements, by seed. NULL where the tool was not run. */
typedef struct {
    const Measurement *by_tool[TOOL_COUNT][MOST_SEEDS];
} Sample;

typedef struct {
    double median, least, most;
} Extent;

static Extent extent_of(NumberVector *numbers) {
    Extent extent = {median(numbers), NAN, NAN};
    if (numbers->count) extent = (Extent){extent.median, numbers->items[0], VECTOR_LAST(numbers)};
    VECTOR_FREE(numbers);
    return extent;
}

static Extent seconds_of(const Sample *sample, int tool) {
    NumberVector seconds = {0};
    for (size_t i = 0; i < MOST_SEEDS && sample->by_tool[tool][i]; i++)
        VECTOR_PUSH(&seconds, sample->by_tool[tool][i]->seconds);
    return extent_of(&seconds);
}

static bool was_stopped(const Sample *sample, int tool) {
    bool stopped = false;
    for (size_t i = 0; i < MOST_SEEDS && sample->by_tool[tool][i]; i++)
        stopped |= sample->by_tool[tool][i]->stopped;
    return stopped;
}

/* The peers get every seed up to FEW queries, and one seed of the next size. */
static bool peers_try(const Session *session, uint64_t size, uint32_t number) {
    return size <= FEW || (size == 100 && number == 0 && !session->options.quick);
}

static bool measure_seed(Session *session, uint64_t size, uint32_t number, const double *start_ups,
                         Sample *sample) {
    Recipe recipe = session_recipe(session, SHAPE_QUANTILES);
    recipe.seed += number;
    recipe.queries = size;
    const char *input = session_generate(session, recipe, ".json");
    TRY(input);
    Trial trial = {our_names[OURS], size, recipe.seed,
                   WORDS("plan", input, "--rules", "original", "--format", "json"),
                   .has_statistics = true};
    const Measurement *ours = sample->by_tool[OURS][number] = session_measure(session, trial);
    TRY(ours);
    trial.series = our_names[ALL_RULES];
    TRY(sample->by_tool[ALL_RULES][number] = measure_plan(session, trial, input));
    if (!peers_try(session, size, number)) return true;

    Model model = {session_new_path(session, ".lp"), ours->cost_per_second, ours->gap};
    trial.words = WORDS("plan", input, "--rules", "original", "--write-milp", model.path);
    TRY(session_run(session, &trial, &(Usage){0}));
    for (int tool = HIGHS; tool < TOOL_COUNT; tool++) {
        if (isnan(start_ups[tool])) continue;
        Measurement theirs = peer_measurement();
        TRY(peer_solve(session, peers[tool], model, start_ups[tool], &theirs));
        trial.series = peers[tool]->name;
        sample->by_tool[tool][number] = session_note(session, &trial, theirs);
    }
    return true;
}

static void judge_few(Session *session, const Sample *few) {
    NumberVector ratios = {0};
    for (size_t i = 0; i < MOST_SEEDS && few->by_tool[HIGHS][i]; i++)
        VECTOR_PUSH(&ratios, few->by_tool[HIGHS][i]->seconds / few->by_tool[OURS][i]->seconds);
    uint32_t count = ratios.count;
    Extent ratio = extent_of(&ratios);
    const char *measured =
        count ? SAY(session, "%.0f times (%.0f to %.0f, n = %u): %s against %s%s", ratio.median,
                    ratio.least, ratio.most, count,
                    say_seconds(session, seconds_of(few, OURS).median),
                    say_seconds(session, seconds_of(few, HIGHS).median),
                    was_stopped(few, HIGHS) ? ", where HiGHS did not always finish" : "")
              : NULL;
    const char *work = "30 SQL quantile queries, original rules";
    session_judge(session, work, "200 times as fast as HiGHS, at the same cost", measured,
                  ratio.median >= 200);
    session_judge(session, work, "Aim: 1,000 times",
                  count ? SAY(session, "%.0f times", ratio.median) : NULL, ratio.median >= 1000);
}

static void judge_many(Session *session, const Sample *few, const Sample *many, int tool) {
    double gap = 0, highs = seconds_of(few, HIGHS).median;
    for (size_t i = 0; i < MOST_SEEDS && many->by_tool[tool][i]; i++)
        gap = fmax(gap, many->by_tool[tool][i]->gap);
    Extent seconds = seconds_of(many, tool);
    const char *measured =
        SAY(session, "within %.4f%% on every seed, in %s (%s to %s)", 100 * gap,
            say_seconds(session, seconds.median), say_seconds(session, seconds.least),
            say_seconds(session, seconds.most));
    const char *work =
        SAY(session, "1,000 SQL quantile queries, %s rules", tool == OURS ? "original" : "all");
    session_judge(
        session, work, "Proven within 1%, in less time than HiGHS takes for 30",
        isnan(highs) ? NULL : SAY(session, "%s against %s", measured, say_seconds(session, highs)),
        gap <= 0.01 && seconds.median < highs);
    session_judge(session, work, "Aim: within 0.1% in 1 s", measured,
                  gap <= 0.001 && seconds.median <= 1);
}

bool sweep_dense(Session *session) {
    double start_ups[TOOL_COUNT] = {[HIGHS] = NAN, [GLPSOL] = NAN};
    for (int tool = HIGHS; tool < TOOL_COUNT; tool++)
        if (process_is_installed(peers[tool]->program))
            TRY(peer_start_up(session, peers[tool], &start_ups[tool]));
    Sample samples[COUNT_OF(sizes)] = {0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (uint32_t number = 0;
             number < session_size(session, MOST_SEEDS, 1) && number < MOST_SEEDS; number++)
            TRY(measure_seed(session, sizes[i], number, start_ups, &samples[i]));
    judge_few(session, &samples[1]);
    for (int tool = OURS; tool < HIGHS; tool++)
        judge_many(session, &samples[1], &samples[COUNT_OF(sizes) - 1], tool);

    Plot plot = {.title = "Quantile queries over one table",
                 .note =
                     "Medians over seeds. Solvers get the textbook model of the original rules. "
                     "Hollow: some reached the time limit.",
                 .x_title = "Queries",
                 .y_title = "Seconds"};
    for (int tool = OURS; tool < TOOL_COUNT; tool++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            plot_add(&plot, (PlotPoint){tool < HIGHS ? our_names[tool] : peers[tool]->name,
                                        (double)sizes[i], seconds_of(&samples[i], tool).median,
                                        was_stopped(&samples[i], tool)});
    return session_save_plot(session, "dense.svg", &plot);
}

/* How time and memory grow with the input. */
#include "bench/sweeps/sweeps.h"

#include <math.h>

enum { GROWTH_STEPS = 4 };

#define MEBIBYTE 0x1p20
#define GIBIBYTE 0x1p30

static bool plot_growth(Session *session, Measurement *const *steps, size_t count) {
    /* Each sums the stages from its first to the next one's. */
    static const struct {
        const char *name;
        size_t first;
    } parts[] = {{"reading", 0}, {"Stage 0", 1}, {"Stages 1 and 2", 2},
                 {"Stage 3", 5}, {"writing", 6}, {NULL, 7}};
    Plot time = {.title = "Time to plan one connected workload",
                 .note =
                     "PromQL, from workload files to a JSON plan. Stages are summed over threads.",
                 .x_title = "Queries",
                 .y_title = "Seconds",
                 .guide = "linear"};
    Plot memory = time;
    memory.title = "Memory to plan one connected workload";
    memory.note = "PromQL, from workload files to a JSON plan.";
    memory.y_title = "MiB";
    for (size_t i = 0; i < count; i++) {
        double size = (double)steps[i]->size, share = size / (double)steps[count - 1]->size;
        plot_add(&time, (PlotPoint){"whole process", size, steps[i]->seconds, false});
        plot_add(&time, (PlotPoint){"linear", size, share * steps[count - 1]->seconds, false});
        for (size_t part = 0; parts[part].name; part++) {
            double seconds = 0;
            for (size_t stage = parts[part].first; stage < parts[part + 1].first; stage++)
                seconds += steps[i]->stage_seconds[stage];
            plot_add(&time, (PlotPoint){parts[part].name, size, seconds, false});
        }
        plot_add(&memory, (PlotPoint){"peak", size, steps[i]->peak_memory_bytes / MEBIBYTE, false});
        plot_add(&memory,
                 (PlotPoint){"linear", size, share * steps[count - 1]->peak_memory_bytes / MEBIBYTE,
                             false});
    }
    bool saved = session_save_plot(session, "growth-time.svg", &time);
    return session_save_plot(session, "growth-memory.svg", &memory) && saved;
}

bool sweep_growth(Session *session) {
    Measurement *steps[GROWTH_STEPS];
    size_t count = 0;
    double time_ratio = 0, memory_ratio = 0;
    uint64_t largest = session_size(session, 1000000, 1000);
    for (uint64_t divisor = 1000; divisor; divisor /= 10) {
        Recipe recipe = session_recipe(session, SHAPE_CONNECTED);
        recipe.queries = largest / divisor;
        if (recipe.queries < 100) continue;
        const char *folder = session_generate(session, recipe, "");
        TRY(folder);
        const Measurement *step = steps[count] =
            measure_plan(session, (Trial){.series = "connected", recipe.queries}, folder);
        TRY(step);
        if (count++ == 0) continue;
        time_ratio = fmax(time_ratio, step->seconds / steps[count - 2]->seconds);
        memory_ratio =
            fmax(memory_ratio, step->peak_memory_bytes / steps[count - 2]->peak_memory_bytes);
    }
    const Measurement *last = steps[count - 1];
    session_judge(session,
                  SAY(session, "Ten times the queries, up to %s", say_count(session, largest)),
                  "At most 12 times the time and 11 times the memory",
                  SAY(session, "at worst %.1f times the time and %.1f times the memory", time_ratio,
                      memory_ratio),
                  time_ratio <= 12 && memory_ratio <= 11);
    session_judge(session, "1,000,000 PromQL queries in one workload", "60 s and 8 GiB",
                  largest == 1000000 ? SAY(session, "%s and %.1f GiB, with %u threads",
                                           say_seconds(session, last->seconds),
                                           last->peak_memory_bytes / GIBIBYTE, last->threads)
                                     : NULL,
                  last->seconds <= 60 && last->peak_memory_bytes <= 8 * GIBIBYTE);
    return plot_growth(session, steps, count);
}

bool sweep_memory(Session *session) {
    Measurement *steps[2];
    uint64_t size = session_size(session, 10000, 10);
    for (size_t i = 0; i < COUNT_OF(steps); i++, size *= 10) {
        const char *corpus = generate_corpus(session, size);
        TRY(corpus);
        steps[i] = measure_run(session, (Trial){.series = "corpus", size}, corpus, "rank0");
        TRY(steps[i]);
    }
    session_judge(session, "A corpus of small workloads",
                  "Memory independent of its size: at most 1.25 times for ten times the workloads",
                  SAY(session, "%.0f MiB for %s, and %.0f MiB for %s",
                      steps[0]->peak_memory_bytes / MEBIBYTE, say_count(session, steps[0]->size),
                      steps[1]->peak_memory_bytes / MEBIBYTE, say_count(session, steps[1]->size)),
                  steps[1]->peak_memory_bytes <= 1.25 * steps[0]->peak_memory_bytes);
    return true;
}

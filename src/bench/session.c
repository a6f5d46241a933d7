#include "bench/session.h"

#include "base/clock.h"
#include "base/output_file.h"
#include "input/path.h"
#include "input/source.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ROUNDS = 200 };

static const char *scratch_file(Session *session, const char *name) {
    return path_inside(session->scratch, name, &session->arena);
}

static const char *read_scratch_file(Session *session, const char *name) {
    SourceFile file = {0};
    const char *path = scratch_file(session, name);
    const char *text = source_open(path, path, &file, &session->error)
                           ? arena_copy(&session->arena, file.source.bytes, file.source.length)
                           : NULL;
    source_close(&file);
    return text;
}

const char *session_peer_output(Session *session) { return read_scratch_file(session, "output"); }

static uint32_t thread_count(const Session *session, const Trial *trial) {
    return trial->threads ? trial->threads : session->host_cores;
}

static void add_launcher(Session *session, const Trial *trial, StringVector *words) {
    Text word = {0};
    for (const char *at = session->options.launcher;; at++) {
        bool is_ranks = string_starts_with(at, "{ranks}");
        if (is_ranks || string_starts_with(at, "{threads}")) {
            text_format(&word, "%u", is_ranks ? trial->ranks : thread_count(session, trial));
            at = strchr(at, '}');
        } else if (*at && *at != ' ') {
            text_add_char(&word, *at);
        } else {
            if (word.length) VECTOR_PUSH(words, arena_string(&session->arena, word.bytes));
            text_clear(&word);
            if (!*at) break;
        }
    }
    text_free(&word);
}

static bool fail_with_messages(Session *session, const Trial *trial, int status) {
    const char *messages = read_scratch_file(session, "messages");
    TRY(messages);
    size_t length = strlen(messages), shown = MIN(length, sizeof session->error.message / 2);
    return fail(&session->error, "%s ended with status %d:\n%s", trial->words[0], status,
                messages + length - shown);
}

bool session_run(Session *session, const Trial *trial, Usage *usage) {
    StringVector words = {0};
    if (trial->ranks > 1) add_launcher(session, trial, &words);
    if (!trial->is_peer) VECTOR_PUSH(&words, session->program);
    for (const char *const *word = trial->words; *word; word++) VECTOR_PUSH(&words, *word);
    if (trial->has_statistics) {
        remove(scratch_file(session, "statistics"));
        VECTOR_PUSH(&words, SAY(session, "--stats=%s", scratch_file(session, "statistics")));
    }
    VECTOR_PUSH(&words, NULL);
    const char *const *settings =
        WORDS(SAY(session, "OMP_NUM_THREADS=%u", thread_count(session, trial)),
              trial->ranks > 1 ? "SKETCHPLAN_NO_MPI=0" : "SKETCHPLAN_NO_MPI=1");
    Process process = {.words = words.items,
                       .settings = settings,
                       .folder = trial->is_peer ? session->scratch : NULL,
                       .output_path =
                           trial->is_peer ? scratch_file(session, "output") : "/dev/null",
                       .error_path = scratch_file(session, "messages")};
    bool ran = process_run(&process, usage, &session->error);
    VECTOR_FREE(&words);
    return ran && (usage->status <= trial->highest_status ||
                   fail_with_messages(session, trial, usage->status));
}

static bool measure_once(Session *session, const Trial *trial, Measurement *measurement) {
    Usage usage;
    TRY(session_run(session, trial, &usage));
    *measurement = measurement_begin();
    measurement->ranks = MAX(trial->ranks, 1);
    measurement->seconds = usage.seconds;
    measurement->cpu_seconds = usage.cpu_seconds;
    measurement->peak_memory_bytes = usage.peak_memory_bytes;
    return !trial->has_statistics ||
           measurement_read_statistics(measurement, scratch_file(session, "statistics"),
                                       &session->error);
}

static int compare_times(const void *left, const void *right) {
    return COMPARE(((const Measurement *)left)->seconds, ((const Measurement *)right)->seconds);
}

Measurement *session_measure(Session *session, Trial trial) {
    Measurement *rounds = ALLOCATE(Measurement, MOST_ROUNDS), *noted = NULL;
    double end = clock_seconds() + session->options.seconds;
    uint32_t count = 0;
    bool done;
    do done = measure_once(session, &trial, &rounds[count++]);
    while (done && !trial.once && count < MOST_ROUNDS && clock_seconds() < end);
    if (done) {
        qsort(rounds, count, sizeof *rounds, compare_times);
        rounds[(count - 1) / 2].rounds = count;
        noted = session_note(session, &trial, rounds[(count - 1) / 2]);
    }
    free(rounds);
    return noted;
}

Measurement *session_note(Session *session, const Trial *trial, Measurement measurement) {
    Measurement *noted = ARENA_NEW(&session->arena, Measurement, 1);
    *noted = measurement;
    noted->sweep = session->sweep;
    noted->series = trial->series;
    noted->size = trial->size ? trial->size : (uint64_t)fmax(noted->queries_planned, 0);
    noted->seed = trial->seed ? trial->seed : session->options.seed;
    noted->threads = thread_count(session, trial);
    noted->projected = (uint64_t)noted->ranks * noted->threads >
                       (noted->ranks > 1 ? session->options.cores : session->host_cores);
    VECTOR_PUSH(&session->measurements, noted);
    Text line = {.sink = stderr};
    text_format(&line, "%s: ", noted->sweep);
    text_add_one_line(&line, noted->series);
    text_format(&line, ", size %s, %u x %u threads: %s\n", say_count(session, noted->size),
                noted->ranks, noted->threads, say_seconds(session, noted->seconds));
    text_free(&line);
    return noted;
}

const char *session_new_path(Session *session, const char *extension) {
    return SAY(session, "%s/%u%s", session->scratch, ++session->name_count, extension);
}

Recipe session_recipe(const Session *session, Shape shape) {
    Recipe recipe = OPEN_RECIPE;
    recipe.shape = shape;
    recipe.seed = session->options.seed;
    return recipe;
}

const char *session_generate(Session *session, Recipe recipe, const char *extension) {
    const char *path = session_new_path(session, extension);
    bool done =
        recipe_complete(&recipe, &session->error) && generate(&recipe, path, &session->error);
    return done ? path : NULL;
}

uint64_t session_size(const Session *session, uint64_t size, uint64_t least) {
    return MAX((uint64_t)((double)size * session->options.scale + 0.5), least);
}

void session_judge(Session *session, const char *work, const char *target, const char *measured,
                   bool is_met) {
    Verdict verdict = !measured ? VERDICT_NOT_RUN : is_met ? VERDICT_MET : VERDICT_MISSED;
    VECTOR_PUSH(&session->targets, (JudgedTarget){work, target, measured ? measured : "", verdict});
}

bool session_save(Session *session, const char *name, const Text *text) {
    OutputFile file;
    TRY(output_file_open(&file, path_inside(session->options.folder, name, &session->arena),
                         &session->error));
    text_add(&file.text, text_string(text));
    return output_files_commit(&file, 1, &session->error);
}

bool session_save_plot(Session *session, const char *name, Plot *plot) {
    Text text = {0};
    if (plot->points.count) plot_write(plot, &text);
    bool done = !text.length || session_save(session, name, &text);
    text_free(&text);
    VECTOR_FREE(&plot->points);
    return done;
}

const char *say_seconds(Session *session, double seconds) {
    if (seconds < 1) return SAY(session, seconds < 0.1 ? "%.1f ms" : "%.0f ms", 1000 * seconds);
    return SAY(session, seconds < 10 ? "%.2f s" : "%.1f s", seconds);
}

const char *say_count(Session *session, uint64_t count) {
    if (count < 1000) return SAY(session, "%" PRIu64, count);
    return SAY(session, "%s,%03" PRIu64, say_count(session, count / 1000), count % 1000);
}

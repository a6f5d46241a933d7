#include "bench/bench.h"

#include "bench/folder.h"
#include "bench/sweeps/sweeps.h"
#include "input/names.h"
#include "input/path.h"

#include <errno.h>
#include <omp.h>
#include <sys/stat.h>

enum { USUAL_RANKS = 16 };

static const struct {
    const char *name;
    bool (*run)(Session *session);
} sweeps[] = {{"dense", sweep_dense},   {"rules", sweep_rules},     {"growth", sweep_growth},
              {"memory", sweep_memory}, {"strong", sweep_strong},   {"weak", sweep_weak},
              {"rerun", sweep_rerun},   {"readers", sweep_readers}, {"corpora", sweep_corpora}};

static const char *const verdict_names[] = {"not run", "met", "missed"};

void bench_list_sweeps(Text *text) {
    for (size_t i = 0; i < COUNT_OF(sweeps); i++)
        text_format(text, "%s%s", i ? ", " : "", sweeps[i].name);
}

bool bench_has_sweep(const char *name) {
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(sweeps); i++) found |= strcmp(name, sweeps[i].name) == 0;
    return found;
}

static void fill_in(Session *session) {
    BenchOptions *options = &session->options;
    session->host_cores = (uint32_t)omp_get_num_procs();
    if (!options->cores) options->cores = session->host_cores;
    if (!options->ranks) options->ranks = MAX(USUAL_RANKS, options->cores);
    if (options->scale == 0) options->scale = options->quick ? 0.02 : 1;
    if (options->seconds < 0) options->seconds = options->quick ? 0.1 : 2;
    if (options->peer_seconds == 0) options->peer_seconds = options->quick ? 10 : 60;
    if (!options->launcher) options->launcher = "mpirun -n {ranks} --oversubscribe --bind-to none";
}

static bool make_folder(const char *path, Error *error) {
    return mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST ||
           fail(error, "cannot create %s: %s", path, strerror(errno));
}

static void write_targets(const Session *session, Text *text) {
    text_add(text, "| Work | Target | Measured | |\n|---|---|---|---|\n");
    for (uint32_t i = 0; i < session->targets.count; i++) {
        JudgedTarget row = session->targets.items[i];
        text_format(text, "| %s | %s | %s | %s |\n", row.work, row.target, row.measured,
                    verdict_names[row.verdict]);
    }
}

/* After every sweep, so that an interrupted benchmark leaves what it has. */
static bool save_tables(Session *session) {
    Text text = {0};
    measurements_write_csv(&session->measurements, &text);
    bool done = session_save(session, "measurements.csv", &text);
    text_clear(&text);
    write_targets(session, &text);
    done = done && session_save(session, "targets.md", &text);
    text_free(&text);
    return done;
}

static bool run_sweeps(Session *session, bool *complete) {
    const BenchOptions *options = &session->options;
    if (!folder_is_unused(options->folder))
        return fail(&session->error, "%s must be a new or empty folder", options->folder);
    TRY(make_folder(options->folder, &session->error));
    /* Not the system's temporary folder: ranks on other hosts must see it. */
    session->scratch = SAY(session, "%s/.scratch", path_resolve(options->folder, &session->arena));
    session->program = path_resolve("/proc/self/exe", &session->arena);
    Names wanted = {options->sweeps.items, options->sweeps.count};
    for (size_t i = 0; i < COUNT_OF(sweeps); i++) {
        if (wanted.count && names_find(wanted, sweeps[i].name) == SIZE_MAX) continue;
        session->sweep = sweeps[i].name;
        TRY(make_folder(session->scratch, &session->error));
        if (!sweeps[i].run(session)) {
            fprintf(stderr, "sketchplan: the sweep %s failed: %s\n", session->sweep,
                    session->error.message);
            session_judge(session, SAY(session, "The sweep %s, which failed", session->sweep), "",
                          NULL, false);
            *complete = false;
        }
        folder_remove(session->scratch);
        TRY(save_tables(session));
    }
    return true;
}

bool bench_run(const BenchOptions *options, Text *report, bool *complete, Error *error) {
    Session session = {.options = *options};
    fill_in(&session);
    *complete = true;
    bool done = run_sweeps(&session, complete);
    if (done) write_targets(&session, report);
    *error = session.error;
    VECTOR_FREE(&session.measurements);
    VECTOR_FREE(&session.targets);
    arena_free(&session.arena);
    return done;
}

#include "bench/peers.h"

#include "input/path.h"
#include "input/source.h"

#include <math.h>

/* HiGHS stops within 1e-4 of the optimum, and glpsol prints ten digits. */
#define PEER_TOLERANCE 1.1e-4

enum { START_UP_ROUNDS = 5 };

const MilpPeer highs_peer = {
    "HiGHS", "highs", "--time_limit", " Optimal\n", {"Primal bound", "Objective value     :"}};
const MilpPeer glpsol_peer = {"glpsol", "glpsol", "--tmlim", "INTEGER OPTIMAL", {"mip =", "obj ="}};

static bool run_peer(Session *session, const MilpPeer *peer, const char *model, Usage *usage) {
    const char *limit = SAY(session, "%.0f", ceil(session->options.peer_seconds));
    Trial trial = {.words = WORDS(peer->program, peer->limit_option, limit,
                                  peer == &glpsol_peer ? "--lp" : "--model_file", model),
                   .is_peer = true,
                   .highest_status = peer == &highs_peer}; /* 1 at its time limit */
    return session_run(session, &trial, usage);
}

bool peer_start_up(Session *session, const MilpPeer *peer, double *seconds) {
    const char *path = session_new_path(session, ".lp");
    FILE *file = fopen(path, "w");
    if (file) fputs("Minimize\n cost: 0 x\nSubject To\n x = 0\nEnd\n", file);
    if (!file || fclose(file) != 0) return fail(&session->error, "cannot write %s", path);
    double times[START_UP_ROUNDS];
    for (size_t i = 0; i < START_UP_ROUNDS; i++) {
        Usage usage;
        TRY(run_peer(session, peer, path, &usage));
        times[i] = usage.seconds;
    }
    *seconds = median(&(NumberVector){times, START_UP_ROUNDS, START_UP_ROUNDS});
    return true;
}

/* NAN if the output has no such number. */
static double last_number_after(const char *output, const char *marker) {
    double number = NAN;
    for (const char *at = strstr(output, marker); at; at = strstr(at, marker)) {
        char *end;
        at += strlen(marker);
        number = strtod(at, &end);
        if (end == at || isinf(number)) number = NAN;
    }
    return number;
}

static double cost_found(const MilpPeer *peer, const char *output, const char *model) {
    char start[64] = {0};
    source_read_start(model, start, sizeof start - 1);
    bool is_milp = strstr(output, peer->objectives[0]) || !strstr(output, peer->proof);
    return last_number_after(output, peer->objectives[!is_milp]) /
           last_number_after(start, "scale");
}

bool peer_solve(Session *session, const MilpPeer *peer, Model model, double start_up,
                Measurement *total) {
    Usage usage;
    TRY(run_peer(session, peer, model.path, &usage));
    const char *output = session_peer_output(session);
    TRY(output);
    bool proven = strstr(output, peer->proof);
    if (!proven && !strcasestr(output, "time limit"))
        return fail(&session->error, "%s did not solve the model", peer->name);
    double cost = cost_found(peer, output, model.path);
    bool too_low = cost < model.cost * (1 - model.gap - PEER_TOLERANCE);
    if (too_low || (proven && !(cost <= model.cost * (1 + PEER_TOLERANCE))))
        return fail(&session->error, "%s finds the cost %.9g, but the plan has %.9g, within %.2g",
                    peer->name, cost, model.cost, model.gap);
    total->seconds += fmax(usage.seconds - start_up, 0);
    total->cpu_seconds += usage.cpu_seconds;
    total->peak_memory_bytes = fmax(total->peak_memory_bytes, usage.peak_memory_bytes);
    total->cost_per_second += cost;
    total->stopped |= !proven;
    return true;
}

Measurement peer_measurement(void) {
    Measurement total = measurement_begin();
    total.seconds = total.cpu_seconds = total.cost_per_second = 0;
    total.rounds = 1;
    return total;
}

static bool is_yaml(const char *name) {
    return names_find(NAMES(".yml", ".yaml"), path_extension(name)) != SIZE_MAX;
}

bool list_rule_files(Session *session, const char *folder, StringVector *paths) {
    uint32_t first = paths->count;
    TRY(path_list_folder(folder, is_yaml, &session->arena, paths, &session->error));
    folder = path_resolve(folder, &session->arena);
    for (uint32_t i = first; i < paths->count; i++)
        paths->items[i] = path_inside(folder, paths->items[i], &session->arena);
    return paths->count > first || fail(&session->error, "%s has no .yml or .yaml file", folder);
}

bool promtool_check(Session *session, const char *folder, uint64_t size,
                    Measurement **measurement) {
    *measurement = NULL;
    if (!process_is_installed("promtool")) return true;
    StringVector words = {0};
    for (const char *const *word = WORDS("promtool", "check", "rules"); *word; word++)
        VECTOR_PUSH(&words, *word);
    if (list_rule_files(session, folder, &words)) {
        VECTOR_PUSH(&words, NULL);
        /* It goes on after a file that it rejects, and then ends with 1. */
        *measurement = session_measure(session, (Trial){"promtool", size, .words = words.items,
                                                        .is_peer = true, .highest_status = 1});
    }
    VECTOR_FREE(&words);
    return *measurement;
}

/* Each kind of input, and the user's own. */
#include "base/output_file.h"
#include "bench/generate/forms.h"
#include "bench/peers.h"
#include "bench/sweeps/sweeps.h"
#include "input/json.h"
#include "input/path.h"

enum { GENERATED_RULES = 3600 };

static Recipe connected(const Session *session, Form form, uint64_t queries) {
    Recipe recipe = session_recipe(session, SHAPE_CONNECTED);
    recipe.form = form;
    recipe.queries = queries;
    return recipe;
}

bool sweep_rules(Session *session) {
    const char *given = session->options.rules, *folder = given;
    uint64_t size = session_size(session, GENERATED_RULES, 100);
    if (!given) folder = session_generate(session, connected(session, FORM_RULES, size), "");
    TRY(folder);
    Measurement *theirs,
        *ours = measure_plan(session, (Trial){"sketchplan", .highest_status = 1}, folder);
    TRY(ours);
    TRY(promtool_check(session, folder, ours->size, &theirs));

    const char *work = SAY(session, "%s %s rules, to a JSON plan", say_count(session, ours->size),
                           given ? "given" : "generated");
    double ratio = theirs ? theirs->seconds / ours->seconds : 0;
    const char *times = theirs ? SAY(session, "%.1f times", ratio) : NULL;
    session_judge(session, work, "Twice as fast as promtool checks them",
                  theirs ? SAY(session, "%s: %s against %s", times,
                               say_seconds(session, ours->seconds),
                               say_seconds(session, theirs->seconds))
                         : NULL,
                  ratio >= 2);
    session_judge(session, work, "Aim: 4 times", times, ratio >= 4);
    return true;
}

/* The same rules, with their facts scraped instead of stated. */
static bool measure_scraped(Session *session, Recipe recipe, const char *folder) {
    const char *scrape = session_new_path(session, ".txt");
    OutputFile file;
    TRY(recipe_complete(&recipe, &session->error));
    TRY(output_file_open(&file, scrape, &session->error));
    form_write_scrape(&recipe, &file.text);
    TRY(output_files_commit(&file, 1, &session->error));
    remove(path_inside(folder, "facts.json", &session->arena));
    return session_measure(
        session, (Trial){"rule files with scraped facts", recipe.queries,
                         .words = WORDS("plan", folder, "--format", "json", "--facts", scrape),
                         .has_statistics = true});
}

bool sweep_readers(Session *session) {
    static const struct {
        const char *name;
        Form form;
        RecipeLanguage language;
    } kinds[] = {{"PromQL workload files", FORM_WORKLOAD, WRITE_PROMQL},
                 {"SQL workload files", FORM_WORKLOAD, WRITE_SQL},
                 {"SQL files", FORM_SQL, WRITE_SQL},
                 {"rule files", FORM_RULES, WRITE_PROMQL},
                 {"dashboards", FORM_DASHBOARD, WRITE_PROMQL},
                 {"query log", FORM_LOG, WRITE_PROMQL}};
    uint64_t smaller = session_size(session, 1000, 10);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (uint64_t size = smaller; size <= 10 * smaller; size *= 10) {
            Recipe recipe = connected(session, kinds[i].form, size);
            recipe.language = kinds[i].language;
            const char *folder = session_generate(session, recipe, "");
            TRY(folder && measure_plan(session, (Trial){.series = kinds[i].name, size}, folder));
            if (kinds[i].form != FORM_RULES) continue;
            Measurement *theirs;
            TRY(promtool_check(session, folder, size, &theirs));
            TRY(measure_scraped(session, recipe, folder));
        }
    }
    return true;
}

static bool solve_workload(Session *session, const char *corpus, const Source *plan_line,
                           double start_up, Measurement *total) {
    Arena arena = {0};
    const Value *plan;
    bool done =
        json_parse(plan_line, (JsonOptions){.last_key = "queries"}, &arena, &plan, &session->error);
    if (done && value_get(plan, "cost_per_second")) {
        Model model = {.path = session_new_path(session, ".lp")};
        double bound = 0;
        Trial trial = {.words =
                           WORDS("run", corpus, "--out", session_new_path(session, ""), "--only",
                                 value_peek_name(plan, "id"), "--write-milp", model.path),
                       .highest_status = 1};
        done = value_number(value_get(plan, "cost_per_second"), AMOUNT_RANGE, &model.cost,
                            &session->error) &&
               value_number(value_get(plan, "lower_bound"), AMOUNT_RANGE, &bound, &session->error);
        model.gap = model.cost > 0 ? 1 - bound / model.cost : 0;
        done = done && session_run(session, &trial, &(Usage){0}) &&
               peer_solve(session, &highs_peer, model, start_up, total);
    }
    arena_free(&arena);
    return done;
}

static bool compare_on_corpus(Session *session, const char *corpus) {
    const char *name = path_stem(corpus, &session->arena), *folder = session_new_path(session, "");
    Trial trial = {name, .words = WORDS("run", corpus, "--fresh", "--out", folder),
                   .has_statistics = true, .highest_status = 1};
    Measurement *ours = session_measure(session, trial);
    TRY(ours);
    trial.size = ours->size;
    if (!process_is_installed(highs_peer.program)) return true;

    double start_up;
    TRY(peer_start_up(session, &highs_peer, &start_up));
    Measurement theirs = peer_measurement();
    SourceFile plans = {0};
    const char *path = path_inside(folder, "plans.jsonl", &session->arena);
    bool done = source_open(path, path, &plans, &session->error);
    for (Source line = {0}; done && source_next_line(&plans.source, &line);)
        done = solve_workload(session, corpus, &line, start_up, &theirs);
    source_close(&plans);
    trial.series = SAY(session, "HiGHS on %s", name);
    return done && session_note(session, &trial, theirs);
}

bool sweep_corpora(Session *session) {
    const StringVector *corpora = &session->options.corpora;
    for (uint32_t i = 0; i < corpora->count; i++)
        TRY(compare_on_corpus(session, corpora->items[i]));
    return true;
}

#include "bench/generate/generate.h"

#include "base/output_file.h"
#include "bench/folder.h"
#include "bench/generate/forms.h"
#include "input/path.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { QUERIES_PER_SOURCE = 20, QUERIES_PER_FILE = 250 };

static void fill_in(Recipe *recipe) {
    static const Recipe defaults[] = {
        [SHAPE_SMALL] = {.language = WRITE_MIXED,
                         .workloads = 100,
                         .files = 1,
                         .queries = 8,
                         .sources = 3,
                         .labels = 3,
                         .sharing = 0.5,
                         .approximate = 0.7},
        [SHAPE_CONNECTED] = {.language = WRITE_PROMQL,
                             .workloads = 1,
                             .queries = 10000,
                             .labels = 5,
                             .sharing = 0.5,
                             .approximate = 0.3},
        [SHAPE_QUANTILES] = {.language = WRITE_SQL,
                             .workloads = 1,
                             .files = 1,
                             .queries = 30,
                             .sources = 1,
                             .labels = 5,
                             .approximate = 1},
    };
    const Recipe *usual = &defaults[recipe->shape];
    if (recipe->language == UINT32_MAX)
        recipe->language = recipe->form == FORM_SQL ? WRITE_SQL : usual->language;
    if (!recipe->workloads) recipe->workloads = usual->workloads;
    if (!recipe->queries) recipe->queries = usual->queries;
    if (!recipe->labels) recipe->labels = usual->labels;
    if (recipe->sharing < 0) recipe->sharing = usual->sharing;
    if (recipe->approximate < 0) recipe->approximate = usual->approximate;
    if (!recipe->sources)
        recipe->sources =
            usual->sources ? usual->sources : MAX(1, recipe->queries / QUERIES_PER_SOURCE);
    if (!recipe->files)
        recipe->files = usual->files ? usual->files : MAX(1, recipe->queries / QUERIES_PER_FILE);
}

bool recipe_complete(Recipe *recipe, Error *error) {
    fill_in(recipe);
    bool small = recipe->shape == SHAPE_SMALL, sql = recipe->language == WRITE_SQL;
    if (!small && recipe->workloads > 1)
        return fail(error, "this shape is one workload; --workloads is for the shape small");
    if (!small && recipe->language == WRITE_MIXED)
        return fail(error, "one workload has one language; mixed is for the shape small");
    if (small && recipe->files > 1)
        return fail(error, "a small workload is one file, so --files does not apply");
    if (recipe->files > recipe->queries) return fail(error, "--files must not exceed --queries");
    if (recipe->shape == SHAPE_QUANTILES && !sql) return fail(error, "the shape quantiles is SQL");
    if (recipe->shape != SHAPE_CONNECTED && recipe->form != FORM_WORKLOAD)
        return fail(error, "only the shape connected has other forms than workload files");
    if (recipe->form != FORM_WORKLOAD && sql != (recipe->form == FORM_SQL))
        return fail(error, "that --form cannot hold that --language");
    if (recipe->shape == SHAPE_CONNECTED && recipe->sources > MAX(1, recipe->queries / 2))
        return fail(error, "connecting the sources takes two queries for each");
    return true;
}

static uint64_t file_count(const Recipe *recipe) { return recipe->workloads * recipe->files; }

static bool write_lines(const Recipe *recipe, const char *path, Error *error) {
    if (recipe->form != FORM_WORKLOAD) return fail(error, "that --form needs --out DIR");
    if (file_count(recipe) > 1 && path && strcmp(path_extension(path), ".json") == 0)
        return fail(error, "%s can hold one workload file; name a folder or a .jsonl file", path);
    OutputFile file;
    TRY(output_file_open(&file, path, error));
    for (uint64_t number = 0; number < file_count(recipe) && !ferror(file.text.sink); number++)
        form_write_queries(recipe, number, &file.text);
    return output_files_commit(&file, 1, error);
}

static bool fill_folder(const Recipe *recipe, const char *folder, Arena *arena, Error *error) {
    OutputFile file;
    int digits = snprintf(NULL, 0, "%" PRIu64, file_count(recipe) - 1);
    for (uint64_t number = 0; number < file_count(recipe); number++) {
        arena_reset(arena);
        const char *path = arena_format(arena, "%s/%s%0*" PRIu64 ".%s", folder,
                                        recipe->shape == SHAPE_SMALL ? "w" : "part", digits, number,
                                        form_extension(recipe->form));
        TRY(output_file_open(&file, path, error));
        form_write_queries(recipe, number, &file.text);
        TRY(output_files_commit(&file, 1, error));
    }
    if (recipe->form == FORM_WORKLOAD) return true;
    TRY(output_file_open(&file, path_inside(folder, "facts.json", arena), error));
    form_write_facts(recipe, &file.text);
    TRY(output_files_commit(&file, 1, error));
    if (recipe->form != FORM_RULES && recipe->form != FORM_DASHBOARD) return true;
    TRY(output_file_open(&file, path_inside(folder, "accuracy.json", arena), error));
    form_write_accuracy(&file.text);
    return output_files_commit(&file, 1, error);
}

static bool write_folder(const Recipe *recipe, const char *path, Arena *arena, Error *error) {
    if (!folder_is_unused(path)) return fail(error, "%s must be a new or empty folder", path);
    const char *target = path_resolve(path, arena);
    const char *staging = path_beside(
        target, arena_format(arena, ".%s.%ld.tmp", path_name(target), (long)getpid()), arena);
    if (mkdir(staging, ACCESSPERMS) != 0)
        return fail(error, "cannot create %s: %s", path, strerror(errno));
    Arena names = {0};
    bool done = fill_folder(recipe, staging, &names, error) &&
                (rename(staging, target) == 0 ||
                 fail(error, "cannot create %s: %s", path, strerror(errno)));
    if (!done) folder_remove(staging);
    arena_free(&names);
    return done;
}

bool generate(const Recipe *recipe, const char *path, Error *error) {
    const char *extension = path ? path_extension(path) : "";
    if (!path || strcmp(extension, ".json") == 0 || strcmp(extension, ".jsonl") == 0)
        return write_lines(recipe, path, error);
    Arena arena = {0};
    bool done = write_folder(recipe, path, &arena, error);
    arena_free(&arena);
    return done;
}

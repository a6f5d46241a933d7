#include "input/gather.h"

#include "input/loaded.h"
#include "input/log/query_log.h"
#include "input/path.h"
#include "input/script.h"
#include "input/search.h"

typedef VECTOR(InputFile) Listing;

static bool read_json(WorkloadReader *reader, const Value *root, bool is_in_folder, Error *error) {
    uint32_t count = reader->workload->queries.count;
    if (format_of_document(root) != FORMAT_WORKLOAD) search_for_queries(reader, root);
    return reader->workload->queries.count > count || format_is_for_monitoring(root) ||
           workload_file_read_tree(reader, root, is_in_folder, error);
}

static bool read_yaml(WorkloadReader *reader, const Value *documents, Error *error) {
    const Value *first = documents->first;
    if (!value_get(first, "query_workload") && !value_get(first, "data_workload")) {
        search_for_queries(reader, documents);
        return true;
    }
    FOR_EACH_CHILD(document, documents) {
        if (document->kind != VALUE_NULL)
            TRY(workload_file_read_tree(reader, document, false, error));
    }
    return true;
}

static void read_lines(WorkloadReader *reader, const Source *source, bool is_in_folder) {
    if (is_in_folder && !source_contains_any(source, NAMES("workload", CONTEXT_KEYS))) {
        reader->passed_over++;
        return;
    }
    Error error;
    for (Source line = {0}; source_next_line(source, &line);)
        if (!workload_file_read(reader, &line, false, &error)) reader_note_unread(reader, &error);
}

static bool read_loaded(WorkloadReader *reader, const InputFile *file, Loaded *loaded) {
    const Source *source = &loaded->text.source;
    Error *error = &loaded->error;
    switch (loaded->syntax) {
    case SYNTAX_JSON:
        return loaded->has_entries ? workload_file_add(reader, loaded->root, &loaded->entries,
                                                       file->is_in_folder, error)
                                   : read_json(reader, loaded->root, file->is_in_folder, error);
    case SYNTAX_YAML: return read_yaml(reader, loaded->root, error);
    case SYNTAX_QUERY_LOG:
        return query_log_read_rest(reader, &reader->logs, source->bytes, source->length,
                                   loaded->is_whole ? -1 : loaded->text.descriptor, file->name,
                                   error);
    case SYNTAX_JSON_LINES:
        TRY(file->is_in_folder || format_check_is_no_plan(source, error));
        read_lines(reader, source, file->is_in_folder);
        break;
    case SYNTAX_SQL: script_read(reader, source, file->relative_path); break;
    case SYNTAX_OTHER:
    case SYNTAX_NONE: break;
    }
    return true;
}

/* A bad file in a folder is only noted. */
static bool add_file(WorkloadReader *reader, const InputFile *file, Loaded *loaded, Error *error) {
    if (loaded->sound && loaded->syntax == SYNTAX_NONE) return true;
    reader_begin_file(reader, *file);
    if (loaded->sound && read_loaded(reader, file, loaded)) return true;
    if (file->is_in_folder) reader_note_unread(reader, &loaded->error);
    return file->is_in_folder || fail(error, "%s", loaded->error.message);
}

/* Files are parsed on all threads, and join the workload in their order. */
static bool read_files(WorkloadReader *reader, const InputFile *files, uint32_t count,
                       Error *error) {
    bool sound = true;
#pragma omp parallel for ordered schedule(dynamic) if (count > 1)
    for (uint32_t i = 0; i < count; i++) {
        Loaded loaded = {0};
        load_file(&files[i], &loaded);
#pragma omp ordered
        sound = sound && add_file(reader, &files[i], &loaded, error);
        unload(&loaded);
    }
    return sound;
}

/* Each rank parses some runs of files, and every rank adds them all. */
typedef struct {
    const Listing *listing;
    uint32_t count;
} Runs;

static uint32_t start_of_run(Runs runs, uint32_t run) {
    return (uint32_t)((uint64_t)runs.listing->count * run / runs.count);
}

static void parse_run(void *context, uint32_t run, Text *bytes) {
    Runs runs = *(const Runs *)context;
    for (uint32_t i = start_of_run(runs, run); i < start_of_run(runs, run + 1); i++) {
        Loaded loaded = {0};
        load_file(&runs.listing->items[i], &loaded);
        loaded_pack(&loaded, bytes);
        unload(&loaded);
    }
}

static bool read_files_together(WorkloadReader *reader, const Listing *listing, Team *team,
                                Error *error) {
    enum { RUNS_PER_RANK = 4 };
    Runs runs = {listing, MIN(listing->count, RUNS_PER_RANK * (uint32_t)team_size(team))};
    Text *parsed = ALLOCATE(Text, runs.count), received = {0};
    team_run(team, runs.count, parse_run, &runs, parsed);
    team_end_phase(team, "parse");
    bool sound = true;
    for (uint32_t run = 0; run < runs.count; run++) {
        Text *bytes = team_owner(team, run) == team->rank ? &parsed[run] : &received;
        team->broadcast(team->link, team_owner(team, run), bytes);
        Unpacker from = unpacker_of(bytes);
        for (uint32_t i = start_of_run(runs, run); sound && unpacker_has_more(&from); i++) {
            Loaded loaded = {0};
            loaded_unpack(&listing->items[i], &from, &loaded);
            sound = add_file(reader, &listing->items[i], &loaded, error);
            unload(&loaded);
        }
        text_free(&parsed[run]);
    }
    text_free(&received);
    texts_free(parsed, runs.count);
    return sound;
}

bool gather_is_facts_option(const InputOptions *options, const char *path) {
    Arena arena = {0};
    bool found = false;
    for (uint32_t i = 0; !found && i < options->facts_paths.count; i++)
        found = strcmp(path_resolve(options->facts_paths.items[i], &arena),
                       path_resolve(path, &arena)) == 0;
    arena_free(&arena);
    return found;
}

bool gather_finds_queries(const char *path, const InputOptions *options) {
    InputFile file = {.path = path, .name = path, .relative_path = path, .is_in_folder = true};
    Workload workload = {0};
    WorkloadReader reader = reader_begin(&workload, options);
    Loaded loaded = {0};
    load_file(&file, &loaded);
    Error unused; /* a file in a folder does not fail */
    bool is_log = loaded.sound && loaded.syntax == SYNTAX_QUERY_LOG;
    if (!is_log) add_file(&reader, &file, &loaded, &unused);
    bool found = is_log || workload.queries.count || workload.unread.count;
    unload(&loaded);
    reader_free(&reader);
    workload_free(&workload);
    return found;
}

static bool list_path(WorkloadReader *reader, const char *path, bool relative, Listing *listing,
                      Error *error) {
    Arena *arena = &reader->workload->arena;
    if (!path_is_folder(path)) {
        path = arena_string(arena, path);
        VECTOR_PUSH(listing, (InputFile){.path = path,
                                         .name = relative ? path_name(path) : path,
                                         .relative_path = path});
        return true;
    }
    StringVector names = {0};
    bool sound = path_list_folder(path, format_is_input_name, arena, &names, error);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *inside = names.items[i], *file = path_inside(path, inside, arena);
        if (!gather_is_facts_option(reader->options, file))
            VECTOR_PUSH(listing, (InputFile){.path = file,
                                             .name = relative ? inside : file,
                                             .relative_path = inside,
                                             .is_in_folder = true,
                                             .is_called_by_path = true});
    }
    VECTOR_FREE(&names);
    return sound;
}

/* As with a folder and one of its files, which counts as named: it may not be passed over. A link
 * to a file is another file, as it is to Prometheus. */
static void drop_repeats(Listing *listing) {
    Arena arena = {0};
    Map places = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < listing->count; i++, arena_reset(&arena)) {
        InputFile file = listing->items[i];
        uint32_t first = map_intern(&places, path_place(file.path, &arena), kept);
        if (first == kept) listing->items[kept++] = file;
        listing->items[first].is_in_folder &= file.is_in_folder;
    }
    listing->count = kept;
    map_free(&places);
    arena_free(&arena);
}

static bool read_paths(WorkloadReader *reader, const char *const *paths, size_t count,
                       bool relative, Error *error) {
    Team *team = reader->options->team;
    Listing listing = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++)
        sound = list_path(reader, paths[i], relative, &listing, error);
    if (count > 1) drop_repeats(&listing);
    sound = sound && (team && team->other_ranks && listing.count > 1
                          ? read_files_together(reader, &listing, team, error)
                          : read_files(reader, listing.items, listing.count, error));
    VECTOR_FREE(&listing);
    return sound;
}

bool gather_file(WorkloadReader *reader, InputFile file, Error *error) {
    return read_files(reader, &file, 1, error);
}

bool gather_relative(WorkloadReader *reader, const char *path, Error *error) {
    return read_paths(reader, &path, 1, true, error);
}

bool input_read_workload(const char *const *paths, size_t path_count, const InputOptions *options,
                         Workload *workload, Error *error) {
    if (!path_count) return fail(error, "no input was named");
    WorkloadReader reader = reader_begin(workload, options);
    bool sound = read_paths(&reader, paths, path_count, false, error);
    return reader_finish(&reader, sound, paths[0], error);
}

bool input_parse_workload(const char *name, const char *bytes, size_t length, Workload *workload,
                          Error *error) {
    InputOptions defaults = {0};
    WorkloadReader reader = reader_begin(workload, &defaults);
    name = arena_string(&workload->arena, name);
    InputFile file = {.path = name, .name = name, .relative_path = name};
    Loaded loaded = {0};
    load_bytes(&file, bytes, length, &loaded);
    bool sound = add_file(&reader, &file, &loaded, error);
    unload(&loaded);
    return reader_finish(&reader, sound, name, error);
}

bool gather_document(const Source *source, const InputOptions *options, Workload *workload,
                     Error *error) {
    WorkloadReader reader = reader_begin(workload, options);
    const char *name = source->start.file;
    reader_begin_file(&reader, (InputFile){.path = name, .name = name, .relative_path = name});
    bool sound = workload_file_read(&reader, source, false, error);
    return reader_finish(&reader, sound, name, error);
}

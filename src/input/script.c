#include "input/script.h"

#include "frontend/sql/sql.h"
#include "input/entry.h"
#include "input/views.h"

typedef struct {
    size_t offset;
    Flaw flaw;
} MendedFlaw;

/* Steps through the statements of a script. */
typedef struct {
    Arena arena;
    Language language;
    char *text; /* valid UTF-8, with \n for every line break */
    size_t length, offset;
    VECTOR(MendedFlaw) flaws;
    uint32_t flaws_passed;
    SqlStatement statement;
    Position position; /* of the statement */
} Splitter;

static Splitter splitter_open(const Source *source, const InputOptions *options) {
    Splitter splitter = {.language = options->clickhouse ? LANGUAGE_CLICKHOUSE : LANGUAGE_POSTGRES,
                         .position = source->start};
    Source lines = source_with_plain_line_breaks(source, &splitter.arena);
    char *text = splitter.text = arena_copy(&splitter.arena, lines.bytes, lines.length);
    splitter.length = lines.length;
    size_t offset = 0;
    for (Flaw flaw; (flaw = mend_next_flaw(text, splitter.length, &offset));)
        VECTOR_PUSH(&splitter.flaws, (MendedFlaw){offset, flaw});
    return splitter;
}

static bool splitter_next(Splitter *splitter) {
    size_t last = splitter->statement.offset;
    TRY(sql_next_statement(splitter->text, splitter->length, splitter->language, &splitter->offset,
                           &splitter->arena, &splitter->statement));
    splitter->position = position_after(splitter->position, splitter->text + last,
                                        splitter->statement.offset - last);
    return true;
}

static void splitter_close(Splitter *splitter) {
    VECTOR_FREE(&splitter->flaws);
    arena_free(&splitter->arena);
}

static char *copy_statement(const Splitter *splitter, Arena *arena) {
    return arena_copy(arena, splitter->text + splitter->statement.offset,
                      splitter->statement.length);
}

static Position locate(const Splitter *splitter, size_t offset) {
    return position_after(splitter->position, splitter->text + splitter->statement.offset,
                          MIN(offset, splitter->statement.length));
}

/* A flaw in the comments between statements does no harm. */
static bool check_characters(Splitter *splitter, Error *error) {
    size_t start = splitter->statement.offset;
    for (; splitter->flaws_passed < splitter->flaws.count; splitter->flaws_passed++) {
        MendedFlaw next = splitter->flaws.items[splitter->flaws_passed];
        if (next.offset < start) continue;
        return next.offset - start >= splitter->statement.length ||
               fail_at(error, locate(splitter, next.offset - start), "the statement %s",
                       flaw_phrase(next.flaw));
    }
    return true;
}

static void add_query(WorkloadReader *reader, Splitter *splitter, const View *views) {
    Workload *workload = reader->workload;
    Query query = {
        .text = copy_statement(splitter, &workload->arena),
        .language = splitter->language,
        .views = views,
        .origin = splitter->position,
        .schedule = input_default_schedule(reader->options),
    };
    Error error;
    if (!check_characters(splitter, &error)) query_reject(&query, &error, &workload->arena);
    VECTOR_PUSH(&workload->queries, query);
}

static bool add_table(WorkloadReader *reader, Splitter *splitter, Error *error) {
    TRY(check_characters(splitter, error));
    Arena *arena = &reader->workload->arena;
    TableDefinition definition = {.position = splitter->position};
    SqlError fault;
    if (!sql_read_table(copy_statement(splitter, arena), splitter->language, arena,
                        &definition.table, &fault))
        return fail_at(error, locate(splitter, fault.offset), "CREATE TABLE: %s", fault.message);
    return tables_add(&reader->tables, &definition, error);
}

static bool change_view(FileViews *views, Splitter *splitter, Arena *arena, Error *error) {
    TRY(check_characters(splitter, error));
    ViewDefinition definition = {.position = splitter->position,
                                 .is_temporary = splitter->statement.is_temporary};
    if (splitter->statement.kind == STATEMENT_CREATE_VIEW)
        definition.statement = copy_statement(splitter, arena);
    do {
        definition.name = arena_string(arena, splitter->statement.view_name);
        views_change(views, definition, arena);
    } while (sql_next_dropped_name(splitter->text, splitter->language, &splitter->arena,
                                   &splitter->statement));
    return true;
}

static void count_other_statements(WorkloadReader *reader, uint32_t count, Position first) {
    if (!reader->other_statements) reader->first_other_statement = first;
    reader->other_statements += count;
}

void script_read(WorkloadReader *reader, const Source *source, const char *relative_path) {
    Workload *workload = reader->workload;
    Script script = {.name = source->start.file,
                     .relative_path = arena_string(&workload->arena, relative_path),
                     .first_query = workload->queries.count};
    FileViews views = {0};
    Splitter splitter = splitter_open(source, reader->options);
    while (splitter_next(&splitter)) {
        Error error;
        bool sound = true;
        switch (splitter.statement.kind) {
        case STATEMENT_QUERY: add_query(reader, &splitter, views.newest); break;
        case STATEMENT_CREATE_TABLE: sound = add_table(reader, &splitter, &error); break;
        case STATEMENT_CREATE_VIEW:
        case STATEMENT_DROP_VIEW:
            sound = change_view(&views, &splitter, &workload->arena, &error);
            break;
        case STATEMENT_OTHER: count_other_statements(reader, 1, splitter.position); break;
        }
        if (!sound) reader_note_unread(reader, &error);
    }
    splitter_close(&splitter);
    script.query_count = workload->queries.count - script.first_query;
    script.oldest_view = views.oldest;
    VECTOR_PUSH(&reader->scripts, script);
    views_end_file(&views, reader);
}

bool script_has_query(const Source *source, const InputOptions *options) {
    Splitter splitter = splitter_open(source, options);
    bool found = false;
    while (!found && splitter_next(&splitter)) found = splitter.statement.kind == STATEMENT_QUERY;
    splitter_close(&splitter);
    return found;
}

void script_inherit(WorkloadReader *reader, const WorkloadReader *schema) {
    const Workload *from = schema->workload;
    for (uint32_t i = 0; i < from->unread.count; i++)
        VECTOR_PUSH(&reader->workload->unread, from->unread.items[i]);
    for (uint32_t i = 0; i < from->warnings.count; i++)
        VECTOR_PUSH(&reader->workload->warnings, from->warnings.items[i]);
    for (uint32_t i = 0; i < schema->tables.all.count; i++) {
        Error error;
        if (!tables_add(&reader->tables, &schema->tables.all.items[i], &error))
            reader_note_unread(reader, &error);
    }
    for (uint32_t i = 0; i < schema->standing_views.count; i++)
        views_add_standing(reader, &schema->standing_views.items[i]);
    count_other_statements(reader, schema->other_statements, schema->first_other_statement);
}

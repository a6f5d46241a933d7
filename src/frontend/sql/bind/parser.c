#include "frontend/sql/bind/parser.h"

#include "frontend/sql/sql.h"

#include <dlfcn.h>
#include <pg_query.h>
#include <pthread.h>

/* A level of the tree takes it 2 KB of stack, and the caller's thread may have only 2 MB. */
enum { MOST_TOKENS_IN_PLACE = 400, OWN_STACK_BYTES = 16 << 20 };

typedef struct {
    const char *text;
    Arena *arena;
    Parse parse;
} Job;

typedef struct {
    __typeof__(pg_query_parse_protobuf) *parse;
    __typeof__(pg_query_free_protobuf_parse_result) *release;
    __typeof__(pg_query__parse_result__unpack) *unpack;
} Library;

/* The loader keeps it, so only the first call takes time. */
static bool load(Library *library) {
    void *handle = dlopen(PG_QUERY_PATH, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle) return false;
    *library = (Library){dlsym(handle, "pg_query_parse_protobuf"),
                         dlsym(handle, "pg_query_free_protobuf_parse_result"),
                         dlsym(handle, "pg_query__parse_result__unpack")};
    dlclose(handle);
    return library->parse && library->release && library->unpack;
}

const char *sql_unavailable(void) {
    Library library;
    return load(&library) ? NULL : "SQL needs libpg_query, and " PG_QUERY_PATH " cannot be loaded";
}

static void *allocate_in_arena(void *arena, size_t size) { return arena_allocate(arena, size, 1); }
static void leave_in_arena(void *arena, void *memory) { (void)arena, (void)memory; }

/* PostgreSQL counts characters, from 1. */
static int byte_of_character(const char *text, int character) {
    int at = 0;
    for (; text[at]; at++)
        if ((text[at] & 0xC0) != 0x80 && --character <= 0) break;
    return at;
}

static Parse parse_in_place(const char *text, Arena *arena) {
    Library library;
    if (!load(&library)) return (Parse){.message = sql_unavailable()};
    /* Its JSON output is faster, but loses negative integers. */
    PgQueryProtobufParseResult parsed = library.parse(text);
    Parse parse = {.message = "libpg_query's output cannot be read"};
    if (parsed.error) {
        parse.message = arena_string(arena, parsed.error->message);
        parse.offset = byte_of_character(text, parsed.error->cursorpos);
    } else {
        ProtobufCAllocator allocator = {allocate_in_arena, leave_in_arena, arena};
        parse.tree = library.unpack(&allocator, parsed.parse_tree.len,
                                    (const uint8_t *)parsed.parse_tree.data);
    }
    library.release(parsed);
    return parse;
}

static void *run_job(void *state) {
    Job *job = state;
    job->parse = parse_in_place(job->text, job->arena);
    return NULL;
}

Parse parser_run(const char *text, size_t token_count, Arena *arena) {
    if (token_count <= MOST_TOKENS_IN_PLACE) return parse_in_place(text, arena);
    Job job = {text, arena, {.message = "cannot start a thread to parse this long query"}};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, OWN_STACK_BYTES);
    if (pthread_create(&thread, &attributes, run_job, &job) == 0) pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return job.parse;
}

#include "frontend/sql/bind/parser.h"

#include "frontend/sql/bind/tree_copy.h"
#include "frontend/sql/sql.h"

#include <pg_query.h>
#include <pthread.h>

/* A level of the tree takes it 2 KB of stack, and the caller's thread may have only 2 MB. */
enum { MOST_TOKENS_IN_PLACE = 400, OWN_STACK_BYTES = 16 << 20 };

typedef struct {
    const char *text;
    Arena *arena;
    Parse parse;
} Job;

const char *sql_unavailable(void) { return NULL; }

/* PostgreSQL counts characters, from 1. */
static int byte_of_character(const char *text, int character) {
    int at = 0;
    for (; text[at]; at++)
        if ((text[at] & 0xC0) != 0x80 && --character <= 0) break;
    return at;
}

static Parse parse_in_place(const char *text, Arena *arena) {
    Parse parse = {.message = "libpg_query's output cannot be read"};
    tree_copy_expect(arena, &parse.tree);
    /* Its JSON output loses negative integers. */
    PgQueryProtobufParseResult parsed = pg_query_parse_protobuf(text);
    if (parsed.error)
        parse = (Parse){.message = arena_string(arena, parsed.error->message),
                        .offset = byte_of_character(text, parsed.error->cursorpos)};
    pg_query_free_protobuf_parse_result(parsed);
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

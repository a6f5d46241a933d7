#include "tests/sql/lowering.h"

#include <pthread.h>

static const char *repeat(const char *part, int count) {
    Text text = {0};
    for (int i = 0; i < count; i++) text_format(&text, part, i + 1, i, i);
    const char *repeated = test_format("%s", text_string(&text));
    text_free(&text);
    return repeated;
}

static const char *nest(const char *opening, const char *core, const char *closing, int count) {
    return test_format("SELECT %s%s%s", repeat(opening, count), core, repeat(closing, count));
}

typedef struct {
    const char *script;
    Language language;
    bool lowered;
    SqlError error;
    uint32_t term_count;
} Attempt;

static void *attempt(void *state) {
    Attempt *job = state;
    Ir ir;
    ir_init(&ir);
    Arena arena = {0};
    Query query = {.id = "q", .text = job->script, .language = job->language};
    job->lowered = sql_lower(&ir, &arena, &query, &(Catalog){0}, &job->error);
    job->term_count = ir.terms.count;
    arena_free(&arena);
    ir_free(&ir);
    return NULL;
}

static const char *outcome(Language language, const char *script) {
    Attempt job = {.script = script, .language = language};
    attempt(&job);
    return job.lowered ? "lowered" : test_format("%s", job.error.message);
}

SQL_TEST(deep_queries_are_refused) {
    const char *deep[] = {
        nest("1+", "1", "", 100000),
        nest("NOT ", "true", "", 100000),
        nest("", "1", " ISNULL", 100000),
        nest("", "1", " BETWEEN 1 AND 2 IS NULL", 10000),
        nest("(", "1", ")", 100000),
        nest("(SELECT ", "1", ")", 1000),
        nest("CASE WHEN true THEN ", "1", " END", 10000),
        nest("", "1", " UNION SELECT 1", 10000),
        nest("", "1 FROM t", " CROSS JOIN t", 10000),
        nest("", "1 FROM t", ", t", 10000),
    };
    for (size_t i = 0; i < COUNT_OF(deep); i++)
        EXPECT_TEXT(outcome(LANGUAGE_POSTGRES, deep[i]), "the query is nested too deeply");
    EXPECT_TEXT(outcome(LANGUAGE_POSTGRES, nest("1+", "1", "", 990)), "lowered");
}

SQL_TEST(wide_queries_are_lowered_up_to_the_size_limit) {
    EXPECT_TEXT(outcome(LANGUAGE_POSTGRES, nest("", "a FROM t WHERE a = 0", " OR a = %d", 10000)),
                "lowered");
    EXPECT_TEXT(outcome(LANGUAGE_POSTGRES, nest("", "1", "  ", SQL_MAX_BYTES / 2)),
                "the statement is longer than 1048576 bytes");
}

SQL_TEST(doubling_does_not_explode) {
    const char *steps[] = {", c%d AS (SELECT a + a AS a FROM c%d)",
                           ", c%d AS (SELECT x.a FROM c%d x, c%d y)"};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        EXPECT_TEXT(
            outcome(LANGUAGE_POSTGRES,
                    test_format("WITH c0 AS (SELECT a FROM t)%s SELECT a FROM c100 WHERE a > 1",
                                repeat(steps[i], 100))),
            "lowered");
    EXPECT_TEXT(outcome(LANGUAGE_CLICKHOUSE, nest("", "1 AS a0", ", a%2$d + a%3$d AS a%1$d", 100)),
                "the query is too large once its names are expanded");
}

enum { THREADS = 4, ROUNDS = 50 };

static void *attempt_often(void *state) {
    for (int i = 0; i < ROUNDS; i++) attempt(state);
    return NULL;
}

SQL_TEST(threads_lower_at_once) {
    Attempt alone = {.script = "SELECT a, uniq(b) FROM t WHERE ts > now() - 60 GROUP BY a",
                     .language = LANGUAGE_CLICKHOUSE};
    Attempt jobs[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = alone;
        CHECK(pthread_create(&threads[i], NULL, attempt_often, &jobs[i]) == 0);
    }
    attempt(&alone);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        EXPECT(jobs[i].lowered && jobs[i].term_count == alone.term_count);
    }
}

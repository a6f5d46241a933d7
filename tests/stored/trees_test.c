#include "base/random.h"
#include "input/input.h"
#include "ir/tree_code.h"
#include "pipeline/stored.h"
#include "store/packed_tables.h"
#include "tests/support/test.h"

static const Deployment no_deployment;

static PackedTables store(Workload *workload) {
    PackedTables tables = {0};
    PlanOptions options = plan_options_default();
    Circumstances circumstances = {.deployment = &no_deployment, .options = &options};
    stored_workload_visit(workload, circumstances, packed_tables_visitor(&tables));
    return tables;
}

static bool load(const PackedTables *tables, Workload *workload, Error *error) {
    Columns columns = {.items = tables->columns.items, .count = tables->columns.count};
    return stored_workload_load(&columns, workload, error);
}

/* The plan, or why there is none. */
static const char *plan_of(Workload *workload) {
    PlanOptions options = plan_options_default();
    options.search.gap = 0.5;
    Planning *planning = planning_begin(workload, &options);
    Error error;
    Text plan = {0};
    if (planning_finish(planning, &error))
        planning_write(planning, FORMAT_JSON, &plan);
    else
        text_add(&plan, error.message);
    planning_free(planning);
    const char *kept = test_format("%s", text_string(&plan));
    text_free(&plan);
    return kept;
}

static void for_each_workload(const char *path, void (*use)(Workload *, Random *)) {
    Error error;
    Corpus *corpus = corpus_open(path, &(InputOptions){0}, &error);
    Random random = {6};
    for (size_t i = 0; i < corpus_count(corpus); i++) {
        Workload workload = {0};
        bool ignores_guarantees;
        if (corpus_read(corpus, i, &workload, &ignores_guarantees, &error)) use(&workload, &random);
        workload_free(&workload);
    }
    corpus_close(corpus);
}

/* A tree that is turned down is parsed again, so no plan would show it. */
static void expect_every_tree_to_load(Workload *workload, Random *random) {
    (void)random;
    PackedTables tables = store(workload);
    Workload copy = {0};
    Error error;
    EXPECT_THAT(load(&tables, &copy, &error), "%s: %s", workload->id, error.message);
    Ir ir;
    ir_init(&ir);
    for (uint32_t i = 0; i < copy.queries.count; i++) {
        const Query *query = &copy.queries.items[i];
        ir.has_variables = query->has_variables;
        EXPECT_THAT(!query->tree || tree_decode(&ir, &copy.arena, query->text, query->tree), "%s",
                    query->text);
    }
    ir_free(&ir);
    workload_free(&copy);
    packed_tables_free(&tables);
}

TEST(every_tree_that_a_frontend_makes_loads) {
    for_each_workload(SOURCE_ROOT "/corpus", expect_every_tree_to_load);
    const char *shared = test_shared_path("workloads/all.manifest.json");
    if (shared) for_each_workload(shared, expect_every_tree_to_load);
}

static Workload stored_copy_of(const char *path) {
    Workload original = {0}, copy = {0};
    Error error;
    EXPECT(input_read_workload(&path, 1, &(InputOptions){0}, &original, &error));
    PackedTables tables = store(&original);
    EXPECT(load(&tables, &copy, &error));
    packed_tables_free(&tables);
    workload_free(&original);
    return copy;
}

TEST(a_stored_query_is_not_parsed_unless_its_text_has_changed) {
    Workload workload = stored_copy_of(SOURCE_ROOT "/corpus/distinct-visitors.json");
    /* As SQL, neither text parses. */
    Query *queries = workload.queries.items;
    queries[0].language = queries[1].language = LANGUAGE_POSTGRES;
    queries[1].text = test_format("%s ", queries[1].text);
    plan_of(&workload);
    EXPECT(queries[0].status == QUERY_PLANNED && queries[1].status == QUERY_UNREADABLE);
    workload_free(&workload);
}

enum { CHANGES_PER_WORKLOAD = 40 };

static void change_a_byte(unsigned char *byte, Random *random) {
    static const int steps[] = {-2, -1, 1, 2};
    int changed = random_below(random, 2) ? *byte + steps[random_below(random, COUNT_OF(steps))]
                                          : (int)random_below(random, 256);
    *byte = (unsigned char)changed;
}

/* Checksums and seals stop accidents. These changes get past both. */
static void plan_with_changes(Workload *workload, Random *random) {
    PackedTables tables = store(workload);
    for (int i = 0; i < CHANGES_PER_WORKLOAD; i++) {
        const ColumnView *column;
        do column = &tables.columns.items[random_below(random, tables.columns.count)];
        while (!column->count);
        bool in_a_tree = i % 2;
        unsigned char *byte =
            (unsigned char *)column->first + random_below(random, column->count * column->stride);
        unsigned char before = *byte;
        if (!in_a_tree) change_a_byte(byte, random);

        Workload copy = {0};
        Error error;
        bool loaded = load(&tables, &copy, &error);
        EXPECT(loaded || !in_a_tree);
        if (loaded && in_a_tree && copy.queries.count) {
            Query *query = &copy.queries.items[random_below(random, copy.queries.count)];
            char *code = arena_format(&copy.arena, "%-10s", query->tree ? query->tree : "");
            change_a_byte((unsigned char *)code + random_below(random, strlen(code)), random);
            tree_code_seal(query->text, code);
            query->tree = code;
        }
        if (loaded && !copy.stored_with->read_failure) EXPECT(*plan_of(&copy));
        workload_free(&copy);
        *byte = before;
    }
    packed_tables_free(&tables);
}

TEST(changed_tables_are_refused_or_planned) {
    for_each_workload(SOURCE_ROOT "/corpus", plan_with_changes);
}
